// muparser decides the order of a formula's operations, and nothing else: its evaluator, optimizer
// and functions give wrong values (see docs/architecture.md). It is shown the formula's outline,
// with every operand as `v` and every function as `f`, and its bytecode is matched to the tokens.

#include "formula/expression.hpp"

#include <fmt/format.h>
#include <muParserBase.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <string>
#include <unordered_map>

#include "base/text.hpp"
#include "formula/tokens.hpp"

namespace errprop {
namespace {

/// An operation, or `Op::input` for the next operand, or `first_function` for a call.
struct Step {
  Op op;
  std::size_t operands;
};

class OutlineParser : mu::ParserBase {
 public:
  OutlineParser() {
    OutlineParser::InitCharSets();
    OutlineParser::InitFun();
    OutlineParser::InitOprt();
    DefineVar("v", &operand_);
    EnableOptimizer(false);
  }

  const std::vector<Step>& steps(const std::string& outline) {
    constexpr std::size_t most_cached_bytes = 1 << 16;
    if (const auto known = cache_.find(outline); known != cache_.end()) return known->second;
    cached_bytes_ += outline.size();
    if (cached_bytes_ > most_cached_bytes) {
      cache_.clear();
      cached_bytes_ = 0;
    }
    SetExpr(outline);
    GetUsedVar();  // parses without evaluating
    return cache_[outline] = lower();
  }

 private:
  void InitCharSets() override {
    DefineNameChars("vf");
    DefineOprtChars("+-*^/?<>=!&|");
    DefineInfixOprtChars("-");
  }
  void InitFun() override {
    DefineFun("f", +[](const double*, int) { return 0.0; });
  }
  void InitConst() override {}
  void InitOprt() override {
    DefineInfixOprt("-", +[](double) { return 0.0; });
  }

  [[nodiscard]] std::vector<Step> lower() const {
    std::vector<Step> steps;
    for (const mu::SToken* code = GetByteCode().GetBase(); code->Cmd != mu::cmEND; ++code) {
      switch (code->Cmd) {
        case mu::cmVAR: steps.push_back({Op::input, 0}); break;
        case mu::cmADD: steps.push_back({Op::add, 2}); break;
        case mu::cmSUB: steps.push_back({Op::subtract, 2}); break;
        case mu::cmMUL: steps.push_back({Op::multiply, 2}); break;
        case mu::cmDIV: steps.push_back({Op::divide, 2}); break;
        case mu::cmPOW: steps.push_back({Op::pow, 2}); break;
        case mu::cmLT: steps.push_back({Op::less, 2}); break;
        case mu::cmLE: steps.push_back({Op::less_equal, 2}); break;
        case mu::cmGT: steps.push_back({Op::greater, 2}); break;
        case mu::cmGE: steps.push_back({Op::greater_equal, 2}); break;
        case mu::cmEQ: steps.push_back({Op::equal, 2}); break;
        case mu::cmNEQ: steps.push_back({Op::not_equal, 2}); break;
        case mu::cmLAND: steps.push_back({Op::both, 2}); break;
        case mu::cmLOR: steps.push_back({Op::either, 2}); break;
        case mu::cmENDIF: steps.push_back({Op::select, 3}); break;
        case mu::cmFUNC:  // `f` is variadic, which makes its count negative
          steps.push_back({code->Fun.argc < 0 ? first_function : Op::negate,
                           static_cast<std::size_t>(std::abs(code->Fun.argc))});
          break;
        default: break;  // the jumps of ?:, whose branches are both evaluated
      }
    }
    return steps;
  }

