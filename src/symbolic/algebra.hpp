#pragma once

// Formulas as people write them, for the working that --steps shows. No figure comes from here.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace errprop {

/// A quotient of two numbers as they were typed, in its lowest terms where both are whole.
struct Ratio {
  double above = 0;
  double below = 1;

  [[nodiscard]] double value() const { return above / below; }
  [[nodiscard]] bool is_whole() const;
};
Ratio operator+(Ratio a, Ratio b);
Ratio operator*(Ratio a, Ratio b);

struct Tree;
using Expr = std::shared_ptr<const Tree>;

/// A difference is a sum with a negative term, and a quotient a product with a negative power.
/// Parts keep the order in which they were typed.
struct Tree {
  enum class Kind : std::uint8_t { number, symbol, sum, product, power, call, infix };
  Kind kind;
  Ratio number{1};   ///< of a product, its coefficient
  std::string name;  ///< of a symbol or a function; the sign of a comparison, or "?"
  std::vector<Expr> parts;
  std::uint64_t hash = 0;      ///< the same for any order of terms or factors
  std::size_t operations = 0;  ///< that it takes to write it

  [[nodiscard]] bool is(double x) const { return kind == Kind::number && number.value() == x; }
  [[nodiscard]] bool is_negative() const { return number.above < 0; }
};

// These gather like terms and like factors. They throw where a formula grows out of all bounds.
Expr number(Ratio value);
Expr symbol(std::string_view name);
Expr sum(const std::vector<Expr>& terms);
Expr product(const std::vector<Expr>& factors);
Expr power(const Expr& base, const Expr& exponent);
Expr call(std::string_view name, std::vector<Expr> arguments);
Expr infix(std::string_view sign, std::vector<Expr> operands);

inline Expr number(double value) { return number(Ratio{value}); }
inline Expr power(const Expr& base, Ratio exponent) { return power(base, number(exponent)); }
inline Expr operator+(const Expr& a, const Expr& b) { return sum({a, b}); }
inline Expr operator*(const Expr& a, const Expr& b) { return product({a, b}); }
inline Expr operator-(const Expr& a) { return number(-1) * a; }
inline Expr operator-(const Expr& a, const Expr& b) { return a + -b; }
inline Expr operator/(const Expr& a, const Expr& b) { return a * power(b, Ratio{-1}); }

/// The same operation on other parts.
Expr with_parts(const Expr& whole, std::vector<Expr> parts);

/// The terms of a sum, or the factors of a product but its coefficient; else the thing itself.
std::vector<Expr> terms_of(const Expr& e);
std::vector<Expr> factors_of(const Expr& e);

/// A factor as a power with a number for its exponent, which may be 1.
std::pair<Expr, Ratio> as_power(const Expr& factor);

/// With `to` wherever `from` stands.
Expr substituted(const Expr& e, const Expr& from, const Expr& to);

/// The name of the symbol for √−1.
inline constexpr std::string_view imaginary_unit = "1j";

bool is_complex(const Expr& e);

bool mentions(const Expr& e, std::string_view name);

/// For a working that nobody could read.
[[noreturn]] void refuse_long_working();

}  // namespace errprop
