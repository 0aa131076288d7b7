#include "errprop/errprop.hpp"

namespace errprop {

std::string_view code(Doubt doubt) {
  switch (doubt) {
    case Doubt::zero_slope: return "zero_slope";
    case Doubt::nonlinear: return "nonlinear";
    case Doubt::not_normal: return "not_normal";
    case Doubt::no_moments: return "no_moments";
    case Doubt::outside_domain: return "outside_domain";
    case Doubt::not_smooth: return "not_smooth";
    case Doubt::precision_limit: return "precision_limit";
    case Doubt::unsettled: return "unsettled";
    case Doubt::unused_input: return "unused_input";
    case Doubt::correlation: return "correlation";
    case Doubt::multimodal: return "multimodal";
    case Doubt::poor_fit: return "poor_fit";
    case Doubt::poor_covariance: return "poor_covariance";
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
