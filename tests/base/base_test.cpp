#include "base/lines.hpp"
#include "base/number.hpp"
#include "base/pipeline.hpp"
#include "base/text.hpp"
#include "support/jobs.hpp"
#include "support/shell.hpp"

namespace errprop::test {
namespace {

TEST(Base, OnlyAWholeFiniteDecimalIsANumber) {
  EXPECT_EQ(read_number("-.5e+2"), -50);
  EXPECT_EQ(read_number("0123"), 123);
  for (const char* text : {"", "1 ", "1e", "0x10", "inf", "nan", "1e999", "1,5", "--1"})
    EXPECT_EQ(read_number(text), std::nullopt) << text;
}

TEST(Base, TheLastPlaceIsThatOfTheRoundedUncertainty) {
  EXPECT_DOUBLE_EQ(last_place(0.0994, 2), 0.001);
  EXPECT_DOUBLE_EQ(last_place(0.0996, 2), 0.01);
}

TEST(Base, APercentageIsNeverRoundedToNoneOrAll) {
  EXPECT_EQ(percent(0.46), "46%");
  EXPECT_NE(percent(1e-7), "0%");
  EXPECT_NE(percent(1 - 1e-7), "100%");
}

TEST(Base, PastedTextReadsAsTyped) {
  EXPECT_EQ(as_typed("x\u00A0\u2212 1"), "x - 1");
  EXPECT_EQ(as_typed("\u00B5"), as_typed("\u03BC"));
  EXPECT_THAT([] { as_typed("\xB1"); }, is_refused("UTF-8"));
  EXPECT_EQ(display_width("σ²=温"), 5);
  EXPECT_EQ(nearest("mas", {"length", "mass"}), "mass");
  EXPECT_EQ(nearest("velocity", {"length", "mass"}), "");
}

TEST(Base, LinesEndInAnyOfThreeWays) {
  Shell shell;
  LineReader reader(shell.write("lines", "a\r\nb\rc\n\nd"));
  std::vector<std::string> lines;
  while (const auto line = reader.next()) lines.emplace_back(*line);
  EXPECT_THAT(lines, testing::ElementsAre("a", "b", "c", "", "d"));
}

TEST(Base, ThreadsGiveOutcomesInOrderUpToAFailure) {
  std::vector<std::size_t> used;
  const auto work = [](std::size_t task) {
    if (task == 700) throw Error("task 700");
    if (task % 50 == 0) std::this_thread::yield();
    return task;
  };
  EXPECT_THAT(
      [&] {
        run_in_order(
            4, counting_to(1000), [&] { return work; },
            [&](std::size_t task) { used.push_back(task); });
      },
      is_refused("task 700"));
  EXPECT_EQ(used.size(), 700);
  EXPECT_TRUE(std::ranges::is_sorted(used));
}

}  // namespace
}  // namespace errprop::test
