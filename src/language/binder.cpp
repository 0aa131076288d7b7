#include "language/binder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "base/fix.hpp"
#include "base/text.hpp"
#include "errprop/limits.hpp"
#include "formula/slips.hpp"
#include "language/constants.hpp"
#include "language/names.hpp"
#include "language/scopes.hpp"

namespace errprop {
namespace {

using Kind = Statement::Kind;

Defined number_definition(Real value) {
  Statement statement{.text = std::make_shared<const std::string>(),
                      .expression = {{Op::constant, value}}};
  return std::make_shared<const Definition>(
      Definition{.statement = std::move(statement), .is_constant = true});
}

class Binder {
 public:
  Binder(std::vector<Statement> statements, const Scope* outer, std::size_t first_order)
      : outer_(outer), state_(statements.size(), State::waiting) {
    for (Statement& statement : statements) {
      const std::size_t index = definitions_.size();

      if (statement.kind == Kind::start) {
        throw Error(statement.spot(*statement.text),
                    "a starting value is only for a parameter of --fit",
                    fmt::format("an input is written {}={}", statement.name, statement.body));
      }
      if (!statement.name.empty() && !by_name_.emplace(statement.name, index).second) {
        throw Error(statement.spot(statement.name),
                    fmt::format("'{}' is defined twice", statement.name),
                    "remove one definition, or give it another name");
      }
      if (statement.kind == Kind::correlation &&
          !pairs_.insert(std::minmax(statement.correlation.a, statement.correlation.b)).second) {
        throw Error(statement.spot(*statement.text), "this correlation is given twice");
      }
      definitions_.push_back(std::make_shared<Definition>(
          Definition{.statement = std::move(statement), .order = first_order + index}));
    }
  }

  std::vector<Defined> run() {
    for (std::size_t i = 0; i < definitions_.size(); ++i) resolve(i);
    return {definitions_.begin(), definitions_.end()};
  }

 private:
  enum class State { waiting, open, done };

  Defined resolve(std::size_t index) {
    Definition& definition = *definitions_[index];
    if (state_[index] == State::done) return definitions_[index];
    const Statement& statement = definition.statement;
    state_[index] = State::open;
    path_.push_back(statement.name);
    check_depth(path_.size(), statement);

    if (statement.kind == Kind::correlation) {
      for (const std::string_view name : {statement.correlation.a, statement.correlation.b}) {
        definition.operands.push_back(look_up(statement, name));
        if (definition.operands.back()->statement.kind != Kind::input) {
          throw Error(
              statement.spot(name),
              fmt::format("'{}' is a formula; only inputs can be given a correlation", name));
        }
        if (definition.operands.back()->statement.quantity.block)
          throw Error(statement.spot(name),
                      fmt::format("{} has its own correlations, and can be given no other", name));
      }
    }
    refuse_units_like_names(
        statement,
        [&](std::string_view name) { return is_defined(name) || binds(statement, name); },
        [&](std::string_view name) {
          return is_used(name) || !by_name_.contains(name) || outer_ != nullptr;
        });
    look_up_terms(definition);
    refuse_hidden_uses(definition);

    definition.is_constant =
        (statement.kind == Kind::formula || statement.kind == Kind::function) &&
        std::ranges::count(statement.expression, Reduction::none, &Term::reduction) ==
            std::ssize(statement.expression);
    for (const Defined& operand : definition.operands) {
      if (!operand) continue;
      definition.depth = std::max(definition.depth, operand->depth + 1);
      definition.is_constant &= operand->is_constant;
    }
    check_depth(definition.depth, statement);
    path_.pop_back();
    state_[index] = State::done;
    return definitions_[index];
  }

  void look_up_terms(Definition& definition) {
    const Statement& statement = definition.statement;
    for (const Term& term :
         statement.terms()) {  // first, since a misspelt one leaves its variable undefined
      if (term.construct == Construct::call) (void)function_of(statement, term);
    }
    for (const Term& term : statement.terms()) {
      if (term.construct == Construct::imaginary && (is_defined("j") || binds(statement, "j")) &&
          term.text != "1j")
        throw Error(
            statement.spot(term.text),
            fmt::format("{} could be imaginary, or a product with j", term.text),
            fmt::format("write {0}*j, or {0}*1j", term.text.substr(0, term.text.size() - 1)));
      if (term.construct == Construct::call)
        definition.operands.push_back(function_of(statement, term));
      if (term.op != Op::input) continue;
      const bool is_variable = statement.kind == Kind::input && term.text == statement.name;
      definition.operands.push_back(is_variable          ? nullptr
                                    : is_name(term.text) ? look_up(statement, term.text)
                                                         : nameless_input(definition, term.text));
      if (!is_variable && definition.operands.back()->statement.kind == Kind::function)
        throw Error(statement.spot(term.text), fmt::format("{} is a function", term.text),
                    fmt::format("give it its arguments, as in {}(x)", term.text));
    }
  }

