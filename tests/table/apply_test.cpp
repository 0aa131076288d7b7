#include "support/tables.hpp"

namespace errprop::test {
namespace {

using testing::HasSubstr;

std::string refusal_for(std::string_view job, const std::string& table) {
  try {
    return "answered: " + applied(job, table);
  } catch (const Error& error) {
    return error.what() + ("; " + error.hint);
  }
}

TEST(Table, IsReadAsPeopleSaveIt) {
  // Each pair is a table, and what z=2*x makes of it.
  const std::vector<std::pair<std::string, std::string>> tables{
      {"x,x_err\n1.5,0.25", "x,x_err,z,z_err,z_flag\n1.5,0.25,3,0.5,\n"},
      {"\xEF\xBB\xBFX; X_Err \r\n1,5;0,25\r\n;\r\n",
       "\xEF\xBB\xBFX; X_Err ;z;z_err;z_flag\r\n1,5;0,25;3;0,5;\r\n;\r\n"},
      {"x\tΔx\r1.5\t0.25\r", "x\tΔx\tz\tz_err\tz_flag\r1.5\t0.25\t3\t0.5\t\r"},
      {"# x  e_x\n  1.5   0.25\n", "# x  e_x z z_err z_flag\n  1.5   0.25 3 0.5 -\n"},
      {"Values of x, run 7\n\nT,20\nx,u(x),n\n1.5,0.25,a\n# end\n",
       "Values of x, run 7\n\nT,20\nx,u(x),n,z,z_err,z_flag\n1.5,0.25,a,3,0.5,\n# end\n"},
      {"\"x\",\"xerr\"\n\"1,5\",\"0,25\"\n",
       "\"x\",\"xerr\",z,z_err,z_flag\n\"1,5\",\"0,25\",\"3\",\"0,5\",\n"},
      {"n,x,x_err\n\"a\n\"\"b\"\",\",1.5,0.25\n5\" \xFF,−1.5,+0.25\n",
       "n,x,x_err,z,z_err,z_flag\n\"a\n\"\"b\"\",\",1.5,0.25,3,0.5,\n5\" "
       "\xFF,−1.5,+0.25,-3,0.5,\n"},
      {"x,x_err,n\n1.5,0.25\n1.5,0.25,a,,\n",
       "x,x_err,n,z,z_err,z_flag\n1.5,0.25,,3,0.5,\n1.5,0.25,a,3,0.5,\n"},
      {"x;x_err\n1.234,5;0,25\n", "x;x_err;z;z_err;z_flag\n1.234,5;0,25;2469;0,5;\n"},
      {"x\n1.50(25)\n1.5±0\n", "x,z,z_err,z_flag\n1.50(25),3,0.5,\n1.5±0,3,0,\n"},
      {"x (km),x_err [%]\n2,5\n", "x (km),x_err [%],z (m),z_err (m),z_flag\n2,5,4000,200,\n"},
      {"x,x_err\nkm,m\n2,5\n", "x,x_err,z,z_err,z_flag\nkm,m,m,m,\n2,5,4000,10,\n"},
      {"x,X,x_err,X_err\n1,2,3,4\n", "x,X,x_err,X_err,z,z_err,z_flag\n1,2,3,4,2,6,\n"},
      {"n,x,e_x\nA,NA,NA\n", "n,x,e_x,z,z_err,z_flag\nA,NA,NA,,,failed: x is missing\n"},
      {"x,x_err\n", "x,x_err,z,z_err,z_flag\n"}};
  for (const auto& [table, output] : tables)
    EXPECT_EQ(applied("z=2*x", table, linear_only), output);
  EXPECT_EQ(applied("z=2*x x=@x", "x\n1,25\n", linear_only), "x;z;z_err;z_flag\n1,25;2,5;0;\n");
}

TEST(Table, ABadRowKeepsItsPlaceAndSaysWhy) {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"1.5,", "x_err is missing"},
      {"NA,1", "x is missing"},
      {"1.5,-1", "x_err is negative"},
      {"abc,1", "x is not a number: abc"},
      {"1,5,0,2", "the row has 4 cells for 2 columns"},
      {"0,1", "division by zero"},
      {"\"1,234\",1", "may group thousands"}};
  for (const auto& [row, cause] : rows) {
    const std::vector<std::string> lines =
        split(applied("z=1/x", "x,x_err\n0.5,0\n" + row + "\n0.25,0\n", linear_only), '\n');
    EXPECT_THAT(lines[2], testing::AllOf(testing::StartsWith(row + ",,,"), HasSubstr(cause)));
    EXPECT_EQ(lines[3], "0.25,0,4,0,");
  }
  EXPECT_EQ(applied("a=2*x b=2*y x=@x y=@y", "x,y\n1,\n", linear_only),
            "x,y,a,a_err,a_flag,b,b_err,b_flag\n1,,2,0,,,,failed: y is missing\n");
}

