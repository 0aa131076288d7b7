#include <array>
#include <cstdlib>
#include <string_view>

#include "simd/kernels.hpp"

namespace errprop::simd {

extern const Kernels baseline;
extern const Kernels avx2;
extern const Kernels avx512;

const Kernels* const* available() {
  static const auto sets = [] {
    std::array<const Kernels*, 4> found{};
    std::size_t count = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
      found[count++] = &avx512;
    }
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) found[count++] = &avx2;
#endif
    found[count] = &baseline;
    return found;
  }();
  return sets.data();
}

const Kernels& kernels() {
  static const Kernels& chosen = []() -> const Kernels& {
    const char* wanted = std::getenv("ERRPROP_SIMD");
    for (const auto* set = available(); wanted != nullptr && *set != nullptr; ++set) {
      if (std::string_view((*set)->name) == wanted) return **set;
    }
    return **available();
  }();
  return chosen;
}

}  // namespace errprop::simd
