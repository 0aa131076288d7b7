#pragma once

#include <cstddef>
#include <string_view>

#include "base/quad.hpp"

namespace errprop {

struct Sexagesimal {
  std::size_t length = 0;  ///< 0 where there is none
  Quad degrees = 0;
  bool has_degrees = false;
};

/// The unsigned angle with minutes or seconds, such as 20°42' or 1'30", that starts `text`.
Sexagesimal read_sexagesimal(std::string_view text);

}  // namespace errprop
