#include "symbolic/working.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "errprop/limits.hpp"
#include "symbolic/derive.hpp"
#include "symbolic/notation.hpp"
#include "symbolic/simplify.hpp"
#include "symbolic/translate.hpp"

namespace errprop {
namespace {

using Kind = Tree::Kind;

class Writer {
 public:
  Writer(const Definition& result, bool with_derivatives, Construct part)
      : model_(result, with_derivatives),
        with_derivatives_(with_derivatives),
        part_(construct_names[std::to_underlying(part)]) {}

  Working run() {
    SymbolicModel::Formula& top = model_.formulas[0];
    working_.name = notation_of(part_.empty() ? symbol(top.name) : call(part_, {symbol(top.name)}));
    for (const SymbolicModel::Formula& formula : model_.formulas) {
      Notation right = notation_of(formula.shown);
      right.plain = formula.typed;
      working_.model.push_back({formula.parameters.empty()
                                    ? notation_of_name(formula.name)
                                    : notation_of(call(formula.name, formula.parameters)),
                                std::move(right)});
    }
    for (const SymbolicModel::Input& input : model_.inputs) working_.inputs.push_back(input.name);
    if (!with_derivatives_) return std::move(working_);
    if (!part_.empty()) top.expr = call(part_, {top.expr});

    const auto varying = std::ranges::count(model_.inputs, false, &SymbolicModel::Input::is_exact);
    if (std::cmp_greater(varying + model_.formulas.size(), limits::working_names))
      refuse_long_working();
    for (const auto& [name, is_exact] : model_.inputs) {
      if (!is_exact) working_.derivatives.push_back(derivative_in(name));
    }
    return std::move(working_);
  }

 private:
  using Slope = std::optional<Expr>;

  static Slope readable(Slope slope) {
    if (slope && (*slope)->operations > limits::working_operations) refuse_long_working();
    return slope;
  }

  /// A root that has a name goes by that.
  [[nodiscard]] Slope partial(std::size_t index, const std::string& name) const {
    const SymbolicModel::Formula& formula = model_.formulas[index];
    const bool is_named_root = formula.expr->name == "solve" && (index > 0 || model_.has_name);
    return readable(derivative(formula.expr, name).transform([&](const Expr& slope) {
      return is_named_root ? simplified(substituted(slope, formula.expr, symbol(formula.name)))
                           : slope;
    }));
  }

  /// The formulas that stand by name in the one at `user`, and move with an input.
  std::vector<std::size_t> ways_to(const std::string& input, std::size_t user) {
    std::vector<std::size_t> ways = model_.formulas[user].uses;
    std::erase_if(ways, [&](std::size_t way) {
      const Slope slope = total(way, input);
      return slope && (*slope)->is(0);
    });
    return ways;
  }

  /// Of a formula in an input, by the chain rule through the names between them.
  Slope total(std::size_t index, const std::string& input) {
    if (const auto known = totals_.find({index, input}); known != totals_.end())
      return known->second;

    Slope slope = partial(index, input);
    for (const std::size_t way : ways_to(input, index)) {
      const Slope outer = partial(index, model_.formulas[way].name);
      const Slope inner = total(way, input);
      slope = slope && outer && inner ? Slope(simplified(*slope + *outer * *inner)) : std::nullopt;
    }
    return totals_[{index, input}] = readable(slope);
  }

  /// The power to which an input stands in a formula, if that is a product of powers.
  std::optional<double> exponent_of(const Expr& e, const std::string& input) {
    if (e->kind == Kind::symbol) {
      const auto named = std::ranges::find(model_.formulas.begin() + 1, model_.formulas.end(),
                                           e->name, &SymbolicModel::Formula::name);
      if (named == model_.formulas.end()) return e->name == input ? 1 : 0;
      if (!exponents_.contains({e->name, input}))
        exponents_[{e->name, input}] = exponent_of(named->expr, input);
      return exponents_[{e->name, input}];
    }
    double sum = 0;
    bool moves = false;
    for (const Expr& part : e->parts) {
      const std::optional<double> exponent = exponent_of(part, input);
      if (!exponent) return std::nullopt;
      sum += *exponent;
      moves |= *exponent != 0;
    }
    if (e->kind == Kind::product || !moves) return sum;
    const auto [base, exponent] = as_power(e);
    return base != e ? std::optional(sum * exponent.value()) : std::nullopt;
  }

  Notation link(const Notation& of, const std::string& in, const Slope& slope) {
    Notation left = notation_of_partial(of, in);
    const auto is_same = [&](const Equation& known) { return known.left.plain == left.plain; };
    if (slope && std::ranges::none_of(working_.links, is_same))
      working_.links.push_back({left, notation_of(*slope)});
    return left;
  }

  Derivative derivative_in(const std::string& input) {
    const Expr& top = model_.formulas[0].expr;
    Derivative found{
        input, {}, notation_of_partial(working_.name, input), {}, exponent_of(top, input)};
    if (const Slope slope = total(0, input)) {
      found.formula = notation_of(*slope);
      found.factor = notation_of_factor((*slope)->is_negative() ? -*slope : *slope);
    }
    const Slope direct = partial(0, input);
    for (const std::size_t way : direct ? ways_to(input, 0) : std::vector<std::size_t>()) {
      const std::string& name = model_.formulas[way].name;
      Notation term = link(working_.name, name, partial(0, name));
      term = term + Notation{"*", " · ", " \\cdot "} +
             link(notation_of_name(name), input, total(way, input));
      if (!found.chain && direct && !(*direct)->is(0)) found.chain = notation_of(*direct);
      found.chain = found.chain ? *found.chain + verbatim(" + ") + term : term;
    }
    return found;
  }

  SymbolicModel model_;
  bool with_derivatives_;
  std::string_view part_;
  Working working_;
  std::map<std::pair<std::size_t, std::string>, Slope> totals_;
  std::map<std::pair<std::string, std::string>, std::optional<double>> exponents_;
};

}  // namespace

Working working_of(const Definition& result, bool with_derivatives, Construct part) {
  return Writer(result, with_derivatives, part).run();
}

}  // namespace errprop
