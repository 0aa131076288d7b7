#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace errprop {

/// A part of what the user wrote. `part` is a view into `text`.
struct Spot {
  std::string_view text;
  std::string_view part;
};

/// Why a job has no answer: the cause (`what`), the spot and the likely fix.
class Error : public std::runtime_error {
 public:
  /// The values are the program's exit statuses.
  enum class Kind { computation = 1, input = 2 };

  explicit Error(const std::string& cause, std::string hint = {}, Kind kind = Kind::input);
  Error(Spot spot, const std::string& cause, std::string hint = {}, Kind kind = Kind::input);

  Kind kind;
  std::string hint;
  std::string place;       ///< "file:line", where the fault is in a file
  std::string text;        ///< the statement at fault; may be empty
  std::size_t offset = 0;  ///< the spot within `text`, in bytes
  std::size_t length = 0;
};

}  // namespace errprop
