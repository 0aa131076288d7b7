#include "formula/tokens.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "base/number.hpp"
#include "base/text.hpp"
#include "errprop/limits.hpp"

namespace errprop {
namespace {

using Kind = Token::Kind;

/// Longer spellings come first.
constexpr std::array<std::pair<std::string_view, std::string_view>, 23> infixes{
    {{"**", "^"},  {"<=", "<="}, {">=", ">="}, {"==", "=="}, {"!=", "!="}, {"&&", "&&"},
     {"||", "||"}, {"+", "+"},   {"-", "-"},   {"*", "*"},   {"/", "/"},   {"^", "^"},
     {"<", "<"},   {">", ">"},   {"?", "?"},   {":", ":"},   {"×", "*"},   {"·", "*"},
     {"⋅", "*"},   {"÷", "/"},   {"≤", "<="},  {"≥", ">="},  {"≠", "!="}}};

bool is_comparison(std::string_view spelling) { return contains("<>=!", spelling.substr(0, 1)); }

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
      if (plus_minus_length(rest_) != 0) refuse_plus_minus();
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

  void read_operand() {
    if (const std::size_t digits = number_length(rest_)) {
      const auto value = read_number(rest_.substr(0, digits));
      if (!value) fail(rest_.substr(0, digits), "this number is beyond the range of a double");
      const Real real = Real::of(rest_.substr(0, digits), *value);
      take(Kind::number, digits, "v").value = real;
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
    } else if (contains("*/^<>?:&|,)", rest_.substr(0, 1))) {
      fail(rest_.substr(0, 1), fmt::format("a value is missing before '{}'", rest_[0]));
    } else {
      refuse_character();
    }
  }

  void read_call(std::size_t letters) {
    const std::string_view name = rest_.substr(0, letters);
    const Op op = find_function(name);
    if (op == Op::constant) refuse_function(name);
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
    if (length == 0 && rest_[0] != '(') refuse_character();
    refuse_juxtaposition(rest_.substr(0, std::max<std::size_t>(length, 1)));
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
    } else if (contains("&&||?:", spelling)) {
      level.comparison = {};
    }
    if (spelling == "?") level.questions.push_back(last_);
    if (spelling == ":") {
      if (level.questions.empty()) fail(last_, "this ':' has no '?'", "write condition ? a : b");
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
    if (levels_.back().function == Op::constant) {
      fail(last_, "a comma only separates a function's arguments",
           "write decimals with a point, as in 1.5, and each formula as its own statement");
    }
    end_argument();
    ++levels_.back().arguments;
  }

  void close() {
    take(Kind::close, 1, ")");
    if (levels_.size() == 1) fail(last_, "this parenthesis closes nothing");
    end_argument();
    const Level level = std::move(levels_.back());
    levels_.pop_back();
    if (level.function == Op::constant) return;
    const Operation& function = about(level.function);
    const bool variadic = is_variadic(level.function);
    if (variadic ? level.arguments >= 2 : level.arguments == function.operands) return;
    fail(spanning(level.open, last_),
         fmt::format("{} takes {}, not {}", function.name,
                     function.operands == 1 ? "one argument"
                     : variadic             ? "two or more arguments"
                                            : "two arguments",
                     level.arguments),
         level.function == Op::log             ? "log is natural; there are also log2 and log10"
         : level.arguments > function.operands ? "a comma in a formula is never decimal"
                                               : "");
  }

  [[noreturn]] void refuse_plus_minus() const {
    const std::string_view sign = rest_.substr(0, plus_minus_length(rest_));
    fail(sign, fmt::format("'{}' gives an uncertainty, and isn't arithmetic", sign),
         "put a quantity in its own parentheses, as in 1/(2±0.1), or name it, as in x=2±0.1; "
         "to subtract, write a-b");
  }

  [[noreturn]] void refuse_function(std::string_view name) const {
    if (name == "cov")
      fail(name, "there is no function 'cov'", "give a correlation, as in corr(x,y)=0.5");
    std::vector<std::string> names;
    for (auto i = static_cast<std::size_t>(first_function); i < functions_end; ++i) {
      names.emplace_back(operations[i].name);
    }
    const std::string near = nearest(
        name.starts_with("arc") ? "a" + std::string(name.substr(3)) : std::string(name), names);
    fail(name, fmt::format("there is no function '{}'", name),
         near.empty() ? fmt::format("to multiply, write {}*(…); a distribution or prob(…) needs "
                                    "its own statement; man errprop lists the functions",
                                    name)
                      : fmt::format("did you mean {}?", near));
  }

  [[noreturn]] void refuse_juxtaposition(std::string_view next) const {
    const bool call = tokens_.back().kind == Kind::name && find_function(last_) != Op::constant;
    const std::string_view after = trim(rest_.substr(next.size()));
    std::string hint = call ? fmt::format("write {}({})", last_, next)
                            : fmt::format("to multiply, write {}*{}", last_, next);
    if (next == "and" || next == "or") hint = "write && for and, and || for or";
    if (next == "in" && !after.empty()) hint = "for a unit, write 'to', as in v=d/t to km/h";
    if (after.starts_with('='))
      hint = "give each statement as its own argument, or put ; between them";
    if (tokens_.back().kind == Kind::number && is_digit(next[0]))
      hint = "write a number without spaces";
    if (tokens_.back().kind == Kind::number && !is_digit(last_[0]) && next == "(")
      hint = "write the power last, as in sin(x)^2";
    fail(spanning(last_, next),
         fmt::format("an operator is missing between '{}' and '{}'", last_, next), hint);
  }

  [[noreturn]] void refuse_character() const {
    const std::string_view character = rest_.substr(0, character_length(rest_));
    const char* hint = character == "="   ? "to compare, write ==; a definition is name=formula"
                       : character == "@" ? "give the column a name first, as in x=@1±@2"
                       : character == "√" ? "write sqrt(…)"
                       : character == "°" ? "give the angle a name, as in t=30°"
                       : contains("[]{}", character) ? "group with ( and )"
                       : contains("&|", character)   ? "write && for and, || for or, abs(x) for |x|"
                                                     : "";
    fail(character, fmt::format("'{}' can't stand in a formula", character), hint);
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
  return Op::constant;
}

std::size_t plus_minus_length(std::string_view text) {
  for (const std::string_view sign : {"±", "+-", "+/-"}) {
    if (text.starts_with(sign)) return sign.size();
  }
  return 0;
}

}  // namespace errprop
