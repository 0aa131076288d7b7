#include "simd/kernels.hpp"

#include <boost/math/special_functions/erf.hpp>
#include <cfenv>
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

TEST(Kernels, SinglesAreRightToAFewRoundingsOrRaiseAFlag) {
  constexpr int flags = FE_OVERFLOW | FE_UNDERFLOW | FE_DIVBYZERO;
  constexpr std::size_t n = 2 * simd::lanes;
  std::vector<float> numbers;
  for (const double x : operands()) {
    if (const auto y = static_cast<float>(x); x == 0 || std::isnan(x) || std::isnormal(y))
      numbers.push_back(y);
  }
  for (const simd::Kernels* set : instruction_sets()) {
    for (const auto& [op, reference] : references()) {
      int misses = 0;
      for (std::size_t i = 0; i < numbers.size() && misses < 3; ++i) {
        const float a = numbers[i];
        const float b = numbers[i * 37 % numbers.size()];
        const bool has_nan = std::isnan(a) || (about(op).operands > 1 && std::isnan(b));
        const double wanted = has_nan ? undefined : reference(a, b);
        const std::vector logs(n, std::log(a));
        std::array<float, n> out{};
        std::feclearexcept(flags);
        set->singles.apply[static_cast<std::size_t>(op)](out.data(), std::vector(n, a).data(),
                                                         std::vector(n, b).data(), logs.data(), n);
        const bool is_flagged = std::fetestexcept(flags) != 0;
        const double roundings =
            op == Op::quick_pow && wanted != 0 ? 4 + 2 * std::abs(std::log(std::abs(wanted))) : 4;
        const bool is_right =
            std::isnan(wanted) ? std::isnan(out[0])
            : std::isinf(wanted) || (wanted != 0 && !std::isnormal(static_cast<float>(wanted)))
                ? is_flagged
                : std::abs(out[0] - wanted) <= roundings * 0x1p-23 * std::abs(wanted);
        if (is_right) continue;
        ++misses;
        ADD_FAILURE() << fmt::format("{}: {}({}, {}) is {}, not {}", set->name, about(op).name, a,
                                     b, out[0], wanted);
      }
    }
  }
}

TEST(Kernels, SinglesFollowTheSineThroughManyTurns) {
  std::vector<float> angles(1 << 16);
  for (std::size_t i = 0; i < angles.size(); ++i) angles[i] = static_cast<float>(i) / 30 - 1092;
  std::vector<float> out(angles.size());
  for (const simd::Kernels* set : instruction_sets()) {
    for (const Op op : {Op::quick_sin, Op::quick_cos}) {
      set->singles.apply[static_cast<std::size_t>(op)](out.data(), angles.data(), nullptr, nullptr,
                                                       out.size());
      for (std::size_t i = 0; i < out.size(); ++i) {
        const double wanted =
            op == Op::quick_sin ? std::sin(double{angles[i]}) : std::cos(double{angles[i]});
        ASSERT_NEAR(out[i], wanted, 2 * 0x1p-23 * std::abs(wanted))
            << set->name << ' ' << angles[i];
      }
    }
  }
}

TEST(Kernels, SinglesFollowTheLogarithmThroughEveryCell) {
  std::vector<float> numbers(1 << 16);
  for (std::size_t i = 0; i < numbers.size(); ++i)
    numbers[i] = std::exp(static_cast<float>(i) / 15013 - 2);
  std::vector<float> out(numbers.size());
  for (const simd::Kernels* set : instruction_sets()) {
    set->singles.apply[static_cast<std::size_t>(Op::quick_log)](out.data(), numbers.data(), nullptr,
                                                                nullptr, out.size());
    for (std::size_t i = 0; i < out.size(); ++i) {
      const double wanted = std::log(double{numbers[i]});
      ASSERT_NEAR(out[i], wanted, 2 * 0x1p-23 * std::abs(wanted)) << set->name << ' ' << numbers[i];
    }
  }
}

