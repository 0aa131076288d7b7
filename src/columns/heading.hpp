#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace errprop {

struct Heading {
  std::string name;        ///< "@3" in a table without a header
  std::string unit;        ///< what stands in brackets or after a slash, or beneath the name
  std::string title;       ///< as written
  std::string short_name;  ///< without the name of its run, as in "Run 1: Time"; may be empty
  bool has_slash_unit = false;
};

/// `d (cm)`, `t [s]`, `L/cm` and `U in V` have a unit.
Heading heading_of(const std::string& title);

/// Likewise, but the brackets of `u(x)` and `err[x]` hold another column, and S/N beside S is a
/// ratio.
std::vector<Heading> headings_of(const std::vector<std::string>& titles);

/// What names that mean one column share: letter case is dropped, and spaces and the like are _.
std::string key_of(std::string_view name);

}  // namespace errprop
