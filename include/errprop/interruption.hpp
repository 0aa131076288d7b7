#pragma once

#include <functional>
#include <memory>

namespace errprop {

struct Watch;

/// While one lives, the jobs that its thread runs call `check` on that thread, some twenty times a
/// second. To stop them, `check` throws anything but an `Error`, which their caller then gets.
class Interruption {
 public:
  explicit Interruption(std::function<void()> check);
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

 private:
  std::unique_ptr<Watch> watch_;
  Watch* outer_;
};

}  // namespace errprop