TEST(Table, WhatIsAmbiguousIsRefused) {
  const std::vector<std::pair<std::string, std::string>> tables{
      {"x;x_err\n1,234;5\n", "--decimal"},
      {"x,x_err,sigma_x\n1,2,3\n", "x_err and sigma_x"},
      {"x,dx\n1,2\n", "x=@x±@dx"},
      {"x,x\n1,2\n", "column 1 or column 2"},
      {"x,x_err_plus\n1,2\n", "only one side"},
      {"x,X,X_err\n1,2,4\n", "nothing in this job is uncertain"},
      {"x,e_x,z\n1,1,2\n", "two columns named z"},
      {"a,b\n1,2\n", "a and b"},
      {"1 2\n3 4\n", "x=@1±@2"},
      {"x (cms)\n1\n", "not a known unit"},
      {"x,e_x,n\n1,1,a\n2,1,\"b\n3,1,c\n", "never closed"},
      {"", "holds no table"}};
  for (const auto& [table, cause] : tables)
    EXPECT_THAT(refusal_for("z=2*x", table), HasSubstr(cause));
}

TEST(Table, ARowsResultDependsOnNeitherItsPlaceNorTheThreads) {
  Dice dice(8);
  std::vector<std::string> rows(20'000);
  for (std::string& row : rows)
    row = fmt::format("{:.4f},{:.4f},\"two\nlines\"\n", dice.between(1, 9),
                      dice.power_of_ten(-3, -0.5));
  const auto results = [&](unsigned threads) {
    std::vector<std::string> lines = split(
        applied("z=1/x", fmt::format("x,x_err,n\n{}", fmt::join(rows, "")), {.threads = threads}),
        '\n');
    std::ranges::sort(lines);
    return lines;
  };
  const std::vector<std::string> first = results(1);
  std::shuffle(rows.begin(), rows.end(), dice.engine);
  EXPECT_EQ(first.size(), 2 * rows.size() + 2);
  EXPECT_TRUE(results(3) == first);
}

TEST(Table, AnyKindOfInputCanComeFromColumns) {
  // The 84.13% point of Gamma(1) is 1.841, and that of a half-normal 1.410σ.
  const std::vector<std::string> cells =
      split(split(applied("a=n b=x n=count(@1) x=@2±@3,min=0", "0,0,2\n"), '\n')[0], ',');
  EXPECT_EQ(cells[3], "0");
  EXPECT_NEAR(std::stod(cells[6]), 1.841, 0.02);
  EXPECT_NEAR(std::stod(cells[11]), 2 * 1.410, 0.02);
}

TEST(Table, GivesTheMedianOnlyWhereTheFormulaHasNoValue) {
  const std::vector<std::string> lines =
      split(applied("z=sqrt(x) x=@1±@2,min=0", "-1,1\n0.04,1\n"), '\n');
  EXPECT_THAT(lines[0], testing::EndsWith(" median"));
  EXPECT_THAT(lines[1], testing::StartsWith("0.04,1,0.2,"));
}

}  // namespace
}  // namespace errprop::test
