#include "base/tex.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/text.hpp"

namespace errprop {
namespace {

using Spelling = std::pair<std::string_view, std::string_view>;

/// Those that are set in math mode.
constexpr Spelling symbols[] = {{"α", "\\alpha"},    {"β", "\\beta"},    {"γ", "\\gamma"},
                                {"δ", "\\delta"},    {"ε", "\\epsilon"}, {"ζ", "\\zeta"},
                                {"η", "\\eta"},      {"θ", "\\theta"},   {"ι", "\\iota"},
                                {"κ", "\\kappa"},    {"λ", "\\lambda"},  {"μ", "\\mu"},
                                {"ν", "\\nu"},       {"ξ", "\\xi"},      {"π", "\\pi"},
                                {"ρ", "\\rho"},      {"σ", "\\sigma"},   {"τ", "\\tau"},
                                {"υ", "\\upsilon"},  {"φ", "\\varphi"},  {"ϕ", "\\phi"},
                                {"χ", "\\chi"},      {"ψ", "\\psi"},     {"ω", "\\omega"},
                                {"Γ", "\\Gamma"},    {"Δ", "\\Delta"},   {"Θ", "\\Theta"},
                                {"Λ", "\\Lambda"},   {"Ξ", "\\Xi"},      {"Π", "\\Pi"},
                                {"Σ", "\\Sigma"},    {"Φ", "\\Phi"},     {"Ψ", "\\Psi"},
                                {"Ω", "\\Omega"},    {"±", "\\pm"},      {"−", "-"},
                                {"-", "-"},          {"×", "\\times"},   {"·", "\\cdot"},
                                {"÷", "\\div"},      {"²", "{}^2"},      {"³", "{}^3"},
                                {"°", "{}^\\circ"},  {"∞", "\\infty"},   {"…", "\\ldots"},
                                {"≤", "\\le"},       {"≥", "\\ge"},      {"<", "<"},
                                {">", ">"},          {"|", "|"},         {"\\", "\\backslash"},
                                {"~", "\\sim"},      {"*", "*"},         {"[", "["},
                                {"]", "]"},          {"√", "\\surd"},    {"∂", "\\partial"},
                                {"ϑ", "\\vartheta"}, {"ℓ", "\\ell"},     {"ħ", "\\hbar"},
                                {"ℏ", "\\hbar"},     {"′", "{}'"},       {"″", "{}''"},
                                {"≈", "\\approx"},   {"≠", "\\ne"},      {"→", "\\to"},
                                {"☉", "\\odot"}};

constexpr Spelling text_commands[] = {{"^", "\\textasciicircum{}"},
                                      {"—", "---"},
                                      {"–", "--"},
                                      {"Å", "\\AA{}"},
                                      {"å", "\\aa{}"},
                                      {"‰", "\\textperthousand{}"},
                                      {"ß", "\\ss{}"},
                                      {"ø", "\\o{}"},
                                      {"Ø", "\\O{}"},
                                      {"æ", "\\ae{}"},
                                      {"Æ", "\\AE{}"},
                                      {"œ", "\\oe{}"},
                                      {"ł", "\\l{}"},
                                      {"Ł", "\\L{}"},
                                      {"\"", "\'\'"},
                                      {"“", "``"},
                                      {"”", "''"},
                                      {"„", ",,"},
                                      {"‘", "`"},
                                      {"’", "'"},
                                      {"⁄", "/"},
                                      {"§", "\\S{}"},
                                      {"€", "\\texteuro{}"}};

/// Combining marks.
constexpr Spelling accents[] = {{"\u0300", "`"}, {"\u0301", "'"}, {"\u0302", "^"}, {"\u0303", "~"},
                                {"\u0304", "="}, {"\u0306", "u"}, {"\u0307", "."}, {"\u0308", "\""},
                                {"\u030A", "r"}, {"\u030B", "H"}, {"\u030C", "v"}, {"\u0327", "c"}};

constexpr std::string_view lowered_digits = "₀₁₂₃₄₅₆₇₈₉";
constexpr std::size_t lowered_bytes = 3;

std::string_view spelling_in(std::span<const Spelling> table, std::string_view text) {
  const auto found = std::ranges::find(table, text, &Spelling::first);
  return found == table.end() ? std::string_view{} : found->second;
}

/// One that no table has: a raised or lowered digit, or a letter with an accent.
std::string composed(std::string_view character) {
  std::string_view rest = character;
  if (const std::string raised = take_superscript(rest); !raised.empty())
    return fmt::format("\\textsuperscript{{{}}}", raised);
  if (const std::size_t at = lowered_digits.find(character); at != std::string_view::npos)
    return fmt::format("\\textsubscript{{{}}}", at / lowered_bytes);
  const std::string parts = decomposed(character);
  if (const auto accent = spelling_in(accents, std::string_view(parts).substr(1)); !accent.empty())
    return fmt::format("\\{}{{{}}}", accent, parts[0]);
  return tex_text(parts == character ? to_ascii(character) : parts);
}

/// The Greek letter that a word spells; else the word.
std::string_view lettered(std::string_view word) {
  if (word == "phi") return "φ";
  for (const auto& [letter, command] : symbols) {
    if (command.starts_with('\\') && command.substr(1) == word && is_name(letter)) return letter;
  }
  return word;
}

struct Subscripted {
  std::string_view stem;
  std::string subscript;
};

/// R_max, R1 and R₁.
Subscripted parts_of(std::string_view name) {
  if (const std::size_t bar = name.find('_', 1); bar < name.size() - 1)
    return {lettered(name.substr(0, bar)), std::string(lettered(name.substr(bar + 1)))};
  std::string digits;
  while (is_digit(name.back()) ||
         (name.size() > lowered_bytes &&
          lowered_digits.contains(name.substr(name.size() - lowered_bytes)))) {
    const std::size_t length = is_digit(name.back()) ? 1 : lowered_bytes;
    digits.insert(0, to_ascii(name.substr(name.size() - length)));
    name.remove_suffix(length);
  }
  return {lettered(name), digits};
}

std::string tex_letters(std::string_view word) {
  if (const std::string_view greek = spelling_in(symbols, word); !greek.empty())
    return std::string(greek);
  if (word.ends_with('\'') && word.size() > 1)
    return fmt::format("{{{}'}}", tex_letters(word.substr(0, word.size() - 1)));
  if ((word.size() == 1 && word != "_") || std::ranges::all_of(word, is_digit))
    return std::string(word);
  const std::string_view head = word.substr(0, character_length(word));
  if (const std::string_view greek = spelling_in(symbols, head); !greek.empty())  // ΔT
    return fmt::format("{} {}", greek, tex_letters(word.substr(head.size())));
  return fmt::format("\\textrm{{{}}}", tex_text(word));
}

}  // namespace

std::string tex_text(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::string_view character = text.substr(0, character_length(text));
    text.remove_prefix(character.size());
    const bool is_hyphen = character == "-" && !result.empty() && name_length(text) != 0;
    if (const auto symbol = spelling_in(symbols, character); !symbol.empty() && !is_hyphen) {
      result += fmt::format("\\ensuremath{{{}}}", symbol);
    } else if (character == "\"" && (result.empty() || result.back() == ' ') &&
               name_length(text) != 0) {
      result += "``";
    } else if (const auto command = spelling_in(text_commands, character); !command.empty()) {
      result += command;
    } else if (character.size() > 1) {
      result += composed(character);
    } else {
      (result += "#$%&_{}"sv.contains(character) ? "\\" : "") += character;
    }
  }
  return result;
}

std::string tex_name(std::string_view name) {
  if (!is_name(name)) return fmt::format("\\texttt{{{}}}", tex_text(name));
  if (name.starts_with(constant_prefix))  // upright, so that it is no input of that name
    return fmt::format("\\mathrm{{{}}}", tex_name(name.substr(constant_prefix.size())));
  const auto [stem, subscript] = parts_of(name);
  if (subscript.empty()) return tex_letters(stem);
  return fmt::format("{}_{{{}}}", tex_letters(stem), tex_letters(subscript));
}

std::string typeset_name(std::string_view name) {
  if (!is_name(name)) return std::string(name);
  const auto [stem, subscript] = parts_of(name);
  std::string text(stem);
  if (!std::ranges::all_of(subscript, is_digit)) return text + "_" + subscript;
  for (const char digit : subscript)
    text += lowered_digits.substr((digit - '0') * lowered_bytes, lowered_bytes);
  return text;
}

}  // namespace errprop
