#pragma once

#include <pybind11/pybind11.h>

#include "errprop/job.hpp"

namespace errprop::python {

/// From a list of `errprop._tables.Column`, which must outlive them. They can be used and copied
/// without the GIL.
Columns columns_of(const pybind11::list& columns);

/// NumPy arrays, for the library to fill.
class Arrays {
 public:
  /// May be called without the GIL.
  std::span<double> make(const std::string& title, std::size_t rows);
  /// Those that were made, and one of text for each column of flags.
  [[nodiscard]] pybind11::dict by_title(const std::vector<AddedColumn>& columns) const;

 private:
  pybind11::dict made_;
  std::size_t rows_ = 0;
};

}  // namespace errprop::python
