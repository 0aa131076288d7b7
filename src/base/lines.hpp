#pragma once

#include <optional>
#include <vector>

#include "base/file.hpp"

namespace errprop {

/// The lines of a file, whichever of LF, CRLF and CR ends them.
class LineReader {
 public:
  explicit LineReader(const std::string& path) : file_(path) {}

  /// The next line, which is good until the next call. One past the limit is cut just past it.
  std::optional<std::string_view> next();
  /// Whether `next` can give a line without waiting for input.
  [[nodiscard]] bool has_line() const;
  /// The lines to come, which `next` will still give. It waits for the end of the file.
  std::vector<std::string> look_ahead();

  [[nodiscard]] std::size_t number() const { return number_; }
  [[nodiscard]] const std::string& name() const { return file_.name(); }
  /// "file:line"
  [[nodiscard]] std::string place() const { return name() + ":" + std::to_string(number_); }

 private:
  [[nodiscard]] std::size_t line_end(std::size_t from) const;

  InputFile file_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::size_t number_ = 0;
  bool after_return_ = false;  ///< so that an LF which comes next ends no line
};

}  // namespace errprop
