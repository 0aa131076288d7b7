#include "language/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/number.hpp"
#include "errprop/limits.hpp"
#include "formula/tokens.hpp"
#include "language/modifiers.hpp"
#include "language/numeral.hpp"
#include "language/statement.hpp"

namespace errprop {
namespace {

constexpr std::size_t npos = std::string_view::npos;

struct Word {
  std::string_view text;
  bool stands_apart = false;  ///< was quoted, or follows a semicolon
  bool follows_semicolon = false;
};

std::vector<Word> split(std::string_view line) {
  std::vector<Word> words;
  bool apart = false;
  bool semicolon = false;
  for (std::string_view rest = trim(line); !rest.empty() && rest[0] != '#'; rest = trim(rest)) {
    if (rest[0] == ';') {
      apart = semicolon = true;
      rest.remove_prefix(1);
      continue;
    }
    const bool quoted = rest[0] == '"' || rest[0] == '\'';
    std::size_t end = quoted ? rest.find(rest[0], 1) : 0;
    if (end == npos) throw Error({line, rest}, "this quote is never closed");
    for (int depth = 0; !quoted && end < rest.size(); ++end) {
      const char c = rest[end];
      if (c == '#' || (depth <= 0 && (c == ' ' || c == ';'))) break;
      if (c == '"' && (end == 0 || !is_digit(rest[end - 1])))
        end = std::min(rest.find('"', end + 1), rest.size() - 1);
      depth += static_cast<int>(c == '(' || c == '[' || c == '{') -
               static_cast<int>(c == ')' || c == ']' || c == '}');
    }
    const std::string_view text = trim(quoted ? rest.substr(1, end - 1) : rest.substr(0, end));
    if (!text.empty()) words.push_back({text, apart || quoted, semicolon && !quoted});
    rest.remove_prefix(quoted ? end + 1 : end);
    apart = quoted;
    semicolon = false;
  }
  return words;
}

bool ends_open(std::string_view text) {
  return "=~+-*/^,<>?:&|"sv.contains(text.substr(text.size() - 1)) || text.ends_with(" to") ||
         (static_cast<unsigned char>(text.back()) >= 0x80 &&
          std::ranges::any_of(std::array{"±", "×", "·", "⋅", "÷", "≤", "≥"},
                              [&](const char* sign) { return text.ends_with(sign); }));
}

/// Whether no statement can start like this.
bool starts_open(std::string_view word) {
  return "=~+*/^,<>?:&|!%"sv.contains(word.substr(0, 1)) || word == "-" ||
         (word[0] == '_' && word.starts_with("_{")) ||
         (static_cast<unsigned char>(word[0]) >= 0x80 && name_length(word) == 0);
}

bool starts_keyword(std::string_view word) {
  return word.starts_with("corr(") || word.starts_with("given(") || word.starts_with("prob(") ||
         word.starts_with("compare(");
}

/// What follows the `=` of a definition that reads as a quantity so far; else nullopt.
std::optional<WrittenQuantity> quantity_in(std::string_view text) {
  const std::string_view name = defined_name(text);
  if (name.empty()) return std::nullopt;
  try {
    return parse_quantity({text, trim(text.substr(name.size())).substr(1)});
  } catch (const Error&) {
    return std::nullopt;  // reported when the statement is parsed
  }
}

std::size_t start_of_comment(std::string_view line) {
  const std::size_t mark = line.find('#');
  const std::string_view before = line.substr(0, mark);
  const bool is_quoted = count_of(before, '"') % 2 == 1;
  return is_quoted ? line.find('#', line.rfind('"')) : mark;
}

class Joiner {
 public:
  /// `spaces_separate` holds on a command line, where only a shell's quotes keep a formula whole.
  Joiner(std::vector<Word> words, bool spaces_separate, IsDefined is_defined)
      : words_(std::move(words)),
        spaces_separate_(spaces_separate),
        outside_(std::move(is_defined)) {}

