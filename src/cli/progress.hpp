#pragma once

#include <chrono>
#include <string>

namespace errprop {

/// A bar on standard error, if that is a terminal, once a run has gone on long enough to need one.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  /// `fraction` is 0 where the end is unknown.
  void show(double fraction, std::uint64_t count, const char* things);
  void clear();

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point due_ = Clock::now() + std::chrono::milliseconds(400);
  bool is_shown_ = false;
};

}  // namespace errprop
