#include "montecarlo/points.hpp"

#include <array>
#include <bit>
#include <bitset>
#include <boost/random/sobol.hpp>
#include <optional>
#include <span>
#include <vector>

#include "simd/buffer.hpp"

namespace errprop {
namespace {

using simd::block;

/// One dimension of the Sobol' sequence, bit-reversed for the scramble. A point is the xor of the
/// direction numbers that the bits of its index select.
struct SobolAxis {
  alignas(64) std::array<std::uint32_t, block> first_block{};
  /// What each hexadecimal digit of a block's index adds. A loop over bits would be mispredicted.
  std::array<std::array<std::uint32_t, 16>, 6> by_digit{};

  [[nodiscard]] std::uint32_t start_of_block(std::uint64_t index) const {
    std::uint32_t point = 0;
    for (std::size_t digit = 0; digit < by_digit.size(); ++digit)
      point ^= by_digit[digit][(index >> (4 * digit)) % 16];
    return point;
  }
};

std::uint32_t reversed(std::uint32_t bits) {
  std::uint32_t result = 0;
  for (; bits != 0; bits &= bits - 1) result |= 0x80000000U >> std::countr_zero(bits);
  return result;
}

[[gnu::noinline]] std::vector<SobolAxis> sobol_axes(std::size_t dimensions) {
  constexpr unsigned block_bits = std::countr_zero(block);
  std::vector<SobolAxis> axes(dimensions);
  boost::random::sobol_engine<std::uint32_t, 32> engine(dimensions);
  for (unsigned bit = 0; bit < 31; ++bit) {
    // Boost goes in Gray-code order from its point 1, so this point is one direction number.
    engine.seed((2U << bit) - 2);
    for (SobolAxis& axis : axes) {
      const std::uint32_t direction = reversed(engine());
      const std::span<std::uint32_t> points = bit < block_bits
                                                  ? std::span<std::uint32_t>(axis.first_block)
                                                  : axis.by_digit[(bit - block_bits) / 4];
      const std::size_t known = 1U << (bit < block_bits ? bit : (bit - block_bits) % 4);
      for (std::size_t i = 0; i < known; ++i) points[known + i] = points[i] ^ direction;
    }
  }
  return axes;
}

/// Each block would wait for its key, so the last few are kept.
std::uint64_t key_of(std::uint64_t seed, std::size_t replicate, std::size_t dimension) {
  struct Known {
    std::uint64_t seed = 0;
    std::size_t replicate = 0;
    std::size_t dimension = SIZE_MAX;
    std::uint64_t key = 0;
  };
  thread_local std::array<Known, 32> all;
  Known& known = all[dimension % all.size()];
  if (known.seed != seed || known.replicate != replicate || known.dimension != dimension)
    known = {seed, replicate, dimension,
             simd::splitmix(simd::splitmix(simd::splitmix(0, seed), replicate), dimension)};
  return known.key;
}

struct KeptVariates {
  static constexpr std::size_t dimensions = 16;
  static constexpr std::size_t blocks = 256;
  struct Axis {
    std::optional<simd::RowsOf<float>> variates;
    std::bitset<blocks> known;
  };
  std::optional<Stream> stream;
  bool in_use = false;
  std::array<Axis, dimensions> axes;
};

thread_local KeptVariates kept;

}  // namespace

bool begin_job(const Stream& stream) {
  kept.in_use = kept.stream == stream;
  if (kept.in_use) return true;
  kept.stream = stream;
  for (KeptVariates::Axis& axis : kept.axes) axis.known.reset();
  return false;
}

const std::uint32_t* point_block(const Stream& stream, std::size_t dimension, std::size_t replicate,
                                 std::uint64_t index) {
  alignas(64) thread_local std::array<std::uint32_t, block> points;
  const std::uint64_t key = key_of(stream.seed, replicate, dimension);
  if (stream.sampler == Sampler::random) {
    simd::kernels().random_points(points.data(), key, index);
    return points.data();
  }
  thread_local std::vector<SobolAxis> axes;
  if (dimension >= axes.size()) axes = sobol_axes(std::bit_ceil(dimension + 2));
  const SobolAxis& axis = axes[dimension];
  simd::kernels().sobol_points(points.data(), axis.first_block.data(), axis.start_of_block(index),
                               key);
  return points.data();
}

const float* normal_block(const Stream& stream, std::size_t dimension, std::size_t replicate,
                          std::uint64_t index) {
  const auto generate = [&](float* z) {
    simd::kernels().to_normals(z, point_block(stream, dimension, replicate, index));
  };
  const std::size_t slot = index * stream.replicates + replicate;
  if (!kept.in_use || slot >= KeptVariates::blocks || kept.stream != stream ||
      replicate >= stream.replicates || dimension >= KeptVariates::dimensions) {
    alignas(64) thread_local std::array<float, block> scratch;
    generate(scratch.data());
    return scratch.data();
  }
  KeptVariates::Axis& axis = kept.axes[dimension];
  if (!axis.variates) axis.variates.emplace(KeptVariates::blocks);

  float* z = (*axis.variates)[slot];
  if (!axis.known[slot]) generate(z);
  axis.known[slot] = true;
  return z;
}

}  // namespace errprop
