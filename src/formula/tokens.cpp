#include "formula/tokens.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "base/fix.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "errprop/limits.hpp"
#include "formula/slips.hpp"
#include "units/sexagesimal.hpp"
#include "units/unit.hpp"

namespace errprop {
namespace {

using Kind = Token::Kind;

/// Longer spellings come first.
constexpr std::array<std::pair<std::string_view, std::string_view>, 23> infixes{
    {{"**", "^"},  {"<=", "<="}, {">=", ">="}, {"==", "=="}, {"!=", "!="}, {"&&", "&&"},
     {"||", "||"}, {"+", "+"},   {"-", "-"},   {"*", "*"},   {"/", "/"},   {"^", "^"},
     {"<", "<"},   {">", ">"},   {"?", "?"},   {":", ":"},   {"×", "*"},   {"·", "*"},
     {"⋅", "*"},   {"÷", "/"},   {"≤", "<="},  {"≥", ">="},  {"≠", "!="}}};

constexpr std::pair<std::string_view, Op> other_names[] = {
    {"√", Op::sqrt},       {"lg", Op::log10},     {"ld", Op::log2},       {"sgn", Op::sign},
    {"arcsin", Op::asin},  {"arccos", Op::acos},  {"arctan", Op::atan},   {"arsinh", Op::asinh},
    {"arcosh", Op::acosh}, {"artanh", Op::atanh}, {"arcsinh", Op::asinh}, {"arccosh", Op::acosh},
    {"arctanh", Op::atanh}};

bool is_comparison(std::string_view spelling) { return "<>=!"sv.contains(spelling.substr(0, 1)); }

/// Bytes in the quantity in parentheses, `(10±1)` or `(1.23(4))`, that starts `text`; else 0.
std::size_t quantity_length(std::string_view text) {
  std::string_view inside = trim(text.substr(1));
  if (inside.starts_with('-') || inside.starts_with('+')) inside.remove_prefix(1);
  const std::size_t digits = number_length(inside);
  if (digits == 0) return 0;
  inside.remove_prefix(digits);
  const std::size_t concise = inside.starts_with('(') ? number_length(inside.substr(1)) : 0;
  const bool is_angle = inside.starts_with("°)") || inside.starts_with("deg)");
  if (!is_angle && plus_minus_length(trim(inside)) == 0 && !inside.starts_with("^{") &&
      (concise == 0 || !inside.substr(1 + concise).starts_with(')'))) {
    return 0;
  }
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    depth += static_cast<int>(text[i] == '(') - static_cast<int>(text[i] == ')');
    if (depth == 0) return i + 1;
  }
  return 0;
}

class Tokenizer {
 public:
  explicit Tokenizer(Spot formula) : text_(formula.text), rest_(trim(formula.part)) {}

  std::vector<Token> run() {
    if (rest_.empty()) fail(rest_, "the formula is empty");
    for (; !rest_.empty(); rest_ = trim(rest_)) {
      if (plus_minus_length(rest_) != 0) refuse_plus_minus({text_, rest_});
      if (rest_.starts_with("-+"))
        fail(rest_.substr(0, 2), "'-+' is not arithmetic", "for an uncertainty, write +- or ±");
      after_operand() ? read_operator() : read_operand();
      if (tokens_.size() > limits::formula_tokens) {
        throw Error(fmt::format("the formula is too long: the limit is {} names, numbers and signs",
                                limits::formula_tokens),
                    "split it into named parts, such as _a=… and _b=…");
      }
    }
    if (!after_operand()) fail(last_, fmt::format("a value is missing after '{}'", last_));
    if (levels_.size() > 1) fail(levels_.back().open, "this parenthesis is never closed");
    end_argument();
    return std::move(tokens_);
  }

 private:
  /// The formula, or what stands in one pair of parentheses.
  struct Level {
    std::string_view open;
    Op function = Op::constant;
    std::size_t arguments = 1;
    std::string_view comparison;  ///< the last one, unless logic has come since
    std::vector<std::string_view> questions;
    Reduction reduction = Reduction::none;
    Construct construct = Construct::none;
    bool has_equation = false;
  };

