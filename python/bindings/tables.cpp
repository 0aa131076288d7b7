#include "tables.hpp"

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <utility>

namespace errprop::python {

namespace py = pybind11;

using Numbers = py::array_t<double, py::array::c_style>;

Columns columns_of(const py::list& columns) {
  Columns all;
  for (const py::handle column : columns) {
    DeferredCells cells{.rows = column.attr("rows").cast<std::size_t>()};
    cells.texts = [column](std::size_t count) {
      const py::gil_scoped_acquire lock;
      return column.attr("texts")(count).cast<std::vector<std::string>>();
    };
    if (column.attr("is_numeric").cast<bool>()) {
      cells.numbers = [column](std::size_t count) {
        const py::gil_scoped_acquire lock;
        const py::object kept = column.attr("numbers")(count);
        const auto numbers = py::reinterpret_borrow<Numbers>(kept);
        if (!Numbers::check_(kept) || std::cmp_not_equal(numbers.size(), count))
          throw Error("a column changed while it was read");
        return std::span(numbers.data(), count);
      };
    }
    all.push_back({.title = column.attr("title").cast<std::string>(), .deferred = cells});
  }
  return all;
}

std::span<double> Arrays::make(const std::string& title, std::size_t rows) {
  const py::gil_scoped_acquire lock;
  Numbers numbers(static_cast<py::ssize_t>(rows_ = rows));
  made_[py::str(title)] = numbers;
  return {numbers.mutable_data(), rows};
}

py::dict Arrays::by_title(const std::vector<AddedColumn>& columns) const {
  const py::object flag_array = py::module_::import("errprop._tables").attr("flag_array");
  py::dict arrays;
  for (const AddedColumn& column : columns) {
    const py::str title(column.title);
    arrays[title] = column.is_flag ? flag_array(rows_, column.flags) : py::object(made_[title]);
  }
  return arrays;
}

}  // namespace errprop::python