TEST(Kernels, BinsLeaveOutWhatIsNotFinite) {
  const auto check = [](const auto& kernels, auto zero) {
    std::array<decltype(zero), block> x{};
    std::ranges::fill(x, 16);  // d = 3, which is two doublings out
    x[5] = 8;                  // d = −1
    x[70] = undefined;
    x[200] = -infinity;
    std::array<std::int32_t, block> bins{};
    const simd::BlockSummary found = kernels.bin(bins.data(), x.data(), {10, 0.5, 3});
    EXPECT_THAT(found, testing::FieldsAre(254, 253 * 3 - 1, 253 * 9 + 1, 8, 16));
    EXPECT_THAT((std::array{bins[0], bins[5], bins[70], bins[200]}),
                testing::ElementsAre(16, -9, 0, 0));
  };
  for (const simd::Kernels* set : instruction_sets()) {
    check(*set, 0.0);
    check(set->singles, 0.0F);
  }
}

TEST(Kernels, TheOutermostPointsGiveTheOutermostVariates) {
  std::array<std::uint32_t, block> points{0, 0xFFFFFFFF, 0x7FFFFFFF, 0x80000000};
  for (const simd::Kernels* set : instruction_sets()) {
    std::array<double, block> x{};
    set->to_uniform(x.data(), points.data(), 0, 2);
    EXPECT_THAT(std::span(x).first(4),
                testing::ElementsAre(0x1p-32, 2 - 0x1p-32, 1 - 0x1p-32, 1 + 0x1p-32));
    std::array<float, block> z{};
    set->to_normals(z.data(), points.data());
    const double farthest = std::sqrt(2.0) * boost::math::erfc_inv(0x1p-32);
    EXPECT_THAT(
        std::span(z).first(4),
        testing::Pointwise(testing::DoubleNear(2e-6), std::array{-farthest, farthest, 0.0, 0.0}));
  }
}

TEST(Kernels, NormalsAreTheQuantilesOfTheirRandomBits) {
  std::array<std::uint32_t, block> points{};
  std::array<float, block> z{};
  for (const simd::Kernels* set : instruction_sets()) {
    double worst = 0;
    for (std::uint64_t index = 0; index < 1000; ++index) {
      set->random_points(points.data(), 7, index);
      set->to_normals(z.data(), points.data());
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
    std::array<float, block> z{};  // beyond the cells too
    for (std::size_t i = 0; i < block; ++i) z[i] = static_cast<float>(i * 37 % block) / 32 - 4;
    std::array<double, block> x{};
    std::array<double, block> from_floats{};
    std::ranges::copy(z, x.begin());
    set->interpolate(x.data(), x.data(), {coefficients.data(), 2, 4});
    set->interpolate_normals(from_floats.data(), z.data(), {coefficients.data(), 2, 4});
    EXPECT_EQ(x, from_floats) << set->name;
    for (std::size_t i = 0; i < block; ++i) {
      const double position = std::clamp(2.0 * z[i] + 4, 0.0, 8.0);
      const double c = 4 * std::floor(position);
      const double t = position - std::floor(position);
      EXPECT_EQ(x[i], c + 1 + t * (c + 2 + t * (c + 3 + t * (c + 4)))) << set->name;
    }
  }
}

TEST(Kernels, ScrambledPointsKeepOneInEachStratum) {
  std::array<std::uint32_t, block> offsets{};
  std::ranges::iota(offsets, 0);
  std::array<std::uint32_t, block> points{};
  for (const simd::Kernels* set : instruction_sets()) {
    set->sobol_points(points.data(), offsets.data(), 0, 12345);
    std::set<std::uint32_t> strata;
    for (const std::uint32_t point : points) strata.insert(point >> 24);
    std::array<std::uint32_t, block> best{};
    simd::available()[0]->sobol_points(best.data(), offsets.data(), 0, 12345);
    EXPECT_EQ(points, best) << set->name;
    EXPECT_EQ(strata.size(), block) << set->name;
  }
}

}  // namespace
}  // namespace errprop::test
