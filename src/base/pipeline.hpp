#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <map>
#include <mutex>
#include <optional>
#include <semaphore>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "base/interruption.hpp"

namespace errprop {

/// `requested` threads, or for 0 as many as there are cores that this process may use.
unsigned thread_count(unsigned requested);

/// Linux often starts a thread on its parent's core, and takes up to 10 ms to move it, which is as
/// long as many a job. This moves it now, and then leaves it free to run on any core.
void move_to_another_core(std::thread& thread);

/// Call `work`, which throws nothing, on each of some threads, and wait for them all.
template <typename Work>
void run_on_threads(unsigned threads, const Work& work) {
  if (threads <= 1) return work();
  // A thread that waits for its turn can't check for an interruption, so the one that must do that
  // does no work.
  const bool only_watches = keeps_watch();
  std::counting_semaphore<> finished(0);
  std::vector<std::thread> helpers;
  try {
    while (helpers.size() + (only_watches ? 0 : 1) < threads) {
      helpers.emplace_back([&, watch = current_watch()] {
        current_watch() = watch;
        work();
        finished.release();
      });
      if (helpers.size() < threads) move_to_another_core(helpers.back());
    }
  } catch (const std::system_error&) {
    // The system allows no more threads; fewer give the same outcome.
  }
  if (!only_watches || helpers.empty()) work();
  for (std::size_t i = 0; only_watches && i < helpers.size(); ++i) {
    while (!finished.try_acquire_for(std::chrono::milliseconds(10))) check_if_due();
  }
  for (std::thread& helper : helpers) helper.join();
  allow_interruption();
}

/// Do tasks on several threads and use their outcomes in order, in bounded memory.
///
///     next()          gives the next task, or nullopt after the last; one call at a time
///     make_worker()   gives a thread's own function from a task to its outcome
///     use(outcome)    one call at a time, in the order of the tasks
///
/// An outcome is used without waiting for `next`, which may block on input. An exception from any
/// of them ends the run after the outcomes before it, and is thrown again here.
template <typename Next, typename MakeWorker, typename Use>
void run_in_order(unsigned threads, Next next, MakeWorker make_worker, Use use) {
  using Outcome = decltype(make_worker()(std::move(*next())));
  const std::size_t window = 4 * std::size_t{threads};  // outcomes that may wait for a slow task
  std::mutex giving;                                    // guards next, given and exhausted
  std::mutex taking;                                    // guards the rest
  std::condition_variable progressed;
  std::size_t given = 0;
  std::size_t used = 0;
  bool exhausted = false;
  std::map<std::size_t, Outcome> waiting;
  std::exception_ptr failure;

  const auto work = [&] {
    std::size_t ticket = 0;
    try {
      auto worker = make_worker();
      while (true) {
        std::unique_lock turn(giving);
        if (exhausted) return;
        ticket = given++;
        {
          std::unique_lock lock(taking);
          progressed.wait(lock, [&] { return failure || ticket < used + window; });
          if (failure) return;
        }
        exhausted = true;  // stays so if `next` throws
        auto task = next();
        if (!task) return;
        exhausted = false;
        turn.unlock();

        allow_interruption();
        Outcome outcome = worker(std::move(*task));
        const std::scoped_lock lock(taking);
        waiting.emplace(ticket, std::move(outcome));
        try {
          while (!failure && waiting.contains(used))
            use(std::move(waiting.extract(used++).mapped()));
        } catch (...) {
          failure = std::current_exception();  // before another thread can use the next outcome
        }
        progressed.notify_all();
      }
    } catch (...) {
      std::unique_lock lock(taking);
      progressed.wait(lock, [&] { return failure || used >= ticket; });
      if (!failure) failure = std::current_exception();
      progressed.notify_all();
    }
  };

  run_on_threads(threads, work);
  if (failure) std::rethrow_exception(failure);
}

/// A `next` for `run_in_order` that gives 0, 1, … count − 1.
inline auto counting_to(std::size_t count) {
  return [count, index = std::size_t{0}]() mutable {
    return index < count ? std::optional(index++) : std::nullopt;
  };
}

}  // namespace errprop