  [[noreturn]] void fail(std::string_view part, const std::string& cause,
                         std::string hint = {}) const {
    throw Error({text_, part}, cause, std::move(hint));
  }

  [[nodiscard]] bool after_operand() const {
    return !tokens_.empty() &&
           (tokens_.back().kind <= Kind::quantity || tokens_.back().kind == Kind::close);
  }

  Token& take(Kind kind, std::size_t length, std::string_view spelling) {
    last_ = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return tokens_.emplace_back(Token{kind, last_, spelling});
  }

  /// Bytes in an argument of a reduction or a construct that is a quantity and no more, as in
  /// wmean(10±1,12±2).
  [[nodiscard]] std::size_t argument_length() const {
    if ((levels_.back().reduction == Reduction::none &&
         levels_.back().construct == Construct::none) ||
        (tokens_.back().kind != Kind::open && tokens_.back().kind != Kind::comma))
      return 0;
    std::size_t length = 0;
    for (int depth = 0;
         length < rest_.size() && (depth > 0 || !",)"sv.contains(rest_.substr(length, 1)));
         ++length)
      depth += static_cast<int>(rest_[length] == '(') - static_cast<int>(rest_[length] == ')');
    const std::string_view argument = trim(rest_.substr(0, length));
    return quantity_length(fmt::format("({})", argument)) != 0 ||
                   (literal_length(argument) != 0 && argument.contains("±"))
               ? argument.size()
               : 0;
  }

  void read_operand() {
    if (const std::size_t length = argument_length()) {
      take(Kind::quantity, length, "v");
    } else if (const std::size_t digits = number_length(rest_)) {
      read_number_with_any_unit(digits);
    } else if (rest_.starts_with("∞")) {
      take(Kind::name, character_length(rest_), "v");
    } else if (rest_.starts_with("√(")) {
      read_call(character_length(rest_));
    } else if (const std::size_t letters = name_length(rest_)) {
      trim(rest_.substr(letters)).starts_with('(') ? read_call(letters)
                                                   : (void)take(Kind::name, letters, "v");
    } else if (rest_[0] == '(') {
      const std::size_t length = quantity_length(rest_);
      length != 0 ? (void)take(Kind::quantity, length, "v") : open(Op::constant);
    } else if (rest_[0] == '+') {
      last_ = rest_.substr(0, 1);
      rest_.remove_prefix(1);
    } else if (rest_[0] == '-') {
      const bool second = !tokens_.empty() && tokens_.back().kind == Kind::sign;
      take(Kind::sign, 1, "-");
      if (second) tokens_.resize(tokens_.size() - 2);
    } else if ("*/^<>?:&,)"sv.contains(rest_.substr(0, 1)) || rest_.starts_with("||")) {
      fail(rest_.substr(0, 1), fmt::format("a value is missing before '{}'", rest_[0]));
    } else {
      refuse_character({text_, rest_});
    }
  }

  void read_number_with_any_unit(std::size_t digits) {
    const auto value = read_number(rest_.substr(0, digits));
    if (!value) fail(rest_.substr(0, digits), "this number is beyond the range of a double");
    if (const std::string_view after = rest_.substr(digits);
        after.starts_with('j') && name_length(after) == 1) {
      const Real real = Real::of(rest_.substr(0, digits), *value);
      take(Kind::number, digits + 1, "v").value = real;
      tokens_.back().construct = Construct::imaginary;
      return;
    }
    const bool is_signed = !tokens_.empty() && tokens_.back().kind == Kind::sign;
    const std::size_t before = tokens_.size() - (is_signed ? 1 : 0);
    const bool is_exponent = before > 0 && tokens_[before - 1].spelling == "^";
    const std::size_t length = is_exponent ? 0 : literal_length(rest_);
    if (length == 0) {
      const Real real = Real::of(rest_.substr(0, digits), *value);
      take(Kind::number, digits, "v").value = real;
      return;
    }
    const std::optional<Unit> unit =
        is_signed ? try_unit(rest_.substr(digits, length - digits)) : std::nullopt;
    take(Kind::quantity, length, "v");
    if (!unit || unit->scale != Scale::reading || tokens_[before].text.end() != last_.begin())
      return;
    tokens_[before] = {Kind::quantity, spanning(tokens_[before].text, last_),
                       "v"};  // -5degC is one reading
    tokens_.pop_back();
  }

