// The units. Factors are exact by definition (the SI Brochure, NIST SP 811, IAU 2012 B2 and
// 2015 B2), except that of the dalton, which is measured (CODATA 2022).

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
  Scale scale = Scale::plain;
  double offset = 0;
};

constexpr Quad pi = quad_pi;
constexpr Quad day = 86400;
constexpr Quad year = 365.25_q * day;
constexpr Quad pound = 0.45359237_q;
constexpr Quad gravity = 9.80665_q;
constexpr Quad au = 149597870700;

constexpr Dimension number, mass{1, 0}, length{0, 1}, time{0, 0, 1}, rate{0, 0, -1}, volume{0, 3};
constexpr Dimension speed{0, 1, -1}, force{1, 1, -2}, pressure{1, -1, -2}, energy{1, 2, -2};
constexpr Dimension charge{0, 0, 1, 1}, flux_density{1, 0, -2, -1}, dose{0, 2, -2};

constexpr Entry entries[] = {
    {"m", prefixed, 1, length},
    {"kg", whole, 1, mass},
    {"g", prefixed, 1e-3_q, mass},
    {"s sec", prefixed, 1, time},
    {"A", prefixed, 1, {0, 0, 0, 1}},
    {"K", prefixed, 1, temperature},
    {"mol", prefixed, 1, {0, 0, 0, 0, 0, 1}},
    {"cd lm", prefixed, 1, {0, 0, 0, 0, 0, 0, 1}},

    {"N", derived, 1, force},
    {"Pa", derived, 1, pressure},
    {"J", derived, 1, energy},
    {"W", derived, 1, {1, 2, -3}},
    {"C", derived, 1, charge},
    {"V", derived, 1, {1, 2, -3, -1}},
    {"F", derived, 1, {-1, -2, 4, 2}},
    {"Ω ohm Ohm", derived, 1, {1, 2, -3, -2}},
    {"S", derived, 1, {-1, -2, 3, 2}},
    {"Wb", derived, 1, {1, 2, -2, -1}},
    {"T", derived, 1, flux_density},
    {"H", derived, 1, {1, 2, -2, -2}},
    {"Hz Bq", derived, 1, rate},
    // Not `derived`: a speed squared is no dose, and mol/s is seldom catalysis.
    {"Gy Sv", prefixed, 1, dose},
    {"kat", prefixed, 1, {0, 0, -1, 0, 0, 1}},
    {"lx", prefixed, 1, {0, -2, 0, 0, 0, 0, 1}},

    {"rad sr", prefixed, 1, number},
    {"deg ° degree degrees", whole, pi / 180, number},
    {"arcmin ′", whole, pi / 10800, number},
    {"arcsec ″", whole, pi / 648000, number},
    {"mas", whole, pi / 648e6_q, number},
    {"μas uas", whole, pi / 648e9_q, number},
    {"% percent", whole, 1e-2_q, number},
    {"‰", whole, 1e-3_q, number},
    {"ppm", whole, 1e-6_q, number},
    {"ppb", whole, 1e-9_q, number},
    {"counts count mag", whole, 1, number},

    {"degC °C ℃", whole, 1, temperature, Scale::reading, 273.15},
    {"degF °F ℉", whole, 5.0_q / 9, temperature, Scale::reading, 459.67},
    {"deltaC", whole, 1, temperature, Scale::difference},
    {"deltaF", whole, 5.0_q / 9, temperature, Scale::difference},

    {"min", whole, 60, time},
    {"h hr hour hours", whole, 3600, time},
    {"d day days", whole, day, time},
    {"yr year years", prefixed, year, time},
    {"Å angstrom Angstrom", whole, 1e-10_q, length},
    {"micron", whole, 1e-6_q, length},
    {"in inch", whole, 0.0254_q, length},
    {"ft", whole, 0.3048_q, length},
    {"yd", whole, 0.9144_q, length},
    {"mi", whole, 1609.344_q, length},
    {"au AU", whole, au, length},
    {"ly", whole, 299792458 * year, length},
    {"pc", prefixed, 648000 / pi* au, length},
    {"ha", whole, 1e4_q, {0, 2}},
    {"barn", prefixed, 1e-28_q, {0, 2}},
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
    {"lbf", whole, pound* gravity, force},
    {"kgf", whole, gravity, force},
    {"dyn", whole, 1e-5_q, force},
    {"bar", prefixed, 1e5_q, pressure},
    {"atm", whole, 101325, pressure},
    {"Torr torr", prefixed, 101325.0_q / 760, pressure},
    {"mmHg", whole, 13.5951_q * gravity, pressure},
    {"psi", whole, pound* gravity / (0.0254_q * 0.0254_q), pressure},
    {"eV", prefixed, 1.602176634e-19_q, energy},
    {"erg", whole, 1e-7_q, energy},
    {"cal", prefixed, 4.184_q, energy},
    {"Wh", prefixed, 3600, energy},
    {"Ah", prefixed, 3600, charge},
    {"G gauss", prefixed, 1e-4_q, flux_density},
    {"Jy", prefixed, 1e-26_q, {1, 0, -2}},
    {"Ci", prefixed, 3.7e10_q, rate},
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

}  // namespace

std::optional<Unit> find_unit(std::string_view symbol) {
  for (const Prefix& prefix : prefixes) {
    if (!symbol.starts_with(prefix.symbol)) continue;
    const std::string_view rest = symbol.substr(prefix.symbol.size());
    for (const Entry& entry : entries) {
      if (entry.use == whole && !prefix.symbol.empty()) continue;
      for (std::string_view symbols = entry.symbols; !symbols.empty();) {
        if (take_symbol(symbols) != rest) continue;
        const Quad factor = prefix.factor * entry.factor;
        return Unit{std::string(symbol), static_cast<double>(factor), entry.dimension, entry.offset,
                    entry.scale,         {{std::string(symbol), 1}},  factor};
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
