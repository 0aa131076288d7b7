#include "model/joint.hpp"

#include <numbers>
#include <numeric>

#include "distribution/symmetric.hpp"
#include "model/readings.hpp"
#include "propagation/propagate.hpp"
#include "support/jobs.hpp"

namespace errprop::test {
namespace {

NamedQuantity measured(const std::string& name, double value, double u) {
  return {name, std::make_shared<const Quantity>(
                    Quantity{.value = {value}, .uncertainties = {{.plus = {u}}}})};
}

/// a − b and c, made without any text.
Problem difference(double r) {
  Problem problem{.inputs = {measured("a", 5, 3), measured("b", 1, 4), measured("c", 7, 1)},
                  .correlations = {{0, 1, {r}}}};
  Graph& graph = problem.graph;
  const NodeId node = graph.apply(Op::subtract, {graph.input(0), graph.input(1)});
  problem.results = {{.name = "d", .node = node, .inputs = {0, 1}},
                     {.name = "c", .node = graph.input(2), .inputs = {2}}};
  return problem;
}

TEST(Model, AProblemNeedsNoStatements) {
  const Result result = propagate(difference(0.5), {}).results[0];
  EXPECT_EQ(result.best.value, 4);
  EXPECT_NEAR(result.best.u, std::sqrt(9 + 16 - 12), 1e-12);
  EXPECT_NEAR(result.monte_carlo.value_or(MonteCarlo{}).u, std::sqrt(13), 0.01);
}

TEST(Model, APartHasOnlyTheInputsThatBearOnIt) {
  const Problem whole = difference(0.5);
  const Problem first = part_for(whole, whole.results[0], false);
  const Problem second = part_for(whole, whole.results[1], false);
  EXPECT_EQ(first.inputs.size(), 2);
  EXPECT_EQ(first.correlations.size(), 1);
  EXPECT_THAT(second.correlations, testing::IsEmpty());
  EXPECT_EQ(quote(propagate(second, {}).results[0]), "7.0 ± 1.0");
}

TEST(Model, CorrelationsThatCannotHoldTogetherAreRefused) {
  Problem problem = difference(0.9);
  problem.correlations.push_back({0, 2, {0.9}});
  problem.correlations.push_back({1, 2, {-0.9}});
  EXPECT_THROW((void)make_joint(problem), Error);
}

TEST(Model, EachFactorGivesItsMatrixBack) {
  Dice dice(3);
  for (int trial = 0; trial < trials(50); ++trial) {
    const std::size_t n = 2 + dice.below(6);
    const double r = dice.between(-0.99, 0.99);
    std::vector<double> matrix(n * n);
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j < n; ++j) matrix[i * n + j] = std::pow(r, i > j ? i - j : j - i);
    }
    std::vector<double> lower = matrix;
    cholesky(lower.data(), n);
    for (const auto& factor :
         {lower, square_root(matrix, n), triangular_factor(square_root(matrix, n), n)}) {
      for (std::size_t at = 0; at < n * n; ++at) {
        const double* row = &factor[at / n * n];
        EXPECT_NEAR(std::inner_product(row, row + n, &factor[at % n * n], 0.0), matrix[at], 1e-12);
      }
    }
  }
}

TEST(Model, ReadingsOnALargeOffsetKeepTheirScatter) {
  const std::vector<double> a{1e15 + 1, 1e15 + 2, 1e15 + 3};
  EXPECT_EQ(mean_of(a), 1e15 + 2);
  EXPECT_DOUBLE_EQ(summarise(a).s, 1);
  EXPECT_NEAR(summarise(a).s_unbiased, 2 / std::sqrt(std::numbers::pi), 1e-12);
  EXPECT_NEAR(correlation_of(a, std::vector{3.0, 1.0, 2.0}), -0.5, 1e-12);
}

}  // namespace
}  // namespace errprop::test
