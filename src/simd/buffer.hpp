#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>
#include <vector>

#include "simd/kernels.hpp"

// Marks the definition of a function whose plain loops over many points are worth compiling for
// each instruction set, with all that it calls. The loader chooses among them, which it can't do
// before the thread sanitizer has started. The address sanitizer needs only one copy to check.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__) && \
    !defined(__SANITIZE_ADDRESS__)
#define ERRPROP_VECTORISED [[gnu::flatten, gnu::target_clones("avx512f", "avx2", "default")]]
#else
#define ERRPROP_VECTORISED
#endif

// Marks a loop whose arrays don't overlap, where they are too many for the compiler to check.
#ifdef __clang__
#define ERRPROP_INDEPENDENT
#else
#define ERRPROP_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace errprop::simd {

constexpr std::size_t round_up(std::size_t n, std::size_t multiple = lanes) {
  return (n + multiple - 1) / multiple * multiple;
}

/// Calls `work(size)`, with the size as a constant where it is 1. The loops of a single point then
/// vanish, which halves its time.
template <typename Work>
void with_size(std::size_t size, Work work) {
  size == 1 ? work(std::integral_constant<std::size_t, 1>()) : work(size);
}

inline constexpr std::size_t cache_line = lanes * sizeof(double);

/// A vector that starts on a cache line, so that no load from it takes two.
using Array = std::vector<double, boost::alignment::aligned_allocator<double, cache_line>>;

/// Rows of numbers that start on cache lines, where the kernels are fastest. Not initialised.
template <typename T>
class RowsOf {
 public:
  RowsOf(std::size_t count, std::size_t width = block)
      : width_(width), storage_(new T[count * width + cache_line / sizeof(T)]) {
    void* start = storage_.get();
    std::size_t room = cache_line;
    first_ = static_cast<T*>(std::align(cache_line, sizeof(T), start, room));
  }

  T* operator[](std::size_t row) { return first_ + row * width_; }
  const T* operator[](std::size_t row) const { return first_ + row * width_; }

 private:
  std::size_t width_;
  std::unique_ptr<T[]> storage_;
  T* first_;
};

using Rows = RowsOf<double>;

}  // namespace errprop::simd
