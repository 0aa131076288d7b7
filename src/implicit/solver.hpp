#pragma once

#include "implicit/root_search.hpp"
#include "implicit/runner.hpp"

namespace errprop {

/// The root of an equation. At the stated inputs it must be the only one between the limits. A draw
/// follows that root by the secant method. Where that doesn't plainly converge, the draw takes the
/// nearest root at which the equation crosses zero in the same direction.
template <typename T>
class RootSolver final : public Runner<T> {
 public:
  RootSolver(const Routine& routine, bool is_quick);

  void anchor(Arguments<T> arguments, std::size_t n) override;
  void run(Arguments<T> arguments, std::size_t n, T* values, T* errors) override;
  Error fault(Arguments<T> arguments, Spot spot) override;

 private:
  void follow(Arguments<T> arguments, std::size_t n, T* values);
  void search(Arguments<T> arguments, T* values);
  void measure(Arguments<T> arguments, std::size_t n, const T* roots, T* slopes, T* errors);

  enum Field : std::size_t {
    stated_root,  // NaN where a point has no anchor
    stated_slope,
    stated_error,
    spacing,
    last_x,  // these two are scratch space
    last_f,
    field_count
  };

  Body<T> body_;
  RootSearch<T> search_{body_};
  bool is_quick_;
  simd::RowsOf<T> fields_{field_count};
  std::vector<std::uint32_t> lost_;  ///< the points that need a search
};

}  // namespace errprop