  double operand_ = 0;
  std::unordered_map<std::string, std::vector<Step>> cache_;
  std::size_t cached_bytes_ = 0;
};

/// The first and last token of a subexpression.
struct Extent {
  std::size_t first;
  std::size_t last;
  std::size_t first_term;
};

Extent with_parentheses(Extent extent, const std::vector<Token>& tokens) {
  while (extent.first > 0 && extent.last + 1 < tokens.size() &&
         tokens[extent.first - 1].kind == Token::Kind::open &&
         tokens[extent.last + 1].kind == Token::Kind::close &&
         (extent.first < 2 || tokens[extent.first - 2].kind != Token::Kind::function)) {
    --extent.first;
    ++extent.last;
  }
  return extent;
}

/// `inf` and `-inf` are numbers where they are a limit.
void read_infinity(Expression& limit) {
  const bool is_negative = limit.size() == 2 && limit[1].op == Op::negate;
  if (limit.size() != (is_negative ? 2 : 1) || (limit[0].text != "inf" && limit[0].text != "∞"))
    return;
  constexpr double infinity = std::numeric_limits<double>::infinity();
  limit = {{Op::constant, {is_negative ? -infinity : infinity}, limit[is_negative ? 1 : 0].text}};
}

/// Put the arguments that end the expression, (formula…, variable, low, high), in their order.
void arrange_routine(Expression& expression, std::span<const Extent> arguments, Term call,
                     std::string_view text) {
  const auto terms = [&](std::size_t first, std::size_t end) {
    const auto at = [&](std::size_t i) {
      return i == arguments.size()
                 ? expression.end()
                 : expression.begin() + static_cast<std::ptrdiff_t>(arguments[i].first_term);
    };
    return Expression(at(first), at(end));
  };
  const std::size_t sides = arguments.size() - 3;
  Expression formula = terms(0, sides);
  const Expression variable = terms(sides, sides + 1);
  const std::string_view name = variable.at(variable.size() - 1).text;
  if (variable.size() > 1 || variable[0].op != Op::input || !is_name(name))
    throw Error({text, name}, "the name of the variable must stand here");
  if (!bind_variable(formula, name) && call.construct == Construct::solve)
    throw Error({text, name}, fmt::format("the equation has no {}", name));
  if (sides == 2)
    formula.push_back({.op = Op::subtract, .text = call.text, .construct = Construct::equation});

  Expression arranged;
  for (const std::size_t i : {sides + 1, sides + 2}) {
    Expression limit = terms(i, i + 1);
    read_infinity(limit);
    if (call.construct == Construct::solve && !is_finite(limit[0].value.value))
      throw Error({text, limit[0].text}, "a root is looked for between finite limits");
    arranged.append_range(limit);
  }
  arranged.push_back({.op = Op::variable, .text = name, .construct = Construct::binding});
  arranged.append_range(formula);
  call.arguments = 4;
  arranged.push_back(call);
  expression.resize(arguments[0].first_term);
  expression.append_range(arranged);
}

Expression match(const std::vector<Step>& steps, const std::vector<Token>& tokens,
                 std::string_view text) {
  Expression expression;
  expression.reserve(steps.size());
  std::vector<Extent> stack;
  std::size_t next = 0;
  for (const auto [op, operands] : steps) {
    Extent extent{};
    if (op == Op::input) {
      while (tokens[next].kind > Token::Kind::quantity) ++next;
      const Token& token = tokens[next];
      extent = {next, next, expression.size()};
      expression.push_back({.op = token.kind == Token::Kind::number ? Op::constant : op,
                            .value = token.value,
                            .text = token.text,
                            .construct = token.construct});
      ++next;
    } else {
      const std::span<const Extent> arguments = std::span(stack).last(operands);
      extent = {arguments[0].first, arguments.back().last, arguments[0].first_term};
      Term term{.op = op, .arguments = operands};
      if (op == Op::negate) --extent.first;
      if (op == first_function) {
        const Token& function = tokens[extent.first -= 2];
        ++extent.last;
        std::tie(term.op, term.reduction, term.construct) =
            std::tie(function.op, function.reduction, function.construct);
      }
      term.text = spanning(tokens[extent.first].text, tokens[extent.last].text);
      if (is_routine(term.construct)) {
        arrange_routine(expression, arguments, term, text);
      } else {
        expression.insert(expression.end(), is_variadic(term.op) ? operands - 1 : 1, term);
      }
      stack.resize(stack.size() - operands);
    }
    stack.push_back(with_parentheses(extent, tokens));
  }
  return expression;
}

}  // namespace

bool bind_variable(std::span<Term> terms, std::string_view name) {
  bool is_used = false;
  for (Term& term : terms) {
    if (term.op != Op::input || term.text != name) continue;
    term.op = Op::variable;
    is_used = true;
  }
  return is_used;
}

Expression parse_expression(Spot formula) {
  const std::vector<Token> tokens = tokenize(formula);
  std::string outline;
  for (const Token& token : tokens) outline += token.spelling;
  try {
    thread_local OutlineParser parser;
    return match(parser.steps(outline), tokens, formula.text);
  } catch (const mu::ParserError&) {
    throw Error(formula, "this formula can't be read", "add parentheses to make its order plain");
  }
}

}  // namespace errprop
