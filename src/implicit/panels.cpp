#include "implicit/panels.hpp"

#include <boost/math/quadrature/gauss_kronrod.hpp>
#include <cmath>

namespace errprop {
namespace {

using Part = Routine::Part;

constexpr std::size_t last = PanelSampler<double>::samples - 1;
constexpr std::size_t middle = last / 2;

/// Beyond this, the square of its exponential overflows.
constexpr double largest_exponent = 300;
/// A factor has tails that the rules see, so it is followed only to this share of the range.
constexpr double finest_for_factors = 0x1p-60;
/// The share of a panel that is split off, where a feature lies at its end.
constexpr double end_share = 1.0 / 16;

/// On [0, 1]. The ends have no weight.
template <typename T>
struct Rule {
  std::array<T, last + 1> nodes{};
  std::array<T, last + 1> kronrod{};
  std::array<T, last + 1> gauss{};
};

template <typename T>
const Rule<T>& rule() {
  static const Rule<T> made = [] {
    using Kronrod = boost::math::quadrature::gauss_kronrod<long double, last - 1>;
    using Gauss = boost::math::quadrature::gauss<long double, middle - 1>;
    Rule<T> rule;
    rule.nodes[last] = 1;
    for (std::size_t i = 0; i < middle; ++i) {
      for (const std::size_t j : {middle - i, middle + i}) {
        rule.nodes[j] = static_cast<T>((1 + (j < middle ? -1 : 1) * Kronrod::abscissa()[i]) / 2);
        rule.kronrod[j] = static_cast<T>(Kronrod::weights()[i] / 2);
        rule.gauss[j] = i % 2 == 0 ? static_cast<T>(Gauss::weights()[i / 2] / 2) : 0;
      }
    }
    return rule;
  }();
  return made;
}

/// Measured from the nearer end, which keeps the digits there.
template <typename T>
T between(T low, T high, T crowding, T s, T rest) {
  const T bend = crowding * s * rest;
  return s < rest ? low + (high - low) * (s + bend) : high - (high - low) * (rest - bend);
}

}  // namespace

template <typename T>
bool Panel<T>::is_finest() const {
  // Squares of these must neither underflow nor overflow.
  constexpr double least_width = 1e-150;
  constexpr double nearest_to_infinity = 1e-60;
  constexpr double fewest_ulps = 64;
  return width() <= fewest_ulps * ulp<T> * std::max(size_of(low), size_of(high)) ||
         width() < (scale != 0 ? nearest_to_infinity : least_width);
}

template <typename T>
void Split<T>::add_halves(const Panel<T>& whole, std::vector<Panel<T>>& panels) const {
  Panel<T> below = whole;
  Panel<T> above = whole;
  below.high = above.low = at;
  below.crowding = singular_ends[0] ? -1 : 0;
  above.crowding = singular_ends[1] ? 1 : 0;
  panels.push_back(below);
  panels.push_back(above);
}

template <typename T>
PanelSampler<T>::PanelSampler(Body<T>& body)
    : body_(&body),
      kinds_(body.routine().parts),
      parts_(kinds_.size() * samples),
      part_unrests_(kinds_.size()) {}

template <typename T>
T PanelSampler<T>::place_of(std::size_t j, std::size_t k) const {
  const Panel<T>& panel = panels_[k];
  return between<T>(panel.low, panel.high, panel.crowding, rule<T>().nodes[j],
                    rule<T>().nodes[last - j]);
}

template <typename T>
T PanelSampler<T>::x(std::size_t j, std::size_t k) const {
  const Panel<T>& panel = panels_[k];
  return panel.scale == 0 ? place_of(j, k) : panel.origin + panel.scale / place_of(j, k);
}

template <typename T>
void PanelSampler<T>::place(std::size_t j) {
  const T s = rule<T>().nodes[j];
  const T rest = rule<T>().nodes[last - j];
  T* x = body_->x();
  T* stretch = stretches_[j];
  const T* lows = fields_[low];
  const T* highs = fields_[high];
  const T* crowdings = fields_[crowding];
  ERRPROP_INDEPENDENT
  for (std::size_t k = 0, n = panels_.size(); k < n; ++k) {
    x[k] = between(lows[k], highs[k], crowdings[k], s, rest);
    stretch[k] = (highs[k] - lows[k]) * (1 + crowdings[k] * (rest - s));
  }
  for (std::size_t k = 0; has_tails_ && k < panels_.size(); ++k) {
    if (panels_[k].scale == 0) continue;
    const T distance = panels_[k].scale / x[k];
    stretch[k] *= size_of(distance) / x[k];
    x[k] = panels_[k].origin + distance;
  }
}

template <typename T>
ERRPROP_VECTORISED void PanelSampler<T>::run(Arguments<T> arguments,
                                             std::span<const Panel<T>> panels, bool with_noise) {
  panels_ = panels;
  const std::size_t n = panels.size();
  body_->load(arguments, n, [&](std::size_t k) { return panels[k].point; });
  has_tails_ = false;
  for (std::size_t k = 0; k < n; ++k) {
    fields_[low][k] = panels[k].low;
    fields_[high][k] = panels[k].high;
    fields_[crowding][k] = panels[k].crowding;
    has_tails_ |= panels[k].scale != 0;
  }
  std::fill_n(sums_[noise], n, 0);
  for (std::size_t j = 0; j < samples; ++j) {
    place(j);
    std::copy_n(body_->run(with_noise), n, values_[j]);
    for (std::size_t i = 0; i < kinds_.size(); ++i)
      std::copy_n(body_->part(i), n, parts_[i * samples + j]);
    for (std::size_t k = 0; with_noise && k < n; ++k) {
      const T rounding = rule<T>().kronrod[j] * stretches_[j][k] * body_->noise()[k];
      if (is_finite(rounding + values_[j][k])) sums_[noise][k] += rounding;
    }
  }
  find_unrest();
}

template <typename T>
void PanelSampler<T>::find_unrest() {
  const std::size_t n = panels_.size();
  T* __restrict unrests = sums_[unrest];
  T* __restrict gaps = sums_[gap];
  const T* values = values_[0];
  ERRPROP_INDEPENDENT
  for (std::size_t k = 0; k < n; ++k) {
    T sum = 0;
#pragma GCC unroll 17
    for (std::size_t j = 0; j < samples; ++j) sum += values[j * simd::block + k];
    gaps[k] = unrests[k] = 0 * sum;
  }
  for (std::size_t i = 0; i < kinds_.size(); ++i) {
    const T reach = reach_of(kinds_[i]);
    const T* parts = parts_[i * samples];
    T* __restrict own = part_unrests_[i];
    ERRPROP_INDEPENDENT
    for (std::size_t k = 0; k < n; ++k) {
      const auto [lowest, highest] = range_of_samples<samples>(parts + k);
      own[k] = is_calm_between(lowest, highest, reach) ? 0 : 1;
      unrests[k] += own[k];
      gaps[k] += 0 * (highest - lowest);
    }
  }
}

template <typename T>
ERRPROP_VECTORISED void PanelSampler<T>::add_up() {
  const Rule<T> weights = rule<T>();
  const T* values = values_[0];
  const T* stretches = stretches_[0];
  T* __restrict sums = sums_[0];
  ERRPROP_INDEPENDENT
  for (std::size_t k = 0, n = panels_.size(); k < n; ++k) {
    std::array<T, 3> totals{};
    T lowest = endless<T>;
    T highest = -lowest;
#pragma GCC unroll 17
    for (std::size_t j = 1; j < last; ++j) {
      const T f = values[j * simd::block + k] * stretches[j * simd::block + k];
      totals[0] += weights.kronrod[j] * f;
      totals[1] += weights.gauss[j] * f;
      totals[2] += weights.kronrod[j] * size_of(f);
      lowest = std::min(lowest, f);
      highest = std::max(highest, f);
    }
    sums[kronrod * simd::block + k] = totals[0];
    sums[gauss * simd::block + k] = totals[1];
    sums[size * simd::block + k] = totals[2];
    sums[spread * simd::block + k] = highest - lowest;
  }
}

template <typename T>
std::optional<std::pair<T, T>> PanelSampler<T>::as_power_law(std::size_t k) const {
  const Panel<T>& panel = panels_[k];
  if (panel.low != 0 && panel.high != 0) return std::nullopt;
  const auto at = [&](std::size_t j) {
    const std::size_t sample = panel.low == 0 ? j : last - j;
    return values_[sample][k] * stretches_[sample][k];
  };
  const auto power_between = [&](std::size_t a, std::size_t b) {
    return 1 + std::log(static_cast<double>(at(b) / at(a))) /
                   std::log(static_cast<double>(rule<T>().nodes[b] / rule<T>().nodes[a]));
  };
  // Nearer to 1/x than this, a power can't be told from one that diverges.
  constexpr double least_power = 1e-4;
  const double power = power_between(middle, last);
  const double doubt = std::abs(power_between(1, middle) / power - 1);
  if (!(power > least_power && doubt < 1)) return std::nullopt;
  return std::pair(at(last) / power, size_of(at(last)) / power * doubt);
}

template <typename T>
bool PanelSampler<T>::overflows(std::size_t j, std::size_t k) const {
  for (std::size_t i = 0; i < kinds_.size(); ++i) {
    const T size = size_of(part(i, j, k));
    if (size == endless<T> ||
        (kinds_[i] == Part::exponent && size > largest_exponent && !is_finite(values_[j][k])))
      return true;
  }
  return false;
}

/// Whether a factor is zero at an end, as nearly as the variable can tell.
template <typename T>
bool PanelSampler<T>::vanishes(std::size_t i, std::size_t end, std::size_t k) const {
  constexpr double roundings = 8;
  const std::size_t next = end == 0 ? 1 : last - 1;
  const T at_end = part(i, end, k);
  return kinds_[i] != Part::exponent &&
         (at_end == 0 ||
          size_of(at_end * (place_of(next, k) - place_of(end, k))) <=
              roundings * ulp<T> * size_of(place_of(end, k) * (part(i, next, k) - at_end)));
}

/// For an exponent that is least at an end. If it is a straight line, nothing hides beyond where
/// its exponential underflows, however near to that end this is.
template <typename T>
std::optional<T> PanelSampler<T>::beside_end(std::size_t i, std::size_t end, std::size_t k) const {
  constexpr double underflow = 800;
  constexpr double straight_share = 1e-6;
  const Panel<T>& panel = panels_[k];
  const auto slope_to = [&](std::size_t steps) {
    const std::size_t j = end == 0 ? steps : last - steps;
    return (part(i, j, k) - part(i, end, k)) / (x(j, k) - x(end, k));
  };
  T width = end_share * panel.width();
  if (kinds_[i] == Part::exponent && size_of(slope_to(middle) / slope_to(1) - 1) < straight_share) {
    if (size_of(part(i, end, k)) > underflow) return std::nullopt;
    if (panel.scale == 0) width = std::min<T>(width, 2 * underflow / size_of(slope_to(1)));
  }
  return end == 0 ? panel.low + width : panel.high - width;
}

/// Where to look closer, unless part i, which is least at sample j, is resolved there. A parabola
/// that reaches zero between two samples has more than doubled within two more.
template <typename T>
auto PanelSampler<T>::feature_near(std::size_t i, std::size_t j, std::size_t k) const
    -> std::optional<Feature> {
  const auto at = [&](std::size_t sample) { return part(i, sample, k); };
  const std::size_t first = std::max(j, 2UZ) - 2;
  const std::size_t end = std::min(j + 2, last);
  T lowest = at(j);
  T highest = at(j);
  for (std::size_t a = first; a <= end; ++a) {
    lowest = std::min(lowest, at(a));
    highest = std::max(highest, at(a));
  }
  const Panel<T>& panel = panels_[k];
  const bool is_end = j == 0 || j == last;
  if (!(highest - lowest > reach_of(kinds_[i]) + size_of(at(j))) || (is_end && vanishes(i, j, k)) ||
      (kinds_[i] != Part::exponent && panel.width() < finest_for_factors * panel.range))
    return std::nullopt;
  for (std::size_t a = first; a < end; ++a) {
    const T share = at(a) / (at(a) - at(a + 1));
    if (share * (1 - share) > 0)
      return Feature{place_of(a, k) + share * (place_of(a + 1, k) - place_of(a, k)), true};
  }
  if (kinds_[i] == Part::growing_factor && (is_end || !is_finite(highest - lowest)))
    return std::nullopt;
  if (!is_end) return Feature{place_of(j, k), at(j) == 0};
  return beside_end(i, j, k).transform([](T place) { return Feature{place}; });
}

template <typename T>
Split<T> PanelSampler<T>::split_of(std::size_t k) const {
  const Panel<T>& panel = panels_[k];
  const bool reaches_infinity = panel.scale != 0 && panel.low == 0;
  Split<T> split{panel.low + panel.width() * (reaches_infinity ? end_share : 0.5)};
  if (is_calm(k)) return split;
  split.singular_ends = {!is_finite(values_[0][k]) || reaches_infinity,
                         !is_finite(values_[last][k])};
  bool is_at_zero = false;
  for (std::size_t i = 0; i < kinds_.size(); ++i) {
    if (part_unrests_[i][k] == 0) continue;
    split.singular_ends[0] |= vanishes(i, 0, k);
    split.singular_ends[1] |= vanishes(i, last, k);
    const auto size_at = [&](std::size_t j) { return size_of(part(i, j, k)); };
    for (std::size_t j = 0; j < samples && !is_at_zero; ++j) {
      if ((j > 0 && size_at(j - 1) < size_at(j)) || (j < last && size_at(j + 1) < size_at(j)))
        continue;
      const std::optional<Feature> feature = feature_near(i, j, k);
      if (!feature) continue;
      if (feature->place > panel.low && feature->place < panel.high &&
          (feature->is_zero || !split.is_needed)) {
        split.at = feature->place;
        is_at_zero = feature->is_zero;
      }
      split.is_needed = true;
    }
  }
  return split;
}

template struct Panel<double>;
template struct Panel<Quad>;
template struct Split<double>;
template struct Split<Quad>;
template class PanelSampler<double>;
template class PanelSampler<Quad>;

}  // namespace errprop
