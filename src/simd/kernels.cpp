// The one source of the kernels. The build compiles it for each instruction set, whose name is in
// ERRPROP_INSTRUCTION_SET.

#include "simd/kernels.hpp"

#include "simd/quick.hpp"
#include "simd/sampling.hpp"
#include "simd/shuffles.hpp"
#include "simd/singles.hpp"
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

template <typename Real>
void add_scaled(Real* out, const Real* a, Real factor, const Real* b, std::size_t n) {
  using Vector = Format<Real>::Vector;
  for (std::size_t i = 0; i < n; i += Format<Real>::width)
    store(out + i, load<Vector>(a + i) + factor * load<Vector>(b + i));
}

double dot(const double* a, const double* b, std::size_t n) {
  Doubles sum{};
  for (std::size_t i = 0; i < n; i += width) sum += load(a + i) * load(b + i);
  return sum_of(sum);
}

template <typename Real, typename Variate>
void place_from(Real* x, const Variate* z, Placement placement) {
  const auto offset = static_cast<Real>(placement.offset);
  const auto below = static_cast<Real>(placement.below);
  const auto above = static_cast<Real>(placement.above);
  if (below == above) {
    for (std::size_t i = 0; i < block; ++i) x[i] = offset + z[i] * above;
    return;
  }
  for (std::size_t i = 0; i < block; ++i) {
    const Real variate = z[i];
    x[i] = offset + variate * (variate < 0 ? below : above);
  }
}

void place(double* x, Placement placement) { place_from(x, x, placement); }

template <typename Real>
void combine(Real* out, const Real* blocks, const double* weights, std::size_t count) {
  using Vector = Format<Real>::Vector;
  constexpr std::size_t step = Format<Real>::width;
  constexpr std::size_t at_once = 8;  // independent sums, to keep the multipliers busy
  for (std::size_t i = 0; i < block; i += at_once * step) {
    Vector sums[at_once] = {};
    for (std::size_t term = 0; term < count; ++term) {
      for (std::size_t j = 0; j < at_once; ++j)
        sums[j] +=
            static_cast<Real>(weights[term]) * load<Vector>(blocks + term * block + i + j * step);
    }
    for (std::size_t j = 0; j < at_once; ++j) store(out + i + j * step, sums[j]);
  }
}

/// Cells are counted from z = 0, so that a variate in floats keeps its digits.
template <typename Real>
void interpolate(double* x, const Real* z, const Cubics& cubics) {
  using F = Format<Real>;
  const auto cells_per_z = static_cast<Real>(cubics.cells_per_z);
  const auto reach = static_cast<Real>(cubics.cells_a_side) - typename F::Vector{};
  const double* middle = cubics.coefficients + 4 * cubics.cells_a_side;
  alignas(64) std::int32_t cells[block];
  alignas(64) Real within[block];
  for (std::size_t i = 0; i < block; i += F::width) {
    auto position = load<typename F::Vector>(z + i) * cells_per_z;
    position = position > -reach ? position : -reach;
    position = position < reach ? position : reach;
    const auto cell = round_down(position);
    store(within + i, position - cell);
    store(cells + i, __builtin_convertvector(cell, typename F::Indices) * 4);
  }
  // Coefficients are fetched together and then sorted, which beats gathering each.
  for (std::size_t i = 0; i < block; i += width) {
    using Part [[gnu::vector_size(width * sizeof(Real))]] = Real;
    const auto t = __builtin_convertvector(load<Part>(within + i), Doubles);
    const auto [constant, linear, square, cube] = gather_fours(middle, cells + i);
    store(x + i, constant + t * (linear + t * (square + t * cube)));
  }
}

/// Few blocks have a value that isn't finite, so the first pass doesn't look for one.
template <typename Real, bool looks = false>
BlockSummary bin(std::int32_t* bins, const Real* x, const Binning& binning) {
  using F = Format<Real>;
  using Vector = F::Vector;
  const Vector centre = static_cast<Real>(binning.centre) - Vector{};
  const auto inverse_scale = static_cast<Real>(binning.inverse_scale);
  const auto shift = typename F::Words{} + static_cast<unsigned>(F::fraction_bits - binning.bits);
  const auto lesser = [](auto a, auto b) { return a < b ? a : b; };
  const auto greater = [](auto a, auto b) { return a > b ? a : b; };
  Vector finite{};
  Vector sum{};
  Vector squares{};
  Vector least = F::most - Vector{};
  Vector most = -least;

#pragma GCC unroll 4
  for (std::size_t i = 0; i < block; i += F::width) {
    auto value = load<Vector>(x + i);
    if (looks) {
      const auto is_finite = magnitude(value) <= F::most;
      finite = is_finite ? finite + 1 : finite;
      value = is_finite ? value : centre;
    }
    const Vector d = (value - centre) * inverse_scale;
    sum += d;
    squares += d * d;
    least = lesser(value, least);
    most = greater(value, most);
    // The leading bits of a number are its logarithm, in straight pieces.
    const auto index =
        reinterpret_cast<F::Words>(bits(magnitude(d) + 1) - bits(1 - Vector{})) >> shift;
    store(bins + i, __builtin_convertvector(index ^ reinterpret_cast<F::Words>(bits(d) < 0),
                                            typename F::Indices));
  }
  if (!looks && any(~(magnitude(sum) <= F::most))) return bin<Real, true>(bins, x, binning);
  return {looks ? static_cast<std::size_t>(sum_of(finite)) : block, sum_of(sum), sum_of(squares),
          fold(least, lesser), fold(most, greater)};
}

}  // namespace

#define QUOTED(name) #name
#define NAME_OF(name) QUOTED(name)
#define DOUBLE(name, ...) apply_##name,
#define SINGLE(name, ...) apply_single<Op::name, apply_##name>,

extern const Kernels ERRPROP_INSTRUCTION_SET;
const Kernels ERRPROP_INSTRUCTION_SET = {
    {{ERRPROP_OPERATIONS(DOUBLE)}, add_scaled, combine, place_from, bin},
    {{ERRPROP_OPERATIONS(SINGLE)}, add_scaled, combine, place_from, bin},
    NAME_OF(ERRPROP_INSTRUCTION_SET),
    fill,
    dot,
    sobol_points,
    random_points,
    to_normals,
    to_uniform,
    place,
    interpolate,
    interpolate,
};

}  // namespace errprop::simd
