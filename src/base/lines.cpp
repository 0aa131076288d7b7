#include "base/lines.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "errprop/limits.hpp"

namespace errprop {

std::size_t LineReader::line_end(std::size_t from) const {
  const auto is_end = [](char c) { return c == '\n' || c == '\r'; };
  return std::find_if(buffer_.data() + from, buffer_.data() + buffer_.size(), is_end) -
         buffer_.data();
}

bool LineReader::has_line() const {
  const bool skips = after_return_ && buffer_[start_] == '\n';
  return line_end(start_ + (skips ? 1 : 0)) < buffer_.size();
}

std::optional<std::string_view> LineReader::next() {
  for (std::size_t searched = start_;;) {
    if (start_ < buffer_.size() && std::exchange(after_return_, false) && buffer_[start_] == '\n')
      searched = ++start_;
    const std::size_t end = line_end(searched);
    if (end == buffer_.size()) {
      buffer_.erase(0, std::exchange(start_, 0));
      searched = std::min(buffer_.size(), limits::line_bytes + 1);
      buffer_.resize(searched);
      if (file_.read_some(buffer_, 1 << 16)) continue;
      if (buffer_.empty()) return std::nullopt;
      buffer_ += '\n';
      continue;
    }
    ++number_;
    after_return_ = buffer_[end] == '\r';
    const std::size_t start = std::exchange(start_, end + 1);
    return std::string_view(buffer_).substr(start, end - start);
  }
}

std::vector<std::string> LineReader::look_ahead() {
  file_.fill(buffer_, buffer_.max_size());
  const auto state = std::tuple(buffer_, start_, number_, after_return_);
  std::vector<std::string> lines;
  while (const auto line = next()) lines.emplace_back(*line);
  std::tie(buffer_, start_, number_, after_return_) = state;
  return lines;
}

}  // namespace errprop
