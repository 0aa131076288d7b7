// muparser decides the order of a formula's operations, and nothing else: its evaluator, optimizer
// and functions give wrong values (see docs/architecture.md). It is shown the formula's outline,
// with every operand as `v` and every function as `f`, and its bytecode is matched to the tokens.

#include "formula/expression.hpp"

#include <muParserBase.h>

#include <cstdlib>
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
};

Extent with_parentheses(Extent extent, const std::vector<Token>& tokens) {
  while (extent.first > 0 && extent.last + 1 < tokens.size() &&
         tokens[extent.first - 1].kind == Token::Kind::open &&
         tokens[extent.last + 1].kind == Token::Kind::close &&
         (extent.first < 2 || tokens[extent.first - 2].kind != Token::Kind::function)) {
    extent = {extent.first - 1, extent.last + 1};
  }
  return extent;
}

Expression match(const std::vector<Step>& steps, const std::vector<Token>& tokens) {
  Expression expression;
  expression.reserve(steps.size());
  std::vector<Extent> stack;
  std::size_t next = 0;
  for (auto [op, operands] : steps) {
    Extent extent{};
    if (op == Op::input) {
      while (tokens[next].kind > Token::Kind::quantity) ++next;
      const Token& token = tokens[next];
      expression.push_back(
          {token.kind == Token::Kind::number ? Op::constant : op, token.value, token.text});
      extent = {next, next};
      ++next;
    } else {
      extent = {stack[stack.size() - operands].first, stack.back().last};
      stack.resize(stack.size() - operands);
      if (op == Op::negate) --extent.first;
      Reduction reduction = Reduction::none;
      if (op == first_function) {
        extent = {extent.first - 2, extent.last + 1};
        op = tokens[extent.first].op;
        reduction = tokens[extent.first].reduction;
      }
      const Term term{op,
                      {},
                      spanning(tokens[extent.first].text, tokens[extent.last].text),
                      reduction,
                      operands};
      expression.insert(expression.end(), is_variadic(op) ? operands - 1 : 1, term);
    }
    stack.push_back(with_parentheses(extent, tokens));
  }
  return expression;
}

}  // namespace

Expression parse_expression(Spot formula) {
  const std::vector<Token> tokens = tokenize(formula);
  std::string outline;
  for (const Token& token : tokens) outline += token.spelling;
  try {
    thread_local OutlineParser parser;
    return match(parser.steps(outline), tokens);
  } catch (const mu::ParserError&) {
    throw Error(formula, "this formula can't be read", "add parentheses to make its order plain");
  }
}

}  // namespace errprop
