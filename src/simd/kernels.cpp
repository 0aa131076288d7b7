// The one source of the kernels. The build compiles it for each instruction set, whose name is in
// ERRPROP_INSTRUCTION_SET.

#include "simd/kernels.hpp"

#include "simd/quick.hpp"
#include "simd/sampling.hpp"
#include "simd/shuffles.hpp"
#include "simd/vector.hpp"

namespace errprop::simd {
namespace {

#define X(name, operands, rule, form, value)                                           \
  void apply_##name(double* out, const double* as, const double* bs, const double* cs, \
                    std::size_t n) {                                                   \
    for (std::size_t i = 0; i < n; i += width) {                                       \
      const Doubles a = load(as + i);                                                  \
      [[maybe_unused]] const Doubles b = (operands) > 1 ? load(bs + i) : a;            \
      [[maybe_unused]] const Doubles c = (operands) > 2 ? load(cs + i) : a;            \
      store<Doubles>(out + i, value);                                                  \
    }                                                                                  \
  }
ERRPROP_OPERATIONS(X)
#undef X

void fill(double* out, double value, std::size_t n) {
  for (std::size_t i = 0; i < n; i += width) store(out + i, all(value));
}

void add_scaled(double* out, const double* a, double factor, const double* b, std::size_t n) {
  for (std::size_t i = 0; i < n; i += width) store(out + i, load(a + i) + factor * load(b + i));
}

double dot(const double* a, const double* b, std::size_t n) {
  Doubles sum{};
  for (std::size_t i = 0; i < n; i += width) sum += load(a + i) * load(b + i);
  return sum_of(sum);
}

template <typename Real>
void place_from(double* x, const Real* z, Placement placement) {
  if (placement.below == placement.above) {
    for (std::size_t i = 0; i < block; ++i) x[i] = placement.offset + z[i] * placement.above;
    return;
  }
  for (std::size_t i = 0; i < block; ++i) {
    const double variate = z[i];
    x[i] = placement.offset + variate * (variate < 0 ? placement.below : placement.above);
  }
}

void place(double* x, Placement placement) { place_from(x, x, placement); }

void combine(double* out, const double* blocks, const double* weights, std::size_t count) {
  constexpr std::size_t at_once = 8;  // independent sums, to keep the multipliers busy
  for (std::size_t i = 0; i < block; i += at_once * width) {
    Doubles sums[at_once] = {};
    for (std::size_t term = 0; term < count; ++term) {
      for (std::size_t j = 0; j < at_once; ++j) {
        sums[j] += weights[term] * load(blocks + term * block + i + j * width);
      }
    }
    for (std::size_t j = 0; j < at_once; ++j) store(out + i + j * width, sums[j]);
  }
}

void interpolate(double* __restrict x, const Cubics& cubics) {
  const Cubics table = cubics;
  std::int32_t cells[block];
  for (std::size_t i = 0; i < block; i += width) {
    Doubles position = (load(x + i) - table.first_z) * table.cells_per_z;
    position = position > 0 ? position : all(0);
    position = position < table.cells ? position : all(table.cells);
    const auto cell = __builtin_convertvector(position, HalfInts);
    store(x + i, position - __builtin_convertvector(cell, Doubles));
    store(cells + i, cell * 4);
  }
  // Coefficients are fetched two at a time and then sorted, which beats gathering each.
  for (std::size_t i = 0; i < block; i += width) {
    const Doubles t = load(x + i);
    const auto straight = [&](std::size_t term) {
      const Doubles even = gather_pairs(table.coefficients + term, cells + i);
      const Doubles odd = gather_pairs(table.coefficients + term, cells + i + 1);
      return interleave<0>(even, odd) + t * interleave<1>(even, odd);
    };
    store(x + i, straight(0) + t * t * straight(2));
  }
}

BlockSummary bin(std::int32_t* bins, const double* x, const Binning& binning) {
  const auto [centre, inverse_scale, bin_bits] = binning;
  Doubles sum{};
  Doubles squares{};
  Doubles least = load(x);
  Doubles most = least;
  for (std::size_t i = 0; i < block; i += width) {
    const Doubles value = load(x + i);
    const Doubles d = (value - centre) * inverse_scale;
    sum += d;
    squares += d * d;
    least = value < least ? value : least;
    most = value > most ? value : most;
    // The leading bits of a double are its logarithm, in straight pieces.
    const Longs index = (bits(magnitude(d) + 1) - bits(all(1))) >> (52 - bin_bits);
    store(bins + i, __builtin_convertvector(index ^ (d < 0), HalfInts));
  }
  BlockSummary summary{sum_of(sum), sum_of(squares), least[0], most[0]};
  for (std::size_t i = 1; i < width; ++i) {
    summary.least = least[i] < summary.least ? least[i] : summary.least;
    summary.most = most[i] > summary.most ? most[i] : summary.most;
  }
  return summary;
}

}  // namespace

#define QUOTED(name) #name
#define NAME_OF(name) QUOTED(name)
#define X(name, ...) apply_##name,

extern const Kernels ERRPROP_INSTRUCTION_SET;
const Kernels ERRPROP_INSTRUCTION_SET = {
    .name = NAME_OF(ERRPROP_INSTRUCTION_SET),
    .apply = {ERRPROP_OPERATIONS(X)},
    .fill = fill,
    .add_scaled = add_scaled,
    .dot = dot,

    .sobol_normals = sobol_normals,
    .random_normals = random_normals,
    .place_normals = place_from<float>,
    .place = place,
    .combine = combine,
    .interpolate = interpolate,
    .bin = bin,
};

}  // namespace errprop::simd
