#include "base/pipeline.hpp"

#include <pthread.h>
#include <sched.h>

namespace errprop {

unsigned thread_count(unsigned requested) {
  if (requested != 0) return requested;
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

void move_to_another_core([[maybe_unused]] std::thread& thread) {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(sched_getcpu(), &others);
  // Where there is no other core, the first call fails and changes nothing.
  for (const cpu_set_t& cores : {others, allowed})
    pthread_setaffinity_np(thread.native_handle(), sizeof cores, &cores);
#endif
}

}  // namespace errprop
