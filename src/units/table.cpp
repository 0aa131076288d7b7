// The units. Factors are exact by definition (the SI Brochure, NIST SP 811, IAU 2012 B2 and
// 2015 B2), except that of the dalton, which is measured (CODATA 2022). The Sun, Earth and
// Jupiter have their nominal values (IAU 2015 B3), with each mass as its GM over that CODATA's G.

#include "units/table.hpp"

#include <span>

namespace errprop {
namespace {

enum Use {
  whole,     // takes no prefix
  prefixed,  // takes any SI prefix
  derived,   // takes a prefix, and names the results of its dimension
};

struct Entry {
  std::string_view symbols;  // separated by spaces, the usual one first
  Use use;
  Quad factor;
  Dimension dimension;
  Nature nature = Nature::plain;
  Scale scale = Scale::plain;
  double offset = 0;
};

constexpr Quad pi = quad_pi;
constexpr Quad day = 86400;
constexpr Quad year = 365.25_q * day;
constexpr Quad pound = 0.45359237_q;
constexpr Quad gravity = 9.80665_q;
constexpr Quad au = 149597870700;
constexpr Quad newton_g = 6.67430e-11_q;

constexpr Dimension number, mass{1, 0}, length{0, 1}, time{0, 0, 1}, power{1, 2, -3}, volume{0, 3};
constexpr Dimension speed{0, 1, -1}, force{1, 1, -2}, pressure{1, -1, -2}, energy{1, 2, -2};
constexpr Dimension charge{0, 0, 1, 1}, flux_density{1, 0, -2, -1}, dose{0, 2, -2};

constexpr Entry entries[] = {
    {"m", prefixed, 1, length},
    {"kg", whole, 1, mass},
    {"g", prefixed, 1e-3_q, mass},
    {"s sec second Second", prefixed, 1, time},
    {"A", prefixed, 1, {0, 0, 0, 1}},
    {"K", prefixed, 1, temperature},
    {"mol", prefixed, 1, {0, 0, 0, 0, 0, 1}},
    {"cd", prefixed, 1, {0, 0, 0, 0, 0, 0, 1}},

    {"N", derived, 1, force},
    {"Pa", derived, 1, pressure},
    {"J", derived, 1, energy},
    {"W", derived, 1, power},
    {"C", derived, 1, charge},
    {"V volt Volt", derived, 1, {1, 2, -3, -1}},
    {"F", derived, 1, {-1, -2, 4, 2}},
    {"Ω ohm Ohm ohms", derived, 1, {1, 2, -3, -2}},
    {"S", derived, 1, {-1, -2, 3, 2}},
    {"Wb", derived, 1, {1, 2, -2, -1}},
    {"T", derived, 1, flux_density},
    {"H", derived, 1, {1, 2, -2, -2}},
    // Not `derived`: a rate needn't count cycles, and a speed squared is no dose.
    {"Hz", prefixed, 1, per_time, Nature::cycles},
    {"Bq", prefixed, 1, per_time, Nature::decays},
    {"Gy", prefixed, 1, dose},
    {"Sv", prefixed, 1, dose},
    {"lm", prefixed, 1, {0, 0, 0, 0, 0, 0, 1}},
    {"kat", prefixed, 1, {0, 0, -1, 0, 0, 1}},
    {"lx", prefixed, 1, {0, -2, 0, 0, 0, 0, 1}},

    {"rad", prefixed, 1, number, Nature::angle},
    {"sr", prefixed, 1, number},
    {"deg ° degree degrees Grad", whole, pi / 180, number, Nature::angle},
    {"arcmin ′", whole, pi / 10800, number, Nature::angle},
    {"arcsec ″", whole, pi / 648000, number, Nature::angle},
    {"mas", whole, pi / 648e6_q, number, Nature::angle},
    {"μas uas", whole, pi / 648e9_q, number, Nature::angle},
    {"% percent wt% vol%", whole, 1e-2_q, number},
    {"‰", whole, 1e-3_q, number},
    {"ppm", whole, 1e-6_q, number},
    {"ppb", whole, 1e-9_q, number},
    {"counts count mag", whole, 1, number},
    {"dB", whole, 1, number, Nature::level},
    {"dBm", whole, 1, number, Nature::level},

    {"degC °C ℃", whole, 1, temperature, Nature::plain, Scale::reading, 273.15},
    {"degF °F ℉", whole, 5.0_q / 9, temperature, Nature::plain, Scale::reading, 459.67},
    {"deltaC", whole, 1, temperature, Nature::plain, Scale::difference},
    {"deltaF", whole, 5.0_q / 9, temperature, Nature::plain, Scale::difference},

    {"min", whole, 60, time},
    {"h hr hour hours", whole, 3600, time},
    {"d day days", whole, day, time},
    {"yr year years", prefixed, year, time},
    {"ka", whole, 1e3_q * year, time},
    {"Ma", whole, 1e6_q * year, time},
    {"Ga", whole, 1e9_q * year, time},
    {"rpm U/min rev/min", whole, 1.0_q / 60, per_time, Nature::turns},
    {"Å angstrom Angstrom", whole, 1e-10_q, length},
    {"micron", whole, 1e-6_q, length},
    {"in inch", whole, 0.0254_q, length},
    {"ft", whole, 0.3048_q, length},
    {"yd", whole, 0.9144_q, length},
    {"mi", whole, 1609.344_q, length},
    {"au AU", whole, au, length},
    {"ly", whole, 299792458 * year, length},
    {"pc", prefixed, 648000 / pi * au, length},
    {"Rsun", whole, 6.957e8_q, length},
    {"Rearth", whole, 6.3781e6_q, length},
    {"Rjup", whole, 7.1492e7_q, length},
    {"ha", whole, 1e4_q, {0, 2}},
    {"barn", prefixed, 1e-28_q, {0, 2}},
    {"nb", whole, 1e-37_q, {0, 2}},
    {"pb", whole, 1e-40_q, {0, 2}},
    {"fb", whole, 1e-43_q, {0, 2}},
    {"L l", prefixed, 1e-3_q, volume},
    {"cc", whole, 1e-6_q, volume},
    {"M", prefixed, 1e3_q, {0, -3, 0, 0, 0, 1}},
    {"mph", whole, 0.44704_q, speed},
    {"kn knot", whole, 1852.0_q / 3600, speed},
    {"t tonne", whole, 1e3_q, mass},
    {"lb", whole, pound, mass},
    {"oz", whole, pound / 16, mass},
    {"u amu", whole, 1.66053906892e-27_q, mass},
    {"Da", prefixed, 1.66053906892e-27_q, mass},
    {"Msun", whole, 1.3271244e20_q / newton_g, mass},
    {"Mearth", whole, 3.986004e14_q / newton_g, mass},
    {"Mjup", whole, 1.2668653e17_q / newton_g, mass},
    {"lbf", whole, pound * gravity, force},
    {"kgf", whole, gravity, force},
    {"dyn", whole, 1e-5_q, force},
    {"bar", prefixed, 1e5_q, pressure},
    {"atm", whole, 101325, pressure},
    {"Torr torr", prefixed, 101325.0_q / 760, pressure},
    {"mmHg", whole, 13.5951_q * gravity, pressure},
    {"psi", whole, pound * gravity / (0.0254_q * 0.0254_q), pressure},
    {"eV", prefixed, 1.602176634e-19_q, energy},
    {"erg", whole, 1e-7_q, energy},
    {"cal", prefixed, 4.184_q, energy},
    {"Wh", prefixed, 3600, energy},
    {"hp", whole, 550 * 0.3048_q * pound * gravity, power},
    {"PS", whole, 75 * gravity, power},
    {"Lsun", whole, 3.828e26_q, power},
    {"picohenry", whole, 1e-12_q, {1, 2, -2, -2}},
    {"Ah", prefixed, 3600, charge},
    {"G gauss", prefixed, 1e-4_q, flux_density},
    {"Jy", prefixed, 1e-26_q, {1, 0, -2}},
    {"Ci", prefixed, 3.7e10_q, per_time, Nature::decays},
};

struct Prefix {
  std::string_view symbol;
  Quad factor;
};

constexpr Prefix prefixes[] = {
    {"", 1},        {"m", 1e-3_q}, {"k", 1e3_q},   {"c", 1e-2_q},  {"μ", 1e-6_q},  {"u", 1e-6_q},
    {"n", 1e-9_q},  {"M", 1e6_q},  {"G", 1e9_q},   {"p", 1e-12_q}, {"d", 1e-1_q},  {"h", 1e2_q},
    {"da", 1e1_q},  {"T", 1e12_q}, {"f", 1e-15_q}, {"P", 1e15_q},  {"a", 1e-18_q}, {"E", 1e18_q},
    {"z", 1e-21_q}, {"Z", 1e21_q}, {"y", 1e-24_q}, {"Y", 1e24_q},  {"r", 1e-27_q}, {"R", 1e27_q},
    {"q", 1e-30_q}, {"Q", 1e30_q}};

std::string_view take_symbol(std::string_view& symbols) {
  const std::string_view symbol = symbols.substr(0, symbols.find(' '));
  symbols.remove_prefix(std::min(symbol.size() + 1, symbols.size()));
  return symbol;
}

std::string_view coherent_name(const Entry& entry) {
  std::string_view symbols = entry.symbols;
  switch (entry.nature) {
    case Nature::angle: return "rad";
    case Nature::cycles:
    case Nature::turns: return "Hz";
    case Nature::decays: return "Bq";
    case Nature::level: return take_symbol(symbols);
    case Nature::plain: break;
  }
  if (entry.dimension.is_number()) return {};
  return entry.factor == 1 && entry.use != whole ? take_symbol(symbols)
                                                 : derived_name(entry.dimension);
}

Unit unit_of(std::string_view symbol, const Entry& entry, Quad precise) {
  const auto factor = static_cast<double>(precise);
  return {std::string(symbol),
          factor,
          entry.dimension,
          entry.offset,
          entry.scale,
          {{std::string(symbol), 1, factor, entry.dimension, entry.nature, coherent_name(entry)}},
          precise};
}

}  // namespace

Unit speed_of_light() { return unit_of("c", {"c", whole, 1, speed}, 299792458); }

std::optional<Unit> find_unit(std::string_view symbol) {
  // Acidity and a German square metre, far more often than a picohenry and a quectometre.
  if (symbol == "pH" || symbol == "qm") return std::nullopt;
  for (const Prefix& prefix : prefixes) {
    if (!symbol.starts_with(prefix.symbol)) continue;
    const std::string_view rest = symbol.substr(prefix.symbol.size());
    for (const Entry& entry : entries) {
      if (entry.use == whole && !prefix.symbol.empty()) continue;
      for (std::string_view symbols = entry.symbols; !symbols.empty();) {
        if (take_symbol(symbols) == rest)
          return unit_of(symbol, entry, prefix.factor * entry.factor);
      }
    }
  }
  return std::nullopt;
}

std::vector<std::string> common_symbols() {
  constexpr std::size_t common_prefixes = 9;
  std::vector<std::string> found;
  for (const Prefix& prefix : std::span(prefixes, common_prefixes)) {
    for (const Entry& entry : entries) {
      if (entry.use == whole && !prefix.symbol.empty()) continue;
      for (std::string_view symbols = entry.symbols; !symbols.empty();) {
        found.push_back(std::string(prefix.symbol).append(take_symbol(symbols)));
      }
    }
  }
  return found;
}

std::string_view derived_name(const Dimension& dimension) {
  for (const Entry& entry : entries) {
    std::string_view symbols = entry.symbols;
    if (entry.use == derived && entry.dimension == dimension) return take_symbol(symbols);
  }
  return {};
}

}  // namespace errprop
