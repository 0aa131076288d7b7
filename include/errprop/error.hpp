#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace errprop {

/// A part of what the user wrote. `part` is a view into `text`.
struct Spot {
  std::string_view text;
  std::string_view part;
};

/// A way to write a job so that it runs.
struct Fix {
  struct Edit {
    std::string statement;  ///< the whole of it
    std::string replacement;
  };
  std::vector<Edit> edits;
  std::string meaning;    ///< "for degrees"; empty where nothing else can have been meant
  bool is_guess = false;  ///< from no more than a like spelling, or a usual symbol

  /// Make the edits in a job's statements.
  void apply(std::vector<std::string>& statements) const;
};

/// Why a job has no answer: the cause (`what`), the spot and the likely fix.
class Error : public std::runtime_error {
 public:
  /// The values are the program's exit statuses.
  enum class Kind { computation = 1, input = 2 };

  explicit Error(const std::string& cause, std::string hint = {}, Kind kind = Kind::input);
  Error(Spot spot, const std::string& cause, std::string hint = {}, Kind kind = Kind::input);

  /// Put these first in the hint, in place of any earlier ones. The likeliest comes first.
  void offer(std::vector<Fix> fixes);
  [[nodiscard]] const std::vector<Fix>& fixes() const { return fixes_; }

  Kind kind;
  std::string hint;
  std::string place;       ///< "file:line", where the fault is in a file
  std::string text;        ///< the statement at fault; may be empty
  std::size_t offset = 0;  ///< the spot within `text`, in bytes
  std::size_t length = 0;

 private:
  std::vector<Fix> fixes_;
  std::size_t offered_ = 0;  ///< the bytes of the hint that spell them out
};

}  // namespace errprop
