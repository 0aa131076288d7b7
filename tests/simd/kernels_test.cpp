#include "simd/kernels.hpp"

#include <boost/math/special_functions/erf.hpp>
#include <numeric>

#include "simd/normal_table.hpp"
#include "support/jobs.hpp"

namespace errprop::test {
namespace {

using simd::block;
using Reference = double (*)(double, double);

#define UNARY(name) {Op::name, [](double a, double) { return std::name(a); }}
#define BINARY(name, value) \
  {Op::name, [](double a, [[maybe_unused]] double b) -> double { return value; }}

const std::map<Op, Reference>& references() {
  static const std::map<Op, Reference> table{UNARY(sqrt),
                                             UNARY(cbrt),
                                             UNARY(exp),
                                             UNARY(expm1),
                                             UNARY(log),
                                             UNARY(log1p),
                                             UNARY(log2),
                                             UNARY(log10),
                                             UNARY(abs),
                                             UNARY(floor),
                                             UNARY(ceil),
                                             UNARY(round),
                                             UNARY(sin),
                                             UNARY(cos),
                                             UNARY(tan),
                                             UNARY(asin),
                                             UNARY(acos),
                                             UNARY(atan),
                                             UNARY(sinh),
                                             UNARY(cosh),
                                             UNARY(tanh),
                                             UNARY(asinh),
                                             UNARY(acosh),
                                             UNARY(atanh),
                                             UNARY(erf),
                                             UNARY(erfc),
                                             UNARY(tgamma),
                                             UNARY(lgamma),
                                             BINARY(ln, std::log(a)),
                                             BINARY(kelvin, a),
                                             BINARY(sign, (a > 0) - (a < 0)),
                                             BINARY(negate, -a),
                                             BINARY(add, a + b),
                                             BINARY(subtract, a - b),
                                             BINARY(multiply, a * b),
                                             BINARY(divide, a / b),
                                             BINARY(pow, std::pow(a, b)),
                                             BINARY(min, std::min(a, b)),
                                             BINARY(max, std::max(a, b)),
                                             BINARY(hypot, std::hypot(a, b)),
                                             BINARY(atan2, std::atan2(a, b)),
                                             BINARY(less, a < b),
                                             BINARY(less_equal, a <= b),
                                             BINARY(greater, a > b),
                                             BINARY(greater_equal, a >= b),
                                             BINARY(equal, a == b),
                                             BINARY(not_equal, a != b),
                                             BINARY(quick_log, std::log(a)),
                                             BINARY(quick_log10, std::log10(a)),
                                             BINARY(quick_exp, std::exp(a)),
                                             BINARY(quick_pow, std::pow(a, b)),
                                             BINARY(quick_sin, std::sin(a)),
                                             BINARY(quick_cos, std::cos(a)),
                                             BINARY(quick_tan, std::tan(a))};
  return table;
}

std::vector<const simd::Kernels*> instruction_sets() {
  std::vector<const simd::Kernels*> sets;
  for (const auto* set = simd::available(); *set != nullptr; ++set) sets.push_back(*set);
  return sets;
}

std::vector<double> operands() {
  std::vector<double> values{0,   1,   0.5,   2,     2.5,     1e-17,    1e-310,
                             1e8, 709, 710.2, 1e200, 1.5e308, infinity, undefined};
  Dice dice(2);
  while (values.size() < block / 2) values.push_back(dice.power_of_ten(-4, 2.5));
  for (std::size_t i = 0; i < block / 2; ++i) values.push_back(-values[i]);
  return values;
}

bool agree(Op op, double got, double wanted) {
  if (!std::isfinite(wanted)) return std::isnan(wanted) ? std::isnan(got) : got == wanted;
  const double tolerance = op == Op::quick_pow ? 2e-11 : op >= Op::quick_log ? 1e-13 : 2e-15;
  return std::abs(got - wanted) <=
         tolerance * std::abs(wanted) + (op == Op::lgamma ? 1e-15 : 1e-307);
}

TEST(Kernels, MatchTheStandardLibraryInEachInstructionSet) {
  const std::vector<double> a = operands();
  std::array<double, block> out{};
  std::array<double, block> logs{};  // the third operand of quick_pow
  std::ranges::transform(a, logs.begin(), [](double x) { return std::log(x); });
  for (const simd::Kernels* set : instruction_sets()) {
    for (const auto& [op, reference] : references()) {
      int misses = 0;
      for (const double b : about(op).operands == 1 ? std::vector{1.0} : a) {
        set->apply[static_cast<std::size_t>(op)](out.data(), a.data(), std::vector(block, b).data(),
                                                 logs.data(), block);
        for (std::size_t i = 0; i < block && misses < 3; ++i) {
          const double wanted = std::isnan(a[i]) || std::isnan(b)
                                    ? undefined
                                    : reference(a[i], b);  // no NaN may be swallowed
          if (agree(op, out[i], wanted)) continue;
          ++misses;
          ADD_FAILURE() << fmt::format("{}: {}({}, {}) is {}, not {}", set->name, about(op).name,
                                       a[i], b, out[i], wanted);
        }
      }
    }
  }
}

TEST(Kernels, EveryFunctionHasAReference) {
  for (auto i = static_cast<std::size_t>(first_function); i < operation_count; ++i) {
    EXPECT_TRUE(references().contains(static_cast<Op>(i))) << operations[i].name;
  }
}

TEST(Kernels, NormalsAreTheQuantilesOfTheirRandomBits) {
  std::array<float, block> z{};
  for (const simd::Kernels* set : instruction_sets()) {
    double worst = 0;
    for (std::uint64_t index = 0; index < 1000; ++index) {
      set->random_normals(z.data(), 7, index);
      for (std::size_t i = 0; i < block; ++i) {
        const auto bits =
            static_cast<std::uint32_t>(simd::splitmix(7, (index * block + i) / 2) >> (i % 2 * 32));
        const double exact = std::sqrt(2.0) * boost::math::erf_inv((bits + 0.5) / 0x1p31 - 1);
        worst = std::max(worst, std::abs(z[i] - exact) / std::max(std::abs(exact), 1.0));
      }
    }
    EXPECT_LT(worst, 3e-7) << set->name;
  }
}

/// Random bits seldom reach the far ones.
TEST(Kernels, TheNormalTableHoldsInEveryOctave) {
  for (int octave = 0; std::cmp_less(octave, simd::octaves); ++octave) {
    for (const double t : {-0.5, -0.3, 0.0, 0.2, 0.5}) {
      double z = 0;
      for (const auto& term : simd::normal_table) z = z * t + term[octave];
      const double exact = std::sqrt(2.0) * boost::math::erfc_inv(std::ldexp(1.5 + t, octave - 32));
      EXPECT_NEAR(z, exact, 2e-7 * std::max(exact, 1.0)) << octave << ' ' << t;
    }
  }
}

TEST(Kernels, EachCellHasItsOwnCubic) {
  std::array<double, 4 * 9> coefficients{};
  std::ranges::iota(coefficients, 1);
  for (const simd::Kernels* set : instruction_sets()) {
    std::array<double, block> x{};
    for (std::size_t i = 0; i < block; ++i) x[i] = static_cast<double>(i * 37 % block) / 32;
    const std::array<double, block> z = x;
    set->interpolate(x.data(), {coefficients.data(), 0, 1, 8});
    for (std::size_t i = 0; i < block; ++i) {
      const double c = 4 * std::floor(z[i]);
      const double t = z[i] - std::floor(z[i]);
      EXPECT_EQ(x[i], c + 1 + t * (c + 2 + t * (c + 3 + t * (c + 4)))) << set->name;
    }
  }
}

TEST(Kernels, ScrambledPointsKeepOneInEachStratum) {
  std::array<std::uint32_t, block> offsets{};
  std::ranges::iota(offsets, 0);
  std::array<float, block> z{};
  for (const simd::Kernels* set : instruction_sets()) {
    set->sobol_normals(z.data(), offsets.data(), 0, 12345);
    std::set<int> strata;
    for (const float variate : z)
      strata.insert(static_cast<int>(std::erfc(variate / std::sqrt(2.0)) / 2 * block));
    EXPECT_EQ(strata.size(), block) << set->name;
  }
}

}  // namespace
}  // namespace errprop::test
