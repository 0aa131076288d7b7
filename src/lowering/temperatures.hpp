#pragma once

#include "lowering/si_units.hpp"

namespace errprop {

Temperature temperature_of(const Definition& input);

/// What the value of a step stands for, if its dimension `result` is that of a temperature.
/// Refuses a step in which °C could be a reading or a difference.
Temperature temperature_after(const LoweringStep& step, const Dimension& result,
                              const Graph& graph);

/// For T+273.15 and 9/5*T+32, if `value` is in degrees.
void refuse_reading_beside_number(const LoweringStep& step, const Lowered& value,
                                  const Lowered& number);

/// Settle what a formula's sum of readings means, by its `to`. One without is left open, until
/// `require_plain_meaning` sees it as a result.
void settle_temperature(const Statement& formula, Lowered& value, Graph& graph);
void require_plain_meaning(const Statement& formula, const Lowered& value);

}  // namespace errprop