  void read_call(std::size_t letters) {
    const std::string_view name = rest_.substr(0, letters);
    if (const auto* found = std::ranges::find(reduction_names, name);
        found != reduction_names.end()) {
      Token& token = take(Kind::function, letters, "f");
      token.op = identity;
      const Reduction reduction = token.reduction =
          static_cast<Reduction>(found - reduction_names.begin());
      rest_ = trim(rest_);
      open(identity);
      levels_.back().reduction = reduction;
      return;
    }
    const Op op = find_function(name);
    if (op == Op::constant) {
      const auto* found = std::ranges::find(construct_names, name);
      Token& token = take(Kind::function, letters, "f");
      token.op = Op::routine;
      const Construct construct = token.construct =
          found == construct_names.end() ? Construct::call
                                         : static_cast<Construct>(found - construct_names.begin());
      rest_ = trim(rest_);
      open(Op::routine);
      levels_.back().construct = construct;
      return;
    }
    take(Kind::function, letters, "f").op = op;
    rest_ = trim(rest_);
    const std::size_t length = quantity_length(rest_);
    const std::string_view quantity = rest_.substr(0, length);
    if (length == 0 || about(op).operands > 1) return open(op);
    // In `sqrt(9±1)` one pair of parentheses serves the call and the quantity.
    tokens_.push_back({Kind::open, quantity, "("});
    take(Kind::quantity, length, "v");
    tokens_.push_back({Kind::close, quantity, ")"});
  }

  void open(Op function) {
    take(Kind::open, 1, "(");
    levels_.push_back({.open = last_, .function = function});
    if (levels_.size() > limits::nesting + 1) {
      fail(last_,
           fmt::format("parentheses are nested too deeply: the limit is {}", limits::nesting));
    }
  }

  void read_operator() {
    if (rest_[0] == ')') return close();
    if (rest_[0] == ',') return comma();
    if (Level& level = levels_.back(); rest_[0] == '=' && level.construct == Construct::solve &&
                                       level.arguments == 1 &&
                                       !std::exchange(level.has_equation, true)) {
      take(Kind::comma, rest_.starts_with("==") ? 2 : 1, ",");
      return end_argument();
    }
    for (const auto& [written, spelling] : infixes) {
      if (rest_[0] == written[0] && rest_.starts_with(written))
        return infix(written.size(), spelling);
    }
    std::string_view after = rest_;
    if (const std::string power = take_superscript(after); !power.empty()) {
      const std::size_t length = rest_.size() - after.size();
      const auto value = read_number(power);
      if (!value) fail(rest_.substr(0, length), "this is not an exponent");
      tokens_.push_back({Kind::infix, rest_.substr(0, length), "^"});
      take(Kind::number, length, "v").value = {*value};
      if (trim(rest_).starts_with('^') || trim(rest_).starts_with("**"))
        fail(last_, "a power of a power needs parentheses", "as in (x³)^2");
      return;
    }
    const std::size_t length = std::max(number_length(rest_), name_length(rest_));
    if (length == 0 && rest_[0] != '(' && !rest_.starts_with("√") && unit_length(rest_) == 0)
      refuse_character({text_, rest_});
    refuse_juxtaposition({text_, rest_.substr(0, std::max(length, character_length(rest_)))},
                         tokens_);
  }

  void infix(std::size_t length, std::string_view spelling) {
    take(Kind::infix, length, spelling);
    Level& level = levels_.back();
    if (is_comparison(spelling)) {
      if (!level.comparison.empty()) {
        fail(spanning(level.comparison, last_), "comparisons can't be chained",
             "join two with &&, as in 1<x && x<2");
      }
      level.comparison = last_;
    } else if ("&&||?:"sv.contains(spelling)) {
      level.comparison = {};
    }
    if (spelling == "?") level.questions.push_back(last_);
    if (spelling == ":") {
      if (level.questions.empty())
        throw refusal({text_, last_}, "this ':' has no '?'",
                      {replacing({text_, last_}, "/", "to divide")},
                      "a choice is written condition ? a : b");
      level.questions.pop_back();
    }
  }

