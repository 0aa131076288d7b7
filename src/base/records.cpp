#include "errprop/errprop.hpp"

namespace errprop {

std::string_view code(WarningCode warning) {
  switch (warning) {
    case WarningCode::zero_slope: return "zero_slope";
    case WarningCode::nonlinear: return "nonlinear";
    case WarningCode::not_normal: return "not_normal";
    case WarningCode::no_moments: return "no_moments";
    case WarningCode::outside_domain: return "outside_domain";
    case WarningCode::not_smooth: return "not_smooth";
    case WarningCode::precision_limit: return "precision_limit";
    case WarningCode::unsettled: return "unsettled";
    case WarningCode::unused_input: return "unused_input";
    case WarningCode::correlation: return "correlation";
    case WarningCode::multimodal: return "multimodal";
    case WarningCode::poor_fit: return "poor_fit";
    case WarningCode::poor_covariance: return "poor_covariance";
  }
  return {};
}

std::string_view code(Method method) {
  switch (method) {
    case Method::automatic: return "auto";
    case Method::linear: return "linear";
    case Method::second_order: return "second_order";
    case Method::monte_carlo: return "monte_carlo";
  }
  return {};
}

std::string_view version() { return ERRPROP_VERSION; }

}  // namespace errprop
