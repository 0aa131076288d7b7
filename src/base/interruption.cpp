#include "base/interruption.hpp"

#include <atomic>
#include <ctime>
#include <exception>
#include <thread>
#include <utility>

#include "errprop/interruption.hpp"

namespace errprop {
namespace {

/// Too short for a person to notice, and long beside a check that must wait for a lock.
constexpr double seconds_between_checks = 0.05;

/// The precise clock takes several times as long, and this is read for each block of draws.
double coarse_seconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

}  // namespace

struct Watch {
  std::function<void()> check;
  std::thread::id keeper = std::this_thread::get_id();
  double due = coarse_seconds() + seconds_between_checks;
  std::exception_ptr thrown;
  std::atomic<bool> has_thrown = false;
};

Interruption::Interruption(std::function<void()> check)
    : watch_(std::make_unique<Watch>(std::move(check))),
      outer_(std::exchange(current_watch(), watch_.get())) {}

Interruption::~Interruption() { current_watch() = outer_; }

Watch*& current_watch() {
  thread_local Watch* watch = nullptr;
  return watch;
}

bool keeps_watch() {
  return current_watch() != nullptr && current_watch()->keeper == std::this_thread::get_id();
}

void check_if_due() {
  Watch& watch = *current_watch();
  if (watch.has_thrown || coarse_seconds() < watch.due) return;
  try {
    watch.check();
  } catch (...) {
    watch.thrown = std::current_exception();
    watch.has_thrown = true;
  }
  watch.due = coarse_seconds() + seconds_between_checks;
}

void allow_interruption() {
  const Watch* watch = current_watch();
  if (watch == nullptr) return;
  if (keeps_watch()) check_if_due();
  if (watch->has_thrown) std::rethrow_exception(watch->thrown);
}

}  // namespace errprop
