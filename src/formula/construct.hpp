#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace errprop {

/// What a formula may hold besides operations on real numbers.
enum class Construct : std::uint8_t {
  none,
  solve,
  integral,
  re,
  im,
  arg,
  conj,
  call,       // of a function that the job defines
  imaginary,  // a number times j
  binding,    // of the variable of a root or an integral, which lasts until that
  equation,   // the subtraction that the = in a `solve` stands for
};

/// Of those that are called by name.
inline constexpr std::array<std::string_view, 7> construct_names{"",   "solve", "integral", "re",
                                                                 "im", "arg",   "conj"};

constexpr bool is_routine(Construct construct) {
  return construct == Construct::solve || construct == Construct::integral;
}

}  // namespace errprop