  void end_argument() {
    Level& level = levels_.back();
    if (!level.questions.empty()) {
      fail(level.questions.back(), "this '?' has no ':'", "write condition ? a : b");
    }
    level.comparison = {};
  }

  void comma() {
    take(Kind::comma, 1, ",");
    const Op function = levels_.back().function;
    if (function == Op::constant ||
        (about(function).operands == 1 && levels_.back().reduction == Reduction::none))
      refuse_comma({text_, last_}, function);
    end_argument();
    ++levels_.back().arguments;
  }

  void close() {
    take(Kind::close, 1, ")");
    if (levels_.size() == 1) fail(last_, "this parenthesis closes nothing");
    end_argument();
    const Level level = std::move(levels_.back());
    levels_.pop_back();
    if (level.reduction == Reduction::trapz && level.arguments != 2)
      fail(spanning(level.open, last_), "trapz takes two arguments",
           "write trapz(f,t) for the integral of f over t");
    if (is_routine(level.construct) && level.arguments != 4) {
      const bool is_root = level.construct == Construct::solve;
      fail(spanning(level.open, last_),
           fmt::format("{}, its variable, and two limits",
                       is_root ? "solve takes an equation" : "integral takes a formula"),
           is_root ? "as in solve(x^3+x=a, x, 0, 10)" : "as in integral(exp(-x/a), x, 0, inf)");
    }
    if (level.construct >= Construct::re && level.construct <= Construct::conj &&
        level.arguments != 1)
      fail(spanning(level.open, last_), "this takes one argument",
           "a complex value is written a+1j*b");
    if (level.function == Op::constant || level.function == Op::routine ||
        level.reduction != Reduction::none)
      return;
    const Operation& function = about(level.function);
    const bool variadic = is_variadic(level.function);
    if (variadic ? level.arguments >= 2 : level.arguments == function.operands) return;
    fail(spanning(level.open, last_),
         fmt::format("{} takes {}, not {}", function.name,
                     function.operands == 1 ? "one argument"
                     : variadic             ? "two or more arguments"
                                            : "two arguments",
                     level.arguments),
         level.arguments > function.operands ? "a comma in a formula is never decimal" : "");
  }

  std::string_view text_;
  std::string_view rest_;
  std::string_view last_;
  std::vector<Token> tokens_;
  std::vector<Level> levels_{1};
};

}  // namespace

std::vector<Token> tokenize(Spot formula) { return Tokenizer(formula).run(); }

Op find_function(std::string_view name) {
  for (auto i = static_cast<std::size_t>(first_function); i < functions_end; ++i) {
    if (name == operations[i].name) return static_cast<Op>(i);
  }
  for (const auto& [other, op] : other_names) {
    if (name == other) return op;
  }
  return Op::constant;
}

bool is_built_in(std::string_view name) {
  return find_function(name) != Op::constant || std::ranges::contains(reduction_names, name) ||
         std::ranges::contains(construct_names, name);
}

std::size_t literal_length(std::string_view text) {
  const std::size_t digits = number_length(text);
  const std::string_view rest = trim(text.substr(digits));
  if (digits == 0 || rest.empty() || (rest[0] > 0 && rest[0] != '%' && name_length(rest) == 0))
    return 0;
  if (rest.starts_with("in ")) return 0;  // as in `x/2 in cm`
  const std::size_t angle = read_sexagesimal(text).length;
  const std::size_t unit = unit_length(rest);
  return angle != 0 && rest.starts_with("°") ? angle
         : unit == 0                         ? 0
                                             : spanning(text, rest.substr(0, unit)).size();
}

std::size_t plus_minus_length(std::string_view text) {
  for (const std::string_view sign : {"±", "+-", "+/-"}) {
    if (text.starts_with(sign)) return sign.size();
  }
  return 0;
}

}  // namespace errprop
