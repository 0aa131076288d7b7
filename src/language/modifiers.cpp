#include "language/modifiers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/fix.hpp"
#include "formula/graph.hpp"
#include "formula/slips.hpp"
#include "formula/tokens.hpp"
#include "language/numeral.hpp"

namespace errprop {
namespace {

/// Up to the next modifier or uncertainty.
std::string_view take_part(Cursor& cursor) {
  cursor.skip_spaces();
  Cursor ahead = cursor;
  std::string_view part = ahead.take_until(",+");
  part = part.substr(0, std::min(part.find("±"), part.find("^{+")));
  if (part.ends_with('e') && ahead.rest.starts_with('+'))
    part = spanning(part, (ahead.take(1), take_part(ahead)));
  if (const std::size_t open = part.rfind('(');
      open != std::string_view::npos && open > 0 && !label_in(part.substr(open)).empty() &&
      !"/*^("sv.contains(trim(part.substr(0, open)).back()) &&
      !part.substr(0, open).ends_with("sqrt") && !part.substr(0, open).ends_with("√") &&
      part.substr(open) != "(pi)")
    part = part.substr(0, open);
  return trim(cursor.take(part.size()));
}

[[noreturn]] void refuse_modifier(const Cursor& cursor, std::string_view name) {
  std::vector<std::string> known{"k=", "p=", "dof=", "min=", "max=", "prior=log"};
  for (const Shape& shape : shapes()) known.emplace_back(shape.name);
  const std::string near = name == "uniform" || name == "rechteck" || name == "Rechteck" ? "rect"
                           : name == "df" || name == "nu" ? "dof"
                                                          : nearest(name, known);
  const Spot spot{cursor.text, name.empty() ? cursor.rest : name};
  throw refusal(spot,
                name.empty() ? "a modifier must follow this comma"
                             : fmt::format("there is no modifier '{}'", name),
                near.empty() || name.empty()
                    ? std::vector<Fix>{}
                    : std::vector{replacing(spot, near.substr(0, near.find('=')))},
                "the modifiers are " + listed(known));
}

/// 95 and 0.95 are alike. Below a half, the two could be taken for each other.
double probability_of(const Number& number, Spot spot) {
  const double p = number.value > 1 ? number.value / 100 : number.value;
  if (number.is_column() || !(p >= 0.5 && p < 1))
    throw Error(spot, "p is a probability from 50% to below 100%", "as in p=95 or p=0.95");
  return p;
}

}  // namespace

std::string_view label_in(std::string_view text) {
  if (!text.starts_with('(')) return {};
  const std::string_view name = text.substr(1, name_length(text.substr(1)));
  const std::string_view after = text.substr(1 + name.size());
  return after.starts_with(')') || after.starts_with(".)") ? name : "";
}

bool starts_unit(std::string_view text, bool or_reciprocal) {
  if (or_reciprocal && (text.starts_with('/') || text.starts_with("1/"))) {
    text.remove_prefix(text.find('/') + 1);
    if (text.starts_with('(')) text.remove_prefix(1);
  }
  if (text.empty() || text[0] == '_' || text.starts_with("±")) return false;
  return name_length(text) != 0 || text[0] == '%' ||
         (text.starts_with("√") && unit_length(text.substr(character_length(text))) != 0) ||
         (static_cast<unsigned char>(text[0]) >= 0x80 &&
          try_unit(text.substr(0, character_length(text))));
}

Unit take_unit(Cursor& cursor) { return parse_unit({cursor.text, take_part(cursor)}); }

void take_modifier(Cursor& cursor, Quantity& quantity) {
  const Cursor start = cursor;
  const std::string_view name = cursor.take(name_length(cursor.rest));
  const auto last = [&]() -> Uncertainty& {
    if (quantity.uncertainties.empty() || quantity.uncertainties.back().minus) {
      cursor.fail(name, fmt::format("'{}' must follow a symmetric uncertainty", name),
                  "as in x=10±0.2,k=2 or x=0±5,rect");
    }
    return quantity.uncertainties.back();
  };
  const auto set = [&](std::optional<Number>& number) {
    if (number) cursor.fail(name, fmt::format("'{}' is given twice", name));
    if (!cursor.take("=")) cursor.fail(name, fmt::format("'{0}' needs a value, as in {0}=2", name));
    Cursor ahead = cursor;
    const auto numeral = take_numeral(ahead, Comma::is_decimal);
    if (numeral && name == "p") ahead.take(ahead.rest.starts_with('%') ? 1 : 0);
    if (numeral &&
        (name == "p" || ahead.rest.starts_with(' '))) {  // the quantity's unit may follow
      number = numeral->number(cursor = ahead);
    } else {
      number = constant_number({cursor.text, take_part(cursor)});
    }
  };

  const auto shape = std::ranges::find_if(
      shapes(), [&](const Shape& s) { return name == s.name || name == s.full_name; });
  if (name == "k") {
    set(last().k);
  } else if (name == "p") {
    std::optional<Number> share;
    set(share);
    last().coverage = probability_of(share.value(), {cursor.text, cursor.since(start)});
  } else if (name == "dof") {
    set(last().dof);
  } else if (name == "min") {
    set(quantity.min);
  } else if (name == "max") {
    set(quantity.max);
  } else if (name == "prior") {
    quantity.log_prior = cursor.take("=") && cursor.take("log");
    if (!quantity.log_prior && !cursor.take("flat")) {
      cursor.fail(start.rest, "the prior must be log or flat",
                  "any other can be written into logpdf(…)");
    }
  } else if (shape != shapes().end()) {
    if (last().shape != nullptr) cursor.fail(name, "an uncertainty can have only one shape");
    last().shape = &*shape;
  } else {
    refuse_modifier(cursor, name);
  }
  if (quantity.uncertainties.empty()) return;
  const Uncertainty& modified = quantity.uncertainties.back();
  if (modified.k && modified.coverage)
    cursor.fail(name, "k= and p= each give the coverage factor", "leave one out");
  if ((modified.k || modified.coverage) && modified.shape != nullptr) {
    cursor.fail(name, "a shape is given by its half-width, which has no coverage factor",
                modified.k ? "leave out k=" : "leave out p=");
  }
}

Number constant_number(Spot number) {
  Cursor cursor{number.text, number.part};
  if (const auto numeral = take_numeral(cursor, Comma::separates); numeral && cursor.at_end()) {
    return numeral->number(cursor);
  }
  if (number.part == "inf" || number.part == "-inf")
    return {number.part[0] == '-' ? -infinity : infinity};
  if (number.part.empty() ||
      (cursor.rest.data() != number.part.data() && starts_unit(trim(cursor.rest)))) {
    throw Error(number, "a plain number must stand here", "it is taken in the quantity's own unit");
  }
  std::vector<Bounded> stack;
  for (const Term& term : parse_expression(number)) {
    if ((term.op == Op::input && term.text != "pi" && term.text != "π") ||
        term.reduction != Reduction::none || term.construct != Construct::none) {
      if (term.construct == Construct::call) refuse_function({number.text, term.name()});
      throw Error({number.text, term.text},
                  fmt::format("a number must stand here, not '{}'", term.text));
    }
    std::array<Bounded, 3> operands{};
    for (std::size_t i = is_leaf(term.op) ? 0 : about(term.op).operands; i-- > 0;
         stack.pop_back()) {
      operands[i] = stack.back();
    }
    stack.push_back(term.op == Op::input      ? Bounded{Real::of(quad_pi)}
                    : term.op == Op::constant ? Bounded{term.value}
                                              : fold(term.op, operands));
  }
  if (!std::isfinite(stack.back().real.value)) throw Error(number, "this has no finite value");
  return Number::of(stack.back().real);
}

}  // namespace errprop
