#include "tables.hpp"

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <utility>

namespace errprop::python {

namespace py = pybind11;

using Numbers = py::array_t<double, py::array::c_style>;

namespace {

/// NumPy's own way to fill an array of objects takes a quarter as long as the whole job.
py::array flag_array(std::size_t rows, const AddedColumn& column) {
  py::array array(py::dtype("O"), std::vector{rows});  // of null pointers
  const std::span cells(static_cast<PyObject**>(array.mutable_data()), rows);
  const py::str empty;
  std::ranges::fill(cells, empty.ptr());
  Py_SET_REFCNT(empty.ptr(), Py_REFCNT(empty.ptr()) + std::ssize(cells) - std::ssize(column.flags));
  for (const auto& [row, text] : column.flags) cells[row] = py::str(text).release().ptr();
  return array;
}

}  // namespace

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
  py::dict arrays;
  for (const AddedColumn& column : columns) {
    const py::str title(column.title);
    arrays[title] =
        column.is_flag ? py::object(flag_array(rows_, column)) : py::object(made_[title]);
  }
  return arrays;
}

}  // namespace errprop::python
