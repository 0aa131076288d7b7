#include "model/lowering.hpp"

#include <fmt/format.h>

#include <span>

#include <vector>
#include "base/text.hpp"

namespace errprop {
namespace {

struct Operand : Lowered {
  std::string_view text;
};

std::string described(const Dimension& dimension) {
  return dimension.is_number() ? "a pure number" : "in " + dimension.si_unit();
}

/// The checks on one operation.
class Check {
 public:
  Check(const Graph& graph, Op op, Spot spot, std::span<const Operand> operands)
      : graph_(graph), op_(op), spot_(spot), operands_(operands) {}

  [[nodiscard]] Dimension dimension() const {
    const Dimension& a = operands_.front().dimension;
    switch (about(op_).rule) {
      case DimensionRule::alike: return common(operands_);
      case DimensionRule::compare: (void)common(operands_); return {};
      case DimensionRule::number: return numbers(operands_);
      case DimensionRule::choice:
        (void)numbers(operands_.first(1));
        return common(operands_.subspan(1));
      case DimensionRule::product: return simple(a.times(operands_[1].dimension, 1));
      case DimensionRule::quotient: return simple(a.times(operands_[1].dimension, -1));
      case DimensionRule::square_root: return simple(Dimension{}.times(a, 1.0 / 2));
      case DimensionRule::cube_root: return simple(Dimension{}.times(a, 1.0 / 3));
      case DimensionRule::power: return power();
    }
    return {};
  }

  [[nodiscard]] Temperature kind(const Dimension& result) const {
    using enum Temperature;
    const Temperature a = operands_[op_ == Op::select ? 1 : 0].temperature;
    const Temperature b = operands_.back().temperature;
    const auto is_level = [](Temperature t) { return t == reading || t == absolute; };
    if (op_ == Op::kelvin) {
      if (result != temperature || a == difference)
        fail("kelvin() takes a temperature, such as T=20degC");
      return absolute;
    }
    if (op_ == Op::add && result == temperature) {
      if ((a == reading && is_level(b)) || (b == reading && is_level(a))) {
        fail("two temperature readings can't be added",
             "write a difference in deltaC or K; for a mean, write (kelvin(a)+kelvin(b))/2");
      }
      return is_level(a) || b == difference ? a : is_level(b) || a == difference ? b : unknown;
    }
    if (op_ == Op::subtract && result == temperature) {
      if (a == difference && b == reading) refuse_reading(operands_[1]);
      return b == difference ? a : is_level(b) || a == difference ? difference : unknown;
    }
    if (op_ == Op::min || op_ == Op::max || op_ == Op::select ||
        (op_ >= Op::less && op_ <= Op::not_equal)) {
      if (result != temperature) return plain;
      return a == b || b == plain         ? a
             : a == plain                 ? b
             : is_level(a) && is_level(b) ? reading
                                          : unknown;
    }
    for (const Operand& operand : operands_) {
      if (operand.temperature == reading) refuse_reading(operand);
    }
    if (result != temperature) return plain;
    // Scaling a temperature doesn't change what it stands for, if that was known.
    if (a == plain && b == plain && op_ != Op::abs) return unknown;
    if (operands_.size() == 1 || (op_ != Op::pow && operands_[1].dimension.is_number())) {
      return operands_[0].dimension == temperature ? a : unknown;
    }
    return op_ == Op::multiply && operands_[0].dimension.is_number() ? b
           : a == b && a == difference                               ? a
                                                                     : unknown;
  }

 private:
  [[noreturn]] void fail(const std::string& cause, std::string hint = {}) const {
    throw Error(spot_, cause, std::move(hint));
  }

  [[noreturn]] void refuse_reading(const Operand& operand) const {
    throw Error(
        {spot_.text, operand.text},
        fmt::format("'{}' is in degrees, which here could be a reading or a difference",
                    operand.text),
        fmt::format(
            "for a reading, write kelvin({}); for a difference, give it in deltaC, deltaF or K",
            operand.text));
  }

  /// A plain 0 is zero in any unit, except on a scale with an offset.
  [[nodiscard]] Dimension common(std::span<const Operand> operands) const {
    const Operand& a = operands.front();
    const Operand& b = operands.back();
    const auto fits = [&](const Operand& zero, const Operand& other) {
      return zero.dimension.is_number() && graph_.constant_value(zero.node) == 0.0 &&
             other.temperature != Temperature::reading;
    };
    if (a.dimension == b.dimension || fits(b, a)) return a.dimension;
    if (fits(a, b)) return b.dimension;
    fail(fmt::format("the units don't match: '{}' is {}, but '{}' is {}", a.text,
                     described(a.dimension), b.text, described(b.dimension)),
         a.dimension.is_number() || b.dimension.is_number()
             ? "a number with a unit is written as an input, as in L0=2cm"
             : "");
  }

  [[nodiscard]] Dimension numbers(std::span<const Operand> operands) const {
    for (const Operand& operand : operands) {
      if (operand.dimension.is_number()) continue;
      throw Error({spot_.text, operand.text},
                  fmt::format("{} needs a pure number, but '{}' is {}",
                              op_ == Op::pow          ? "an exponent"
                              : op_ >= first_function ? about(op_).name
                                                      : "a condition",
                              operand.text, described(operand.dimension)),
                  "divide it by a quantity in the same unit");
    }
    return {};
  }

