#include "implicit/runner.hpp"

#include "implicit/integrator.hpp"
#include "implicit/solver.hpp"

namespace errprop {

namespace {

/// Hands each block of its points to a runner of its own.
template <typename T>
class WideRunner final : public Runner<T> {
 public:
  WideRunner(const Routine& routine, std::size_t width, bool is_quick) {
    for (std::size_t first = 0; first < width; first += simd::block)
      blocks_.push_back(make_runner<T>(routine, simd::block, is_quick));
  }

  void anchor(Arguments<T> arguments, std::size_t n) override {
    for (std::size_t first = 0; first < n; first += simd::block)
      blocks_[first / simd::block]->anchor(from(arguments, first),
                                           std::min(n - first, simd::block));
  }

  void run(Arguments<T> arguments, std::size_t n, T* values, T* errors) override {
    for (std::size_t first = 0; first < n; first += simd::block)
      blocks_[first / simd::block]->run(from(arguments, first), std::min(n - first, simd::block),
                                        values + first,
                                        errors == nullptr ? nullptr : errors + first);
  }

  Error fault(Arguments<T> arguments, Spot spot) override {
    return blocks_[0]->fault(arguments, spot);
  }

 private:
  static std::vector<const T*> from(Arguments<T> arguments, std::size_t first) {
    std::vector<const T*> rows(arguments.begin(), arguments.end());
    for (const T*& row : rows) row += first;
    return rows;
  }

  std::vector<std::unique_ptr<Runner<T>>> blocks_;
};

}  // namespace

template <typename T>
std::unique_ptr<Runner<T>> make_runner(const Routine& routine, std::size_t width, bool is_quick) {
  if (width > simd::block) return std::make_unique<WideRunner<T>>(routine, width, is_quick);
  if (routine.kind == Routine::Kind::solve)
    return std::make_unique<RootSolver<T>>(routine, is_quick);
  return std::make_unique<Integrator<T>>(routine, is_quick);
}

template std::unique_ptr<Runner<double>> make_runner(const Routine&, std::size_t, bool);
template std::unique_ptr<Runner<Quad>> make_runner(const Routine&, std::size_t, bool);

}  // namespace errprop
