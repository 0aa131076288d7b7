#include "columns/header_units.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace errprop {
namespace {

constexpr std::string_view no_units =
    "to take the columns as the plain numbers in them, give --no-units";

void take_units(Statement& statement, const Source& table) {
  WrittenQuantity& quantity = statement.quantity;
  const auto unit_of = [&](const Number& number) {
    if (!number.is_column()) return std::optional<Unit>();
    // To name a column by all of L/cm is to mean its plain number, as for the ratio S/N.
    const Heading& heading = table.column_in(number.slot);
    const bool is_plain =
        heading.unit.empty() || (heading.has_slash_unit && number.column->name == heading.title);
    return is_plain ? std::nullopt : try_unit(heading.unit);
  };
  std::vector<Number> in_own_unit = quantity.arguments;
  in_own_unit.append_range(quantity.reading_columns);
  for (const auto& number : {std::optional(quantity.value), quantity.min, quantity.max})
    in_own_unit.push_back(number.value_or(Number{}));
  const bool had_unit = !quantity.unit.text.empty();
  for (const Number& number : in_own_unit) {
    const auto unit = unit_of(number);
    if (!unit) continue;
    if (had_unit && quantity.unit.dimension == unit->dimension && quantity.value.is_column() &&
        quantity.has_borrowed_unit) {
      for (Uncertainty& u : quantity.uncertainties)
        u.factor *= u.relative || !u.has_unit ? 1 : quantity.unit.factor / unit->factor;
    } else if (!quantity.unit.text.empty() && (quantity.unit.factor != unit->factor ||
                                               quantity.unit.dimension != unit->dimension ||
                                               quantity.unit.offset != unit->offset)) {
      throw Error(statement.spot(*statement.text),
                  fmt::format("{} is in {}, but the header gives {} in {}", statement.name,
                              quantity.unit.text, table.column_in(number.slot).name, unit->text));
    }
    quantity.unit = *unit;
  }
  for (Uncertainty& uncertainty : quantity.uncertainties) {
    const auto unit = unit_of(uncertainty.plus);
    const auto other = uncertainty.minus ? unit_of(*uncertainty.minus) : unit;
    if (unit.value_or(quantity.unit).text != other.value_or(quantity.unit).text) {
      throw Error(fmt::format("the two sides of the uncertainty of {} have different units",
                              statement.name));
    }
    if (!unit || unit->text == quantity.unit.text) continue;
    const Uncertainty before = uncertainty;
    give_unit(uncertainty, *unit, quantity);
    if (before.has_unit &&
        (before.factor != uncertainty.factor || before.relative != uncertainty.relative)) {
      throw Error(statement.spot(*statement.text),
                  fmt::format("the header gives this uncertainty in {}", unit->text));
    }
  }
}

}  // namespace

void require_unit(const Source& table, std::size_t column) {
  const Heading& heading = table.headings()[column];
  if (heading.unit.empty() || heading.unit == "1" || heading.unit == "-" || table.ignores_units())
    return;
  const std::string title = fmt::format("{} ({})", heading.name, heading.unit);
  try {
    (void)parse_unit(
        {title, std::string_view(title).substr(heading.name.size() + 2, heading.unit.size())});
  } catch (Error& error) {
    error.hint += fmt::format("{}{}", error.hint.empty() ? "" : "; or ", no_units);
    throw;
  }
}

void adopt_units(Statement& input, const Source& table) {
  Quantity& quantity = input.quantity;
  for (const Uncertainty& u : quantity.uncertainties) {
    if (!u.plus.is_column() || !quantity.value.is_column()) continue;
    const Heading& own = table.column_in(u.plus.slot);
    const std::string& unit = table.column_in(quantity.value.slot).unit;
    if (table.ignores_units() && !own.unit.empty() && own.unit != unit && own.unit != "%" &&
        !(try_unit(own.unit) && try_unit(unit)))
      throw Error(fmt::format("{} is in {}, which can't be converted to the unit of {}", own.name,
                              own.unit, input.name));
  }
  // Even between plain numbers, an uncertainty is converted to the unit of its value.
  const Unit typed = quantity.unit;
  if (table.ignores_units()) quantity.unit = {};
  take_units(input, table);
  if (table.ignores_units()) quantity.unit = typed;
}

void advise_on_units(Error& error, const Source& table) {
  const auto has_unit = [&](std::size_t column) { return !table.headings()[column].unit.empty(); };
  if (table.ignores_units() || std::ranges::none_of(table.used_columns(), has_unit)) return;
  error.hint +=
      fmt::format("{}the header gives units, and {}", error.hint.empty() ? "" : "; ", no_units);
}

}  // namespace errprop
