#include "support/formulas.hpp"

#include <fmt/format.h>

#include "lowering/make_problem.hpp"
#include "model/model.hpp"

namespace errprop::test {
namespace {

using Long = long double;

struct Function {
  const char* pattern;
  double (*value)(double);
  std::array<Long, 3> (*derivatives)(Long);
};

using Three = std::array<Long, 3>;
constexpr Function functions[] = {
    {"sqrt({})", [](double x) { return std::sqrt(x); },
     [](Long x) { return Three{sqrtl(x), 1 / (2 * sqrtl(x)), -1 / (4 * x * sqrtl(x))}; }},
    {"exp({})", [](double x) { return std::exp(x); },
     [](Long x) { return Three{expl(x), expl(x), expl(x)}; }},
    {"ln({})", [](double x) { return std::log(x); },
     [](Long x) { return Three{logl(x), 1 / x, -1 / (x * x)}; }},
    // With pi in it, an argument is taken in radians whatever its size.
    {"sin({}+0*pi)", [](double x) { return std::sin(x); },
     [](Long x) { return Three{sinl(x), cosl(x), -sinl(x)}; }},
    {"cos({}+0*pi)", [](double x) { return std::cos(x); },
     [](Long x) { return Three{cosl(x), -sinl(x), -cosl(x)}; }},
    {"atan({})", [](double x) { return std::atan(x); },
     [](Long x) { return Three{atanl(x), 1 / (1 + x * x), -2 * x / powl(1 + x * x, 2)}; }},
    {"({})^2", [](double x) { return x * x; }, [](Long x) { return Three{x * x, 2 * x, 2}; }},
    {"({})^1.25", [](double x) { return std::pow(x, 1.25); },
     [](Long x) {
       return Three{powl(x, 1.25L), 1.25L * powl(x, 0.25L), 0.3125L * powl(x, -0.75L)};
     }},
};
constexpr std::string_view operators = "+-*/";

Jet chained(const Three& g, const Jet& x) {
  return {g[0], g[1] * x.a, g[1] * x.b, g[2] * x.a * x.b + g[1] * x.ab};
}

Jet product(const Jet& x, const Jet& y) {
  return {x.f * y.f, x.a * y.f + x.f * y.a, x.b * y.f + x.f * y.b,
          x.ab * y.f + x.a * y.b + x.b * y.a + x.f * y.ab};
}

}  // namespace

RandomFormula::RandomFormula(Dice& dice, std::size_t inputs, int depth) {
  const std::size_t count = depth == 0 || dice.below(8) == 0 ? 0 : dice.below(3) == 0 ? 1 : 2;
  choice_ = dice.below(count == 0 ? inputs : count == 1 ? std::size(functions) : operators.size());
  if (count == 0 && dice.below(5) == 0) constant_ = static_cast<double>(1 + dice.below(40)) / 8;
  while (operands_.size() < count) operands_.emplace_back(dice, inputs, depth - 1);
}

RandomFormula RandomFormula::share_of_sum(Dice& dice, std::size_t inputs) {
  RandomFormula sum(0, {});
  for (std::size_t i = 1; i < inputs; ++i) sum = {operators.find('+'), {sum, {i, {}}}};
  return {dice.below(std::size(functions)),
          {{operators.find('/'), {{dice.below(inputs), {}}, sum}}}};
}

std::string RandomFormula::text() const {
  if (operands_.empty())
    return constant_ != 0 ? fmt::to_string(constant_) : fmt::format("x{}", choice_);
  if (operands_.size() == 1)
    return fmt::format(fmt::runtime(functions[choice_].pattern), operands_[0].text());
  return fmt::format("({}{}{})", operands_[0].text(), operators[choice_], operands_[1].text());
}

double RandomFormula::operator()(std::span<const double> x) const {
  if (operands_.empty()) return constant_ != 0 ? constant_ : x[choice_];
  const double a = operands_[0](x);
  if (operands_.size() == 1) return functions[choice_].value(a);
  const double b = operands_[1](x);
  return std::array{a + b, a - b, a * b, a / b}[choice_];
}

Jet RandomFormula::jet(std::span<const double> x, std::size_t a, std::size_t b) const {
  if (operands_.empty())
    return constant_ != 0 ? Jet{constant_}
                          : Jet{x[choice_], choice_ == a ? 1.0L : 0, choice_ == b ? 1.0L : 0};
  const Jet p = operands_[0].jet(x, a, b);
  if (operands_.size() == 1) return chained(functions[choice_].derivatives(p.f), p);
  const Jet q = operands_[1].jet(x, a, b);
  const Long sign = operators[choice_] == '-' ? -1 : 1;
  if (choice_ < 2)
    return {p.f + sign * q.f, p.a + sign * q.a, p.b + sign * q.b, p.ab + sign * q.ab};
  return product(p,
                 choice_ == 2 ? q : chained({1 / q.f, -1 / (q.f * q.f), 2 / (q.f * q.f * q.f)}, q));
}

Model model_of(const std::string& formula, std::size_t inputs) {
  std::vector<std::string> statements;
  statements.reserve(inputs);
  for (std::size_t i = 0; i < inputs; ++i) statements.push_back(fmt::format("x{}=1±1", i));
  statements.push_back(formula);
  return Model(make_problem(bind_job(parse_statements(statements))));
}

}  // namespace errprop::test
