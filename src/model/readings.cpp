#include "model/readings.hpp"

#include <algorithm>
#include <cmath>

namespace errprop {
namespace {

/// Readings that scatter by less than this share of their size keep under twelve digits of that.
constexpr double blurred = 1e-4;

// Long double keeps the squares of any doubles in range.
long double sum_of_products(std::span<const double> a, std::span<const double> b) {
  const long double mean_a = mean_of(a);
  const long double mean_b = mean_of(b);
  long double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += (a[i] - mean_a) * (b[i] - mean_b);
  return sum;
}

/// The mean of s/σ over normal samples of size n.
double c4(double n) {
  if (n > 300)
    return 1 - (1 / 4.0 + (7 / 32.0 + 19 / 128.0 / n) / n) / n;  // Γ overflows soon after
  return std::sqrt(2 / (n - 1)) * std::tgamma(n / 2) / std::tgamma((n - 1) / 2);
}

}  // namespace

std::vector<double> deviations_of(std::span<const Real> readings, Quad origin) {
  const auto rounded = static_cast<double>(origin);
  std::vector<double> deviations;
  deviations.reserve(readings.size());
  double widest = 0;
  for (const Real& reading : readings)
    widest = std::max(widest, std::abs(deviations.emplace_back(reading.value - rounded)));
  if (widest > blurred * std::abs(rounded)) return deviations;
  for (std::size_t i = 0; i < readings.size(); ++i)
    deviations[i] = static_cast<double>(readings[i].precise() - origin);
  return deviations;
}

double mean_of(std::span<const double> readings) {
  long double sum = 0;
  for (const long double reading : readings) sum += reading - readings[0];
  return static_cast<double>(readings[0] + sum / readings.size());
}

Readings summarise(std::span<const double> readings) {
  const auto s =
      static_cast<double>(std::sqrt(sum_of_products(readings, readings) / (readings.size() - 1)));
  const double bias = c4(static_cast<double>(readings.size()));
  // The variance of s/c4 is σ²(1/c4² − 1), in which s² stands for σ² without bias.
  return {readings.size(), s, s / bias, s * std::sqrt(1 / (bias * bias) - 1)};
}

double correlation_of(std::span<const double> a, std::span<const double> b) {
  const long double spread = std::sqrt(sum_of_products(a, a)) * std::sqrt(sum_of_products(b, b));
  return spread == 0 ? 0
                     : std::clamp(static_cast<double>(sum_of_products(a, b) / spread), -1.0, 1.0);
}

}  // namespace errprop