  Defined function_of(const Statement& user, const Term& call) {
    const std::string_view name = call.name();
    const auto local = by_name_.find(name);
    const Defined known = local != by_name_.end() ? definitions_[local->second]
                          : outer_ != nullptr     ? outer_->find(name)
                                                  : nullptr;
    const bool has_failed = !known && outer_ != nullptr && outer_->has_failed(name);
    if (!has_failed && (!known || known->statement.kind != Kind::function))
      refuse_function(user.spot(name));
    Defined function = look_up(user, name);
    if (const std::size_t count = function->statement.parameters.size(); count != call.arguments)
      throw Error(user.spot(call.text), fmt::format("{} takes {} argument{}, not {}", name, count,
                                                    count == 1 ? "" : "s", call.arguments));
    return function;
  }

  static void check_depth(std::size_t depth, const Statement& statement) {
    if (depth <= limits::definition_depth) return;
    throw Error(statement.spot(statement.name),
                fmt::format("too many formulas build on one another: the limit is {}",
                            limits::definition_depth));
  }

  Defined look_up(const Statement& user, std::string_view name) {
    const auto local = by_name_.find(name);
    Defined earlier = outer_ != nullptr ? outer_->find(name) : nullptr;
    // On a batch line, `x = 2*x` builds on the x of the lines above.
    const bool redefines = earlier && user.kind == Kind::formula && name == user.name;
    if (local != by_name_.end() && !redefines) {
      if (state_[local->second] == State::open) refuse_cycle(user, name);
      if (definitions_[local->second]->statement.kind == Kind::probability) {
        throw Error(user.spot(name),
                    fmt::format("'{}' is a probability, which can't stand in a formula", name));
      }
      return resolve(local->second);
    }
    if (earlier) return earlier;
    if (outer_ != nullptr && outer_->has_failed(name)) {
      throw Error(user.spot(name),
                  fmt::format("'{}' is undefined, since a line that defines it failed", name));
    }
    if (const auto value = default_constant(user, name)) return number_definition(*value);
    if (Defined constant = find_constant(name)) return constant;
    if (name == "j")
      throw refusal(user.spot(name), "'j' is not defined",
                    {replacing(user.spot(name), "1j", "for √−1")},
                    "for an input, give it a value, as in j=1±0.1");
    refuse_undefined(user, name);
  }

  Defined nameless_input(const Definition& user, std::string_view text) {
    Statement statement{
        .kind = Kind::input, .text = user.statement.text, .name = text, .body = text};
    auto quantity = parse_quantity(statement.spot(text));
    if (!quantity && text.starts_with('('))
      quantity = parse_quantity(statement.spot(text.substr(1, text.size() - 2)));
    if (!quantity)
      throw Error(statement.spot(text), "this is not a quantity", "write it as in (10±1)");
    const auto digit_after_comma = [](char a, char b) { return a == ',' && is_digit(b); };
    if (text != user.statement.body &&
        std::ranges::adjacent_find(text, digit_after_comma) != text.end()) {
      throw Error(statement.spot(text), "a comma in a formula is never decimal",
                  "write decimals with a point");
    }
    if (!quantity->columns().empty()) {
      throw Error(statement.spot(text), "a column can't stand in a formula",
                  "give it a name first, as in x=@1±@2");
    }
    statement.quantity = *std::move(quantity);
    Definition input{.statement = std::move(statement), .order = user.order};
    look_up_terms(input);
    return std::make_shared<const Definition>(std::move(input));
  }

  [[nodiscard]] bool is_defined(std::string_view name) const {
    return by_name_.contains(name) || (outer_ != nullptr && outer_->find(name));
  }

  [[nodiscard]] bool is_used(std::string_view name) const {
    return std::ranges::any_of(definitions_, [&](const auto& definition) {
      return std::ranges::contains(definition->statement.terms(), name, &Term::text);
    });
  }

  [[noreturn]] void refuse_cycle(const Statement& user, std::string_view name) const {
    std::vector<std::string_view> cycle(std::ranges::find(path_, name), path_.end());
    cycle.push_back(name);
    throw Error(
        user.spot(name),
        fmt::format("'{}' is defined in terms of itself: {}", name, fmt::join(cycle, " -> ")),
        "give one of these a value, or the result another name");
  }

  [[noreturn]] void refuse_undefined(const Statement& user, std::string_view name) const {
    std::vector<std::string> known =
        outer_ != nullptr ? outer_->names() : std::vector<std::string>{};
    for (const auto& definition : definitions_) {
      if (definition->statement.name != user.name) known.emplace_back(definition->statement.name);
    }
    errprop::refuse_undefined(user.spot(name), std::move(known),
                              [&](std::string_view other) { return is_used(other); });
  }

  const Scope* outer_;
  std::vector<std::shared_ptr<Definition>> definitions_;
  std::vector<State> state_;
  std::unordered_map<std::string_view, std::size_t> by_name_;
  std::set<std::pair<std::string_view, std::string_view>> pairs_;
  std::vector<std::string_view> path_;
};

}  // namespace

std::optional<Real> default_constant(const Statement& user, std::string_view name) {
  const std::string_view after =
      trim(std::string_view(*user.text).substr(name.data() + name.size() - user.text->data()));
  if (name == "pi" || name == "π") return Real::of(quad_pi);
  if (name == "e" && (after.starts_with('^') || after.starts_with("**")))
    return Real::of(quad::exp(1));
  return std::nullopt;
}

std::vector<Defined> bind_names(std::vector<Statement> statements, const Scope* outer,
                                std::size_t first_order) {
  return Binder(std::move(statements), outer, first_order).run();
}

}  // namespace errprop
