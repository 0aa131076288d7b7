#include "progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "output.hpp"

namespace errprop {

void ProgressBar::show(double fraction, std::uint64_t count, const char* things) {
  constexpr std::size_t width = 30;
  if (Clock::now() < due_) return;
  due_ = Clock::now() + std::chrono::milliseconds(100);
  if (isatty(STDERR_FILENO) == 0) return;
  const std::string done(static_cast<std::size_t>(std::min(fraction, 1.0) * width), '#');
  const std::string bar =
      fraction > 0 ? fmt::format("[{:-<{}}] {:3.0f}%  ", done, width, 100 * fraction) : "";
  write_diagnostic(fmt::format("\r{}{} {}\x1b[K", bar, count, things));
  is_shown_ = true;
}

void ProgressBar::clear() {
  if (std::exchange(is_shown_, false)) write_diagnostic("\r\x1b[K");
}

}  // namespace errprop
