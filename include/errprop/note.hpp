#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace errprop {

enum class NoteCode {
  column_read,    ///< which columns give an input
  column_hidden,  ///< a typed input has the name of a column
  result_unit,    ///< of a result in a table that has no header to say so
  comment_lines,
  row_counts,
  chosen_model,
  fitted_model,  ///< where the output has no room for the fit
  unused_input,
  incomplete_rows,
  ignored_errors,
  shared_error,        ///< how an error that rows may share is taken
  doubtful_reduction,  ///< the warning of one that rows use
};

enum class Severity { information, warning };

/// What there is to say about a job as a whole, such as how its table was read. Doubt about one
/// result is a `Warning` on that.
struct Note {
  NoteCode code;
  std::string message;
  Severity severity = Severity::information;
};

using Notify = std::function<void(const Note&)>;

/// The stable name of a note, as scripts see it.
std::string_view code(NoteCode note);

}  // namespace errprop
