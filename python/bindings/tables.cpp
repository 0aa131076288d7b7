#include "tables.hpp"

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <memory>
#include <ranges>
#include <utility>

namespace errprop::python {

namespace py = pybind11;

using Numbers = py::array_t<double, py::array::c_style>;

namespace {

/// NumPy asks Linux for huge pages, which are several times as quick to touch for the first time. A
/// long column is cut from a longer array, so that it lies wholly in those.
template <typename Cell>
py::array_t<Cell> room_for(std::size_t rows) {
  constexpr std::size_t huge_page = 2 << 20;
  const std::size_t bytes = rows * sizeof(Cell);
  if (bytes < huge_page) return py::array_t<Cell>(static_cast<py::ssize_t>(rows));
  py::array_t<Cell> whole(static_cast<py::ssize_t>((bytes + 2 * huge_page) / sizeof(Cell)));
  void* start = whole.mutable_data();
  std::size_t size = whole.nbytes();
  std::align(huge_page, bytes, start, size);
  return py::array_t<Cell>(static_cast<py::ssize_t>(rows), static_cast<Cell*>(start), whole);
}

/// The cells of an array of text, most of which are empty. NumPy would count each reference to the
/// empty text by itself, which takes half as long as the whole job.
class Flags {
 public:
  Flags(std::size_t rows, const AddedColumn& column)
      : room_(room_for<std::uintptr_t>(rows)),
        cells_(reinterpret_cast<PyObject**>(room_.mutable_data()), rows) {
    std::vector<py::str> texts(std::from_range, column.flags | std::views::values);
    std::ranges::fill(cells_, empty_.ptr());
    for (const auto& [flag, text] : std::views::zip(column.flags, texts))
      cells_[flag.first] = text.release().ptr();
    count_empty(std::ssize(cells_) - std::ssize(texts));
  }
  Flags(const Flags&) = delete;
  Flags& operator=(const Flags&) = delete;
  ~Flags() {
    constexpr std::size_t counted_at_once = 512;
    for (const auto some : cells_ | std::views::chunk(counted_at_once)) {
      const py::ssize_t empties = std::ranges::count(some, empty_.ptr());
      count_empty(-empties);
      if (empties == std::ssize(some)) continue;
      for (PyObject* cell : some) {
        if (cell != empty_.ptr()) Py_XDECREF(cell);
      }
    }
  }

  static py::array array_of(std::size_t rows, const AddedColumn& column) {
    auto flags = std::make_unique<Flags>(rows, column);
    const void* cells = flags->room_.data();
    const py::capsule owner(flags.release(),
                            [](void* owned) { delete static_cast<Flags*>(owned); });
    return {py::dtype("O"), std::vector{rows}, cells, owner};
  }

 private:
  void count_empty(py::ssize_t more) {
    Py_SET_REFCNT(empty_.ptr(), Py_REFCNT(empty_.ptr()) + more);
  }

  py::str empty_;
  py::array_t<std::uintptr_t> room_;
  std::span<PyObject*> cells_;
};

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
  py::array_t<double> numbers = room_for<double>(rows_ = rows);
  made_[py::str(title)] = numbers;
  return {numbers.mutable_data(), rows};
}

py::dict Arrays::by_title(const std::vector<AddedColumn>& columns) const {
  py::dict arrays;
  for (const AddedColumn& column : columns) {
    const py::str title(column.title);
    arrays[title] =
        column.is_flag ? py::object(Flags::array_of(rows_, column)) : py::object(made_[title]);
  }
  return arrays;
}

}  // namespace errprop::python
