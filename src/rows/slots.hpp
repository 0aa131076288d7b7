#pragma once

#include <optional>
#include <vector>

#include "model/problem.hpp"

namespace errprop {

/// What a problem reads from one column, which decides what its cells may hold.
struct SlotUse {
  bool takes_quantities = true;  ///< all that read it are bare values, so a cell may be 10±1
  bool is_unsigned = false;
  bool is_dof = false;                  ///< an empty cell is infinite
  bool is_reading = false;              ///< one of several, which may do without it
  std::optional<std::size_t> error_of;  ///< the slot of which a cell such as 5% is a share
  std::optional<std::size_t> limits;    ///< the slot whose limits it flags
};

std::vector<SlotUse> uses_of_slots(const Problem& problem, std::size_t slots);

}  // namespace errprop
