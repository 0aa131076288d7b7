#pragma once

#include <cstddef>
#include <cstdint>

#include "errprop/options.hpp"

namespace errprop {

/// A run is made of replicates: independent scrambles of one Sobol' sequence, or independent random
/// streams. Their spread gives the standard errors.
struct Stream {
  Sampler sampler;
  std::uint64_t seed;
  std::size_t replicates;

  bool operator==(const Stream&) const = default;
};

/// Tell this thread that a job starts. From its second job on it keeps the first variates of each
/// dimension, which are the same for every line of a batch and every row of a table.
/// Returns whether that is so.
bool begin_job(const Stream& stream);

/// One block of points, as `simd::Kernels` has them, which depends on the arguments alone. It is
/// good until the thread's next call.
const std::uint32_t* point_block(const Stream& stream, std::size_t dimension, std::size_t replicate,
                                 std::uint64_t index);

/// Likewise, their standard normal variates.
const float* normal_block(const Stream& stream, std::size_t dimension, std::size_t replicate,
                          std::uint64_t index);

}  // namespace errprop
