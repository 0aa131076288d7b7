#include "support/jobs.hpp"
#include "support/shell.hpp"

namespace errprop::test {
namespace {

/// The commands write the body of an article. It must compile, and keep within its margins.
void expect_page(const std::string& commands) {
  const Shell shell;
  const auto [output, status] = shell.run(R"sh(set -e
l() { errprop --format latex "$@"; echo; }
{ echo '\documentclass{article}\usepackage{siunitx}\begin{document}'
)sh" + commands + R"sh(
  echo '\end{document}'; } >report.tex
pdflatex -halt-on-error -interaction=batchmode report.tex || { grep -A8 '^!' report.log; exit 1; }
if grep -A3 -E '^(Overfull|Missing character)' report.log; then exit 1; fi
head -c 4 report.pdf)sh");
  EXPECT_EQ(status, 0) << output;
  EXPECT_THAT(output, testing::EndsWith("%PDF"));
}

TEST(Latex, TakesAnyNameOrUnit) {
  expect_page(R"sh(
l 'x_1/y^2' '-x_1' 'Δ_max=x_1*1e-9' 'prob(x_1>y && y<3 || y>9)' x_1=10±1 y=2±0.6 --budget
l 'R=V/I to kΩ' 'T to degC' 'T to °F' 'a to °' 'p to %' 'sqrt(L)' 'L to Å' 'V/L to µV/m' \
  V=5±0.1V I=2±0.1mA T=300±1K a=1±0.1 p=0.5±0.1 L=1±0.1nm --budget --steps
l 'длина=x²' 'sqrt(x)' 'n=2' 'n*3' x=1±3 --concise
l 's=U/a to mV/deg' 'q=p to ‰' 'r=a^2 to deg^2' "é=x₁*p'" U=5±0.1mV a=3±0.1deg p=0.01±0.001 x₁=1±0.1 "p'=2±0.1" --budget --steps
l 'z=k*x' 'compare(z,19m)' 'x=10m±0.3(stat)±0.5(syst)' k=2±0.01 -k 2 --target 6% --steps
printf '%s\n' 'x=1±0.1 # 50% of \input{a} & $_~^ "é" <b> see_a_very_long_word_that_has_no_space_in_it_at_all' y=2*x | l --budget
l --fit thermometer.csv 'b=y1+y2*(t-20)' 'b30=y1+y2*10' --steps)sh");
}

TEST(Latex, LongJobsKeepToThePage) {
  expect_page(R"sh(
inputs=$(for i in $(seq 60); do echo "x$i=1.23456e-7±1.1e-9m"; done)
l "$(seq -f 'x%g^2' -s + 60)" $inputs --budget --steps
l $(for i in $(seq 12); do echo "result_$i=x1*$i+x2"; done) x1=1±0.1 x2=1±0.1 --budget
l 'c=(m1*c1*(T1-Tm)+C_cal*(T1-Tm)+m3*c3*(T3-Tm)+m4*c4*(T4-Tm))/(m2*sqrt((Tm-T2)^2+T0^2))' --steps
l 'exp(-(alpha*x+beta*x^2+gamma*x^3+delta*x^4+epsilon*x^5)/(k_B*T))' --steps)sh");
}

TEST(Latex, TheGuidesExamplesCompile) {
  std::string commands;
  for (const auto& page : std::filesystem::directory_iterator(SOURCE_DIRECTORY "/docs")) {
    if (page.path().extension() != ".md") continue;
    for (const std::string& line : split(read_file(page.path()), '\n')) {
      if (line.starts_with("$ errprop") && line.contains("--format latex"))
        commands += line.substr(2, line.find_first_of("|>") - 2) + "; echo\n";
    }
  }
  EXPECT_THAT(commands,
              testing::AllOf(testing::HasSubstr("--budget"), testing::HasSubstr("--steps")));
  expect_page(commands);
}

TEST(Latex, SpellsSignsAndAccents) {
  const std::string text = Printer{.format = Format::latex}
                               .print(evaluate({"é=x₁ to ‰", "y₂=x₁", "x₁=0.01±0.001"}))
                               .output;
  EXPECT_THAT(text, testing::AllOf(testing::HasSubstr("\\'{e}"), testing::HasSubstr("y_{2}"),
                                   testing::HasSubstr("\\textperthousand")));
}

}  // namespace
}  // namespace errprop::test
