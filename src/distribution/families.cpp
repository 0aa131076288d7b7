// The named distributions. A new one is a function and a line in `families`.

#include "distribution/families.hpp"

#include <algorithm>
#include <cmath>

namespace errprop {
namespace {

/// a·log(x/at), which is 0 for a = 0 whatever x is. Near `at` it keeps its digits.
double log_power(double a, double x, double at) {
  if (a == 0) return 0;
  return a * (std::abs(x - at) < at / 2 ? std::log1p((x - at) / at) : std::log(x / at));
}

Distribution normal(const double* p) { return {p[0], p[1], 0, 0, normal_pdf(p[0], p[1], p[1])}; }

Distribution trapezoid(double a, double b, double beta) {
  const double centre = (a + b) / 2;
  const double half = (b - a) / 2;
  const double variance = (1 + beta * beta) / 6;  // in half-widths; JCGM 101 6.4.4
  const double fourth = (1 + beta * beta + std::pow(beta, 4)) / 15;
  const auto log_density = [=](double x) {
    return beta == 1 ? 0 : std::log(std::min(1.0, std::min(x - a, b - x) / (half * (1 - beta))));
  };
  return {centre,
          half * std::sqrt(variance),
          0,
          fourth / (variance * variance) - 3,
          {pointwise(log_density), {a, b}, {centre - beta * half, centre + beta * half}, half}};
}

Distribution triangular(const double* p) {
  const double a = p[0];
  const double mode = p[1];
  const double b = p[2];
  const double c = (mode - a) / (b - a);
  const double spread = 1 - c + c * c;
  const auto log_density = [=](double x) {
    return x == mode ? 0 : std::log(x < mode ? (x - a) / (mode - a) : (b - x) / (b - mode));
  };
  return {(a + mode + b) / 3,
          (b - a) * std::sqrt(spread / 18),
          std::sqrt(2.0) * (1 - 2 * c) * (1 + c) * (2 - c) / (5 * std::pow(spread, 1.5)),
          -0.6,
          {pointwise(log_density), {a, b}, {mode}, b - a}};
}

/// A rectangle whose half-width is itself known only to ±d (JCGM 101 6.4.3).
Distribution curvilinear_trapezoid(const double* p) {
  const double centre = (p[0] + p[1]) / 2;
  const double w = (p[1] - p[0]) / 2;
  const double d = p[2];
  const double ratio = d * d / (w * w);
  const double variance = (1 + ratio / 3) / 3;
  const double fourth = (1 + 2 * ratio + ratio * ratio / 5) / 5;
  const auto log_density = [=](double x) {
    return std::log(std::log((w + d) / std::max(std::abs(x - centre), w - d)));
  };
  return {centre,
          w * std::sqrt(variance),
          0,
          fourth / (variance * variance) - 3,
          {pointwise(log_density), {p[0] - d, p[1] + d}, {p[0] + d, p[1] - d}, w}};
}

Distribution lognormal(const double* p) {
  const double mu = p[0];
  const double sigma = p[1];
  const double w = std::expm1(sigma * sigma);
  const double mean = std::exp(mu + sigma * sigma / 2);
  const double mode = std::exp(mu - sigma * sigma);
  const auto log_density = [=](double x) {
    return -std::pow(log_power(1 / sigma, x, mode), 2) / 2;
  };
  return {mean,
          mean * std::sqrt(w),
          (w + 3) * std::sqrt(w),
          w * (16 + w * (15 + w * (6 + w))),
          {pointwise(log_density), {0, infinity}, {mode, std::exp(mu)}, mode * sigma}};
}

Distribution gamma(double shape, double scale) {
  const double mean = shape * scale;
  const double sd = std::sqrt(shape) * scale;
  const auto log_density = [=](double x) {
    return log_power(shape - 1, x, mean) - (x - mean) / scale;
  };
  return {mean,
          sd,
          2 / std::sqrt(shape),
          6 / shape,
          {pointwise(log_density), {0, infinity}, {mean - scale}, sd}};
}

Distribution beta(double a, double b) {
  const double n = a + b;
  const double sd = std::sqrt(a / n * b / n / (n + 1));
  const auto log_density = [=](double x) {
    return log_power(a - 1, x, a / n) +
           (b == 1 ? 0 : (b - 1) * (std::log1p(-x) - std::log1p(-a / n)));
  };
  return {a / n,
          sd,
          2 * (b - a) * std::sqrt((n + 1) / (a * b)) / (n + 2),
          6 * ((a - b) * (a - b) * (n + 1) - a * b * (n + 2)) / (a * b * (n + 2) * (n + 3)),
          {pointwise(log_density), {0, 1}, {a > 1 && b > 1 ? (a - 1) / (n - 2) : a / n}, sd}};
}

Distribution count(const double* p) {
  return {p[0], std::sqrt(p[0]), 0, 0, gamma(p[0] + 1, 1).pdf};
}

Distribution proportion(const double* p) {
  const double share = p[0] / p[1];
  return {share, std::sqrt(share * (1 - share) / p[1]), 0, 0, beta(p[0] + 1, p[1] - p[0] + 1).pdf};
}

bool is_count(double n) { return n >= 0 && n == std::floor(n); }

using P = const double*;

constexpr Family family_table[] = {
    {"normal", "mean,sd", "sd > 0", [](P p) { return p[1] > 0; }, normal, 1},
    {"uniform", "a,b", "a < b", [](P p) { return p[0] < p[1]; },
     [](P p) { return trapezoid(p[0], p[1], 1); }, 2},
    {"triangular", "a,mode,b", "a ≤ mode ≤ b and a < b",
     [](P p) { return p[0] <= p[1] && p[1] <= p[2] && p[0] < p[2]; }, triangular, 3},
    {"trapezoid", "a,b,beta", "a < b and 0 ≤ beta ≤ 1",
     [](P p) { return p[0] < p[1] && p[2] >= 0 && p[2] <= 1; },
     [](P p) { return trapezoid(p[0], p[1], p[2]); }, 2},
    {"ctrap", "a,b,d", "d > 0 and a + d < b - d",
     [](P p) { return p[2] > 0 && p[0] + p[2] < p[1] - p[2]; }, curvilinear_trapezoid, 2},
    {"lognormal", "mu,sigma", "0 < sigma ≤ 10", [](P p) { return p[1] > 0 && p[1] <= 10; },
     lognormal},
    {"exponential", "mean", "mean > 0", [](P p) { return p[0] > 0; },
     [](P p) { return gamma(1, p[0]); }},
    {"gamma", "shape,scale", "shape > 0 and scale > 0", [](P p) { return p[0] > 0 && p[1] > 0; },
     [](P p) { return gamma(p[0], p[1]); }},
    {"beta", "a,b", "a > 0 and b > 0", [](P p) { return p[0] > 0 && p[1] > 0; },
     [](P p) { return beta(p[0], p[1]); }},
    {"count", "n", "a whole number n ≥ 0", [](P p) { return is_count(p[0]); }, count},
    {"proportion", "k,n", "whole numbers with 0 ≤ k ≤ n and n > 0",
     [](P p) { return is_count(p[0]) && is_count(p[1]) && p[0] <= p[1] && p[1] > 0; }, proportion},
};

Distribution arcsine() {
  const auto log_density = [](double x) { return -std::log((1 - x) * (1 + x)) / 2; };
  return {0, std::sqrt(0.5), 0, -1.5, {pointwise(log_density), {-1, 1}, {0}, 1}};
}

constexpr Shape shape_table[] = {
    {"rect", "rectangular", [] { return trapezoid(-1, 1, 1); }},
    {"tri", "triangular", [] { return trapezoid(-1, 1, 0); }},
    {"arcsine", "arcsine", arcsine},
};

}  // namespace

std::size_t Family::parameter_count() const { return std::ranges::count(parameters, ',') + 1; }

std::span<const Family> families() { return family_table; }
std::span<const Shape> shapes() { return shape_table; }

}  // namespace errprop
