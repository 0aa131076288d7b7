#include "language/points.hpp"

#include <ranges>

#include "language/quantity.hpp"
#include "model/input.hpp"

namespace errprop {

bool take_points(Cursor& cursor, Quantity& quantity) {
  Cursor ahead = cursor;
  if (!ahead.take("[")) return false;
  const std::string_view list = ahead.take_until("]");
  if (!ahead.take("]") || !(list.contains("±") || list.contains("+-") || list.contains("+/-")))
    return false;
  for (const auto part : std::views::split(list, list.contains(';') ? ';' : ',')) {
    const std::string_view item = trim(std::string_view(part));
    const std::optional<WrittenQuantity> point = parse_quantity({cursor.text, item});
    if (!point || point->uncertainties.size() != 1 || point->has_columns() ||
        !point->unit.text.empty() || !point->terms.empty() || point->uncertainties[0].is_of_fit)
      cursor.fail(item, "each point of this list must be a value with one uncertainty",
                  "write it as in [2.1±0.1, 3.9±0.2]cm, or with semicolons between decimal commas");
    const auto [below, above] = sides_of(point->uncertainties[0], point->value.value, {});
    quantity.readings.push_back(point->value.real());
    quantity.point_errors.push_back((below + above) / 2);
  }
  cursor = ahead;
  return true;
}

}  // namespace errprop
