#include "language/constants.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <map>

#include "distribution/symmetric.hpp"

namespace errprop {
namespace {

/// The measured constants from which the others follow: α, Ar(e), m_p/m_e, R∞, Ar(n) and G.
constexpr std::size_t measured = 6;
/// That of α has a digit more than its printed uncertainty.
constexpr std::array<double, measured> relative_us{1.55e-10,
                                                   9.7e-15 / 5.485799090441e-4,
                                                   3.2e-8 / 1836.152673426,
                                                   1.2e-5 / 10973731.568157,
                                                   4.0e-10 / 1.00866491606,
                                                   1.5e-15 / 6.6743e-11};
constexpr double alpha_with_electron = -0.040;
constexpr double alpha_with_proton = 0.035;
constexpr double electron_with_proton = -0.889;

/// An exact number times powers of the measured constants.
struct Product {
  Quad value;
  std::array<int, measured> powers{};

  constexpr Product(Quad exact) : value(exact) {}  // NOLINT(*-explicit-*)
  constexpr Product(Quad estimate, std::size_t index) : value(estimate) { powers[index] = 1; }
};

constexpr Product operator*(Product a, const Product& b) {
  a.value *= b.value;
  for (std::size_t i = 0; i < measured; ++i) a.powers[i] += b.powers[i];
  return a;
}

constexpr Product operator/(Product a, const Product& b) {
  a.value /= b.value;
  for (std::size_t i = 0; i < measured; ++i) a.powers[i] -= b.powers[i];
  return a;
}

constexpr Quad pi = quad_pi;
constexpr Quad c = 299792458, h = 6.62607015e-34_q, e = 1.602176634e-19_q, k = 1.380649e-23_q,
               avogadro = 6.02214076e23_q;
constexpr Product alpha{7.2973525643e-3_q, 0}, electron_weight{5.485799090441e-4_q, 1},
    proton_ratio{1836.152673426_q, 2}, rydberg{10973731.568157_q, 3},
    neutron_weight{1.00866491606_q, 4}, newton{6.67430e-11_q, 5};
constexpr Product m_e = 2 * h * rydberg / (c * alpha * alpha);
constexpr Product mu_0 = 2 * h * alpha / (e * e * c);

struct Entry {
  std::string_view symbols;  ///< its name, and then any others that it goes by, each after a space
  std::string_view title;
  Product value;
  std::string_view unit;
};

constexpr Entry entries[] = {
    {"c c0 c_0", "the speed of light", c, "m/s"},
    {"h", "Planck's constant", h, "J*s"},
    {"hbar ħ", "the reduced Planck constant", h / (2 * pi), "J*s"},
    {"e q_e", "the elementary charge", e, "C"},
    {"k_B kB kb k_b k", "Boltzmann's constant", k, "J/K"},
    {"N_A NA Na", "Avogadro's constant", avogadro, "1/mol"},
    {"R", "the gas constant", k * avogadro, "J/(mol*K)"},
    {"F", "Faraday's constant", e * avogadro, "C/mol"},
    {"sigma σ", "the Stefan-Boltzmann constant",
     2 * pi * pi * pi * pi * pi * k * k * k * k / (15 * h * h * h * c * c), "W/(m^2*K^4)"},
    {"g_n g", "standard gravity", 9.80665_q, "m/s^2"},
    {"G", "the constant of gravitation", newton, "m^3/(kg*s^2)"},
    {"alpha", "the fine-structure constant", alpha, ""},
    {"R_inf Rinf", "Rydberg's constant", rydberg, "1/m"},
    {"a_0 a0", "the Bohr radius", alpha / (4 * pi * rydberg), "m"},
    {"m_e me", "the electron's mass", m_e, "kg"},
    {"m_p mp", "the proton's mass", m_e * proton_ratio, "kg"},
    {"m_n mn", "the neutron's mass", m_e / electron_weight * neutron_weight, "kg"},
    {"m_u", "the atomic mass constant", m_e / electron_weight, "kg"},
    {"mu_0 mu0 μ0 μ_0 μ₀", "the magnetic constant", mu_0, "N/A^2"},
    {"eps_0 eps0 epsilon0 epsilon_0 ε0 ε_0 ε₀", "the electric constant", 1 / (c * c) / mu_0, "F/m"},
    {"mu_B muB μB μ_B", "the Bohr magneton", e * h / (4 * pi) / m_e, "J/T"},
};

std::string name_of(const Entry& entry) {
  return fmt::format("{}{}", constant_prefix, entry.symbols.substr(0, entry.symbols.find(' ')));
}

/// Its relative change along each independent axis of the measured constants.
std::vector<double> changes_of(const Product& product) {
  std::array<double, measured * measured> factor{};
  for (std::size_t i = 0; i < measured; ++i) factor[i * measured + i] = 1;
  factor[measured] = alpha_with_electron;
  factor[2 * measured] = alpha_with_proton;
  factor[2 * measured + 1] = electron_with_proton;
  cholesky(factor.data(), measured);
  std::vector<double> changes(std::size(entries));  // a block's factor is square
  for (std::size_t i = 0; i < measured; ++i) {
    for (std::size_t j = 0; j <= i; ++j)
      changes[j] += product.powers[i] * relative_us[i] * factor[i * measured + j];
  }
  return changes;
}

std::map<std::string, Defined, std::less<>> make_constants() {
  const auto block = std::make_shared<CorrelatedBlock>();
  std::map<std::string, Defined, std::less<>> constants;
  for (const Entry& entry : entries) {
    Quantity quantity{.value = Number::of(Real::of(entry.value.value))};
    if (!entry.unit.empty()) quantity.unit = try_unit(entry.unit).value();
    std::vector<double> changes = changes_of(entry.value);
    double relative_u = 0;
    for (const double change : changes) relative_u = std::hypot(relative_u, change);
    if (relative_u > 0) quantity.uncertainties = {{.plus = {relative_u * quantity.value.value}}};
    // G is independent of all the others.
    if (relative_u > 0 && entry.value.powers != newton.powers) {
      for (double& change : changes) change /= relative_u;
      quantity.block = block;
      quantity.row_in_block = block->factor.size();
      block->factor.push_back(std::move(changes));
    }
    constants[name_of(entry)] = std::make_shared<const Definition>(
        Definition{input_statement(name_of(entry), std::move(quantity))});
  }
  return constants;
}

}  // namespace

Defined find_constant(std::string_view name) {
  if (!is_constant_of_nature(name)) return nullptr;
  static const auto constants = make_constants();
  const auto found = constants.find(name);
  return found == constants.end() ? nullptr : found->second;
}

std::optional<ConstantName> usual_constant(std::string_view symbol) {
  for (const Entry& entry : entries) {
    if (fmt::format(" {} ", entry.symbols).contains(fmt::format(" {} ", symbol)))
      return ConstantName{name_of(entry), entry.title};
  }
  return std::nullopt;
}

}  // namespace errprop
