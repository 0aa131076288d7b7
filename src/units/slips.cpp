#include "units/slips.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/fix.hpp"
#include "base/text.hpp"
#include "units/table.hpp"

namespace errprop {
namespace {

/// Those that get written with no sign between them, as in J/kgK. Others, such as d and t, would
/// make a unit of many a name.
constexpr std::array run_together{"kg", "g",  "mol", "K", "cm", "mm", "m", "s",  "N",   "kN", "mN",
                                  "J",  "kJ", "V",   "A", "mA", "W",  "L", "Pa", "mPa", "Ω",  "eV"};

constexpr std::pair<std::string_view, std::string_view> other_names[] = {
    {"gm", "g"},        {"gram", "g"},   {"grams", "g"},      {"qm", "m^2"},
    {"ccm", "cm^3"},    {"a", "yr"},     {"Std", "h"},        {"mole", "mol"},
    {"moles", "mol"},   {"meter", "m"},  {"metre", "m"},      {"seconds", "s"},
    {"minutes", "min"}, {"liter", "L"},  {"litre", "L"},      {"volts", "V"},
    {"amp", "A"},       {"amps", "A"},   {"cps", "counts/s"}, {"cpm", "counts/min"},
    {"lines", "1"},     {"Striche", "1"}};

/// The spelling of a symbol that can hardly mean anything else; empty where there is none.
std::string sure_spelling(std::string_view symbol, bool is_divisor) {
  for (const auto& [name, spelling] : other_names) {
    if (symbol == name && !(is_divisor && symbol.size() == 1)) return std::string(spelling);
  }
  const std::string_view singular = symbol.substr(0, symbol.size() - 1);
  if (symbol.size() > 2 && symbol.ends_with('s') && symbol[0] >= 'a' && !singular.ends_with("Pa") &&
      !singular.ends_with('A') && find_unit(singular))
    return std::string(singular);
  for (const std::string_view first : run_together) {
    const std::string_view second = symbol.substr(std::min(first.size(), symbol.size()));
    if (symbol.starts_with(first) && second != first && symbol != "Kg" && symbol != "KJ" &&
        std::ranges::contains(run_together, second))
      return fmt::format(fmt::runtime(is_divisor ? "({}*{})" : "{}*{}"), first, second);
  }
  return {};
}

std::vector<Fix> symbol_fixes(Spot unit, std::string_view part) {
  const Spot symbol{unit.text, part};
  const std::string_view before = text_before(symbol);
  if (part == "pH") {
    const bool is_joined = before.ends_with('/') || before.ends_with('*');
    const Spot whole{unit.text, spanning(before.substr(before.size() - (is_joined ? 1 : 0)), part)};
    return {replacing(whole, "", "for a plain number"),
            replacing(symbol, "picohenry", "for an inductance")};
  }
  if (part == "k" && trim(unit.part) == "k")
    return {replacing(symbol, "kΩ", "for a resistance"),
            replacing(symbol, "K", "for a temperature")};
  if (const std::string sure = sure_spelling(part, before.ends_with('/')); !sure.empty())
    return {replacing(symbol, sure == "1" && is_digit(before.back()) ? " 1" : sure)};
  const std::string near = part.starts_with('K') && find_unit("k" + std::string(part.substr(1)))
                               ? "k" + std::string(part.substr(1))
                               : nearest(part, common_symbols());
  if (near.empty()) return {};
  return {guessing(symbol, near)};
}

}  // namespace

std::vector<Fix> unit_fixes(Spot unit, std::string_view part, Slip slip) {
  const std::string_view text = trim(unit.part);
  if (slip == Slip::unknown_symbol) return symbol_fixes(unit, part);
  if (slip == Slip::degree_apart) {
    const std::string joined =
        replaced(replaced(replaced(text, "° ", "°"), "deg ", "deg"), "degrees ", "deg");
    return {
        replacing(unit, replaced(replaced(joined, "°K", "K"), "degK", "K"), "for a temperature")};
  }
  const std::size_t slash = text.find('/');
  if (slip != Slip::product_after_slash || text.contains("(")) return {};
  const std::string_view below = trim(text.substr(slash + 1));
  const std::size_t first = unit_length(below);
  std::vector<Fix> fixes{
      replacing(unit,
                fmt::format("{}/({})", text.substr(0, slash),
                            replaced(replaced(replaced(below, " * ", "*"), " ", "*"), "/", "*")),
                "to divide by all")};
  if (first != 0 && !below.contains("/"))
    fixes.push_back(replacing(
        unit,
        fmt::format("{1} {0}/{2}", text.substr(0, slash),
                    trim(below.substr(first + (below.substr(first).starts_with('*')   ? 1
                                               : below.substr(first).starts_with("·") ? 2
                                                                                      : 0))),
                    below.substr(0, first)),
        "to divide by the first"));
  return fixes;
}

}  // namespace errprop
