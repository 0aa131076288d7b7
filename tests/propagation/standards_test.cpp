// The model files in docs/examples, against the figures that JCGM 100:2008 and 101:2008 print.

#include <nlohmann/json.hpp>

#include "support/jobs.hpp"
#include "support/shell.hpp"

namespace errprop::test {
namespace {

/// Each figure's place in the report, its published value, and the tolerance of its digits.
using Published = std::vector<std::tuple<std::string, double, double>>;

void expect(const std::string& arguments, const Published& figures) {
  const auto [output, status] = Shell().run("errprop --json --digits 3 2>/dev/null " + arguments);
  ASSERT_EQ(status, 0) << output;
  const auto report = nlohmann::json::parse(output);
  for (const auto& [path, value, tolerance] : figures) {
    const nlohmann::json::json_pointer place(path.starts_with('/') ? path : "/results/0/" + path);
    EXPECT_NEAR(report.at(place).get<double>(), value, tolerance) << arguments << ": " << path;
  }
}

TEST(Standards, EndGauge) {
  expect("-f end-gauge.txt --coverage 99", {{"linear/value", 50000838, 0.5},
                                            {"linear/u", 32, 0.5},
                                            {"linear/dof", 16.7, 0.1},
                                            {"linear/k", 2.92, 0.005},
                                            {"second_order/u", 34, 0.5}});
}

TEST(Standards, Impedance) {
  expect("-f impedance.txt --readings impedance.csv", {{"linear/value", 127.732, 5e-4},
                                                       {"linear/u", 0.071, 5e-4},
                                                       {"/results/1/linear/value", 219.847, 5e-4},
                                                       {"/results/1/linear/u", 0.295, 1e-3},
                                                       {"/results/2/linear/value", 254.260, 5e-4},
                                                       {"/results/2/linear/u", 0.236, 5e-4},
                                                       {"/correlation/linear/0/1", -0.588, 5e-4},
                                                       {"/correlation/linear/0/2", -0.485, 5e-4},
                                                       {"/correlation/linear/1/2", 0.993, 5e-4}});
}

TEST(Standards, Thermometer) {
  expect("--fit thermometer.csv 'b=y1+y2*(t-20)' 'b30=y1+y2*10'",
         {{"/fits/0/parameters/0/value", -0.1712, 5e-5},
          {"/fits/0/parameters/0/u", 0.0029, 5e-5},
          {"/fits/0/parameters/1/value", 0.00218, 5e-6},
          {"/fits/0/parameters/1/u", 0.00067, 5e-6},
          {"/fits/0/correlation/0/1", -0.930, 5e-4},
          {"/fits/0/sigma", 0.0035, 5e-5},
          {"linear/value", -0.1494, 5e-5},
          {"linear/u", 0.0041, 5e-5},
          {"linear/dof", 9, 1e-6}});
}

TEST(Standards, AdditiveModel) {
  expect("-f additive.txt X1=0±1 X2=0±1 X3=0±1 X4=0±1",
         {{"monte_carlo/u", 2, 0.005}, {"monte_carlo/interval/1", 3.92, 0.005}});
  expect("-f additive.txt", {{"monte_carlo/u", 2, 0.005}, {"monte_carlo/interval/1", 3.88, 0.005}});
  expect("-f additive.txt X4=0±17.3205,rect", {{"linear/interval/1", 19.9, 0.05},
                                               {"monte_carlo/u", 10.15, 0.05},
                                               {"monte_carlo/interval/1", 17.0, 0.05}});
}

TEST(Standards, MassCalibration) {
  expect("-f mass.txt", {{"linear/value", 1.2340, 5e-5},
                         {"linear/u", 0.0539, 5e-5},
                         {"second_order/u", 0.0750, 5e-5},
                         {"monte_carlo/u", 0.0754, 5e-4},
                         {"monte_carlo/shortest/0", 1.0834, 0.002},
                         {"monte_carlo/shortest/1", 1.3825, 0.002}});
}

TEST(Standards, ComparisonLoss) {
  expect("-f mismatch.txt X1=0±0.005", {{"linear/u", 0, 1e-12},
                                        {"second_order/u", 50e-6, 5e-7},
                                        {"monte_carlo/value", 50e-6, 5e-7},
                                        {"monte_carlo/shortest/1", 150e-6, 1e-6}});
  expect("-f mismatch.txt", {{"linear/u", 100e-6, 5e-7},
                             {"second_order/u", 112e-6, 5e-7},
                             {"monte_carlo/value", 150e-6, 5e-7},
                             {"monte_carlo/shortest/1", 367e-6, 2e-6}});
  expect("-f mismatch.txt --corr X1,X2=0.9", {{"monte_carlo/value", 150e-6, 5e-7},
                                              {"monte_carlo/u", 121e-6, 1e-6},
                                              {"monte_carlo/shortest/1", 398e-6, 2e-6}});
}

}  // namespace
}  // namespace errprop::test