  std::vector<std::string> run() {
    for (std::size_t i = 0; i < words_.size(); ++i) {
      const std::string_view word = words_[i].text;
      if (word == "--corr" || word.starts_with("--corr=")) {
        const std::string_view rest = word != "--corr"      ? word.substr(7)
                                      : ++i < words_.size() ? words_[i].text
                                                            : "";
        const std::size_t equals = std::min(rest.find('='), rest.size());
        statements_.push_back(
            fmt::format("corr({}){}", rest.substr(0, equals), rest.substr(equals)));
      } else if (word.starts_with("--") && name_length(word.substr(2)) > 1) {
        throw Error({word, word}, "of the options, only --corr can stand on a batch line",
                    "give the others on the command line");
      } else if (is_next_reading(i)) {
        (statements_.back() += ';') += word;
      } else if (!statements_.empty() && !words_[i].stands_apart && continues(i)) {
        (statements_.back() += ' ') += word;
      } else {
        refuse_if_stray_number(word);
        statements_.emplace_back(word);
      }
    }
    return std::move(statements_);
  }

 private:
  /// The name that the statement starting at word `i` defines, its `=` perhaps in the next word.
  [[nodiscard]] std::string_view name_at(std::size_t i) const {
    const std::string_view word = words_[i].text;
    const std::string_view next = i + 1 < words_.size() ? words_[i + 1].text : "";
    const bool split = (next.starts_with('=') && !next.starts_with("==")) || next.starts_with('~');
    return split && is_name(word) ? word : defined_name(word);
  }

  [[nodiscard]] bool defined_here(std::string_view name) const {
    for (std::size_t i = defined_.empty() ? 0 : words_.size(); i < words_.size(); ++i)
      defined_.insert(name_at(i));
    return defined_.contains(name);
  }

  [[nodiscard]] bool continues(std::size_t i) const {
    const std::string& last = statements_.back();
    const std::string_view word = words_[i].text;
    if (!name_at(i).empty()) return last.ends_with(',');  // a modifier, as in `1±9, min=0`
    if (starts_keyword(word)) return last.ends_with('=');
    if (ends_open(last) || starts_open(word)) return true;
    if (word == "to" && i + 1 < words_.size()) return true;
    if (last.size() > limits::line_bytes / 64) return !spaces_separate_;
    const std::optional<WrittenQuantity> quantity = quantity_in(last);
    const bool is_signed_number = word[0] == '-' && number_length(word.substr(1)) != 0;
    if (is_signed_number && quantity_in(last + std::string(word))) return true;  // `10 +1 -2`
    if (!quantity) return !spaces_separate_ && (!starts_keyword(last) || word[0] == '=');
    if (is_signed_number && !spaces_separate_ && quantity->is_bare())
      return !has_formula(i);  // `c = 2 -3*x`
    if (starts_unit(word, true)) return is_unit(i);
    if (const std::string_view label = label_in(word); !label.empty() && !is_defined(label))
      return !quantity->uncertainties.empty();
    return (is_digit(word[0]) || word[0] == '(') && !word.contains("*") && !spaces_separate_ &&
           quantity_in(last + " " + std::string(word));
  }

  /// In `t=20,1;20,3` a semicolon parts two readings.
  [[nodiscard]] bool is_next_reading(std::size_t i) const {
    if (statements_.empty() || !words_[i].follows_semicolon) return false;
    const std::string& last = statements_.back();
    const std::size_t start = last.find_last_of("=;") + 1;
    Cursor before{last, trim(std::string_view(last).substr(start))};
    Cursor next{words_[i].text, words_[i].text};
    if (defined_name(last).empty() || !take_numeral(before, Comma::is_decimal) ||
        !before.at_end() || !take_numeral(next, Comma::is_decimal))
      return false;
    return next.at_end() || next.rest[0] == ',' || plus_minus_length(trim(next.rest)) != 0 ||
           starts_unit(trim(next.rest));
  }

  /// `x=980 990` and `x=12 500±300` are no two statements.
  void refuse_if_stray_number(std::string_view word) const {
    if (statements_.empty() || !is_digit(word[0]) || !quantity_in(statements_.back()) ||
        !quantity_in(fmt::format("x={}", word)) ||
        word.find_first_not_of("0123456789.,()+-/±") != std::string_view::npos ||
        (!read_number(word) && word.contains("/") && !word.contains("+/-"))) {
      return;
    }
    const std::string both = fmt::format("{} {}", statements_.back(), word);
    throw Error({both, std::string_view(both).substr(statements_.back().size() + 1)},
                "this number stands alone after an input",
                "write readings as x=[9.8,10.1], and one number without spaces");
  }

