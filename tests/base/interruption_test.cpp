#include "support/jobs.hpp"

namespace errprop::test {
namespace {

TEST(Interruption, StopsAJobOnAllItsThreads) {
  struct Stop {};
  for (const unsigned threads : {1, 3}) {
    const Interruption interruption([] { throw Stop(); });
    EXPECT_THROW(report_of("exp(x) x=1±0.1", {.samples = 10'000'000'000, .threads = threads}),
                 Stop);
  }
  EXPECT_NEAR(result_of("x x=1±0.1", {.samples = 20'000'000}).monte_carlo->u, 0.1, 1e-4);
}

}  // namespace
}  // namespace errprop::test
