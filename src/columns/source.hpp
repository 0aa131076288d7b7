#pragma once

#include <string>
#include <vector>
#include "errprop/options.hpp"
#include "rows/series.hpp"

namespace errprop {

struct Heading {
  std::string name;  ///< "@3" in a table without a header
  std::string unit;  ///< what stands in brackets after the name, or beneath it
};

/// `d (cm)` and `t [s]` have a unit, but `u(x)` has none.
Heading heading_of(const std::string& title);

/// Named columns of numbers, in a file or in memory. Those that a job reads are given slots, by
/// which the engines know them.
class Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  /// For messages.
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual const std::vector<Heading>& headings() const = 0;
  [[nodiscard]] virtual bool has_header() const { return true; }
  /// Whether a column's cells hold whole quantities, such as 10±1.
  [[nodiscard]] virtual bool holds_quantities(std::size_t /*column*/) const { return false; }

  /// The size of the largest number in a column's first rows; 0 where there is none.
  [[nodiscard]] virtual double largest_at_start(std::size_t column) const = 0;

  /// A series for each of the problem's inputs, once all its columns have slots. A row that lacks
  /// one of their cells is left out, with a note. A bad cell is an error. `with_digits` keeps
  /// those that a double loses.
  virtual std::vector<Series> load(const Problem& problem, const Options& options,
                                   bool with_digits) = 0;

  /// The slot of a column, which is given one if it has none yet.
  std::size_t slot_of(std::size_t column);
  /// By slot.
  [[nodiscard]] const std::vector<std::size_t>& used_columns() const { return used_; }
  [[nodiscard]] const Heading& column_in(std::size_t slot) const { return headings()[used_[slot]]; }
  [[nodiscard]] std::vector<std::string> slot_names() const;

 protected:
  /// Those by which a column is judged.
  static constexpr std::size_t first_rows = 200;

  /// `first` says where the first of those rows is, and what it lacks.
  [[nodiscard]] Note incomplete_rows(std::size_t count, const std::string& first) const;

 private:
  std::vector<std::size_t> used_;
};

}  // namespace errprop