  /// Whether word `i`, which follows a quantity, is its unit rather than a formula.
  [[nodiscard]] bool is_unit(std::size_t i) const {
    const std::string_view word = words_[i].text;
    const std::optional<Unit> unit =
        try_unit(word.substr(0, std::min({word.find(','), word.find("±"), word.find('+')})));
    if (!unit) return is_name(word) && !is_defined(word) && has_formula(i);  // a misspelt unit
    const auto all_parts = [&](auto test) {
      return std::ranges::all_of(unit->parts,
                                 [&](const Unit::Part& part) { return test(part.symbol); });
    };
    if (!all_parts([&](std::string_view name) { return is_defined(name); })) {
      return !spaces_separate_ || has_formula(i);  // else it may be a table's column
    }
    if (spaces_separate_) return false;
    if (all_parts([&](std::string_view name) { return !defined_here(name); })) return true;
    const std::string& last = statements_.back();
    const bool lone_input =
        statements_.size() == 1 && defined_name(last) == word && i + 1 == words_.size();
    if (is_name(word) && (lone_input || has_formula(i))) return true;
    const std::string both = fmt::format("{} {}", last, word);
    throw Error({both, std::string_view(both).substr(last.size() + 1)},
                fmt::format("'{}' could be a unit, or a formula", word),
                fmt::format("write \"{}\" in quotes for a unit, or {}; {} for a formula", both,
                            last, word));
  }

  [[nodiscard]] bool is_defined(std::string_view name) const {
    return name == "pi" || defined_here(name) || (outside_ && outside_(name));
  }

  /// Whether a formula comes before word `i`, or a named one after it.
  [[nodiscard]] bool has_formula(std::size_t i) const {
    const auto is_formula = [](std::string_view text) {
      return !quantity_in(text) && !text.starts_with("corr(");
    };
    return std::ranges::any_of(statements_, is_formula) ||
           std::any_of(words_.begin() + static_cast<std::ptrdiff_t>(i) + 1, words_.end(),
                       [&](const Word& word) {
                         return (spaces_separate_ || !defined_name(word.text).empty()) &&
                                is_formula(word.text);
                       });
  }

  std::vector<Word> words_;
  bool spaces_separate_;
  IsDefined outside_;
  std::vector<std::string> statements_;
  mutable std::set<std::string_view> defined_;  ///< filled when first needed
};

}  // namespace

std::vector<std::string> statements_of_arguments(const std::vector<std::string>& arguments) {
  std::vector<std::string> typed;
  typed.reserve(arguments.size());
  std::vector<Word> words;
  for (const std::string& argument : arguments) {
    std::string_view rest = typed.emplace_back(as_typed(argument));
    for (bool first = true; !rest.empty(); first = false) {
      Cursor cursor{rest, rest};
      cursor.take_until(";");
      const std::size_t length =
          cursor.rest.starts_with(';') ? rest.size() - cursor.rest.size() : rest.size();
      std::string_view text = trim(rest.substr(0, length));
      if (text.size() > 2 && text.front() == text.back() && "\"'"sv.contains(text.substr(0, 1))) {
        text = trim(text.substr(1, text.size() - 2));  // curly quotes, which a shell leaves in
      }
      if (!text.empty()) words.push_back({text, !first, !first});
      rest.remove_prefix(std::min(length + 1, rest.size()));
    }
  }
  return Joiner(std::move(words), true, {}).run();
}

std::string_view comment_of(std::string_view line) {
  const std::size_t text = line.find_first_not_of('#', start_of_comment(line));
  return text == npos ? "" : trim(line.substr(text));
}

std::vector<std::string> statements_of_line(std::string_view line, const IsDefined& is_defined) {
  if (line.size() > limits::line_bytes) {
    throw Error(fmt::format("the line is too long: the limit is {} bytes", limits::line_bytes));
  }
  const std::string typed =
      as_typed(line.substr(0, start_of_comment(line)));  // which may be in any encoding
  return Joiner(split(typed), false, is_defined).run();
}

}  // namespace errprop