  [[nodiscard]] Dimension power() const {
    (void)numbers(operands_.subspan(1));
    if (operands_[0].dimension.is_number()) return {};
    const auto exponent = graph_.constant_value(operands_[1].node);
    if (!exponent) {
      fail(fmt::format("'{}' is {}, so its exponent must be exact", operands_[0].text,
                       described(operands_[0].dimension)),
           "divide it by a quantity in the same unit first");
    }
    return simple(Dimension{}.times(operands_[0].dimension, *exponent));
  }

  [[nodiscard]] Dimension simple(const std::optional<Dimension>& dimension) const {
    if (!dimension)
      fail("a unit's exponent must be a simple fraction", "write 1/3 rather than 0.333");
    return *dimension;
  }

  const Graph& graph_;
  Op op_;
  Spot spot_;
  std::span<const Operand> operands_;
};

/// The SI makes 1 Hz and 1 rad/s the same, but nobody who converts one to the other means that.
void refuse_if_turns_meet_radians(const Definition& formula) {
  if (formula.statement.expression.size() != 1 || formula.operands.empty()) return;
  const Unit& from = formula.operands[0]->statement.quantity.unit;
  const Unit& to = formula.statement.to.value();
  const auto is_angular = [](const Unit& unit) {
    return contains(unit.text, "rad") || contains(unit.text, "deg") || contains(unit.text, "°");
  };
  if ((from.text.ends_with("Hz") && is_angular(to)) ||
      (to.text.ends_with("Hz") && is_angular(from))) {
    throw Error(formula.statement.spot(formula.statement.body),
                "Hz counts turns, and an angle per time counts radians",
                "write the factor yourself: 2*pi*f to rad/s, or w/(2*pi) to Hz");
  }
}

}  // namespace

Lowered Lowering::lower(const Defined& definition) {
  if (!definition) return {input_node_(definition)};
  if (const auto known = done_.find(definition.get()); known != done_.end()) return known->second;
  const Statement& statement = definition->statement;
  Lowered lowered{};
  if (statement.kind == Statement::Kind::input) {
    const Unit& unit = statement.quantity.unit;
    lowered = {input_node_(definition), unit.dimension,
               unit.scale == Scale::reading      ? Temperature::reading
               : unit.scale == Scale::difference ? Temperature::difference
                                                 : Temperature::plain};
    if (unit.offset != 0)
      lowered.node = graph_->apply(Op::add, {lowered.node, graph_->constant(unit.offset)});
    if (unit.factor != 1)
      lowered.node = graph_->apply(Op::multiply, {lowered.node, graph_->constant(unit.factor)});
  } else {
    lowered = lower_terms(*definition);
    if (statement.to) refuse_if_turns_meet_radians(*definition);
    if (statement.to) (void)converted(lowered, *statement.to, statement.spot(statement.body));
  }
  return done_[definition.get()] = lowered;
}

Lowered Lowering::lower_terms(const Definition& definition) {
  std::vector<Operand> stack;
  auto operand = definition.operands.begin();
  for (const Term& term : definition.statement.terms()) {
    if (is_leaf(term.op)) {
      stack.push_back(
          {term.op == Op::input ? lower(*operand++) : Lowered{graph_->constant(term.value)},
           term.text});
      continue;
    }
    const Spot spot = definition.statement.spot(term.text);
    const auto operands = std::span(stack).last(about(term.op).operands);
    const Check check(*graph_, term.op, spot, operands);
    const Dimension dimension = check.dimension();
    const Temperature kind = check.kind(dimension);
    std::array<NodeId, 3> nodes{};
    for (std::size_t i = 0; i < operands.size(); ++i) nodes[i] = operands[i].node;
    stack.resize(stack.size() - operands.size());
    stack.push_back({{graph_->apply(term.op, nodes, spot), dimension, kind}, term.text});
  }
  return stack.back();
}

NodeId Lowering::converted(const Lowered& value, const Unit& unit, Spot spot) {
  if (value.dimension != unit.dimension) {
    throw Error(
        spot,
        fmt::format("this is {}, which can't be given in {}", described(value.dimension),
                    unit.text),
        value.dimension.is_number() ? "give the inputs their units, as in d=2.4±0.1km" : "");
  }
  if (unit.scale == Scale::reading && value.temperature == Temperature::unknown) {
    throw Error(
        spot, "this could be a temperature, or a difference of two",
        fmt::format(
            "write kelvin({}) for a temperature, or 'to deltaC' or 'to deltaF' for a difference",
            spot.part));
  }
  if (unit.scale == Scale::difference && value.temperature == Temperature::reading) {
    throw Error(spot,
                fmt::format("this is a temperature reading, and {} is for differences", unit.text),
                "write degC, degF or K");
  }
  NodeId node = value.node;
  if (unit.factor != 1)
    node = graph_->apply(Op::divide, {node, graph_->constant(unit.factor)}, spot);
  if (unit.offset != 0 && value.temperature != Temperature::difference) {
    node = graph_->apply(Op::subtract, {node, graph_->constant(unit.offset)}, spot);
  }
  return node;
}

}  // namespace errprop
