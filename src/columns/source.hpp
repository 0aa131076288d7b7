#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "columns/heading.hpp"
#include "errprop/options.hpp"
#include "model/problem.hpp"
#include "rows/columns.hpp"

namespace errprop {

/// What the first rows show of a column.
struct ColumnSample {
  std::size_t numbers = 0;
  std::size_t texts = 0;
  std::size_t quantities = 0;  ///< cells such as 10±1
  double largest = 0;          ///< in size
  std::vector<double> cells;   ///< by row: NaN where there is no number

  [[nodiscard]] double at(std::size_t row) const {
    return row < cells.size() ? cells[row] : undefined;
  }
  [[nodiscard]] bool is_text() const { return texts > numbers + quantities; }
};

/// Parts the texts of a row's key.
inline constexpr char key_separator = '\x1F';

struct ScannedRows {
  const ColumnBlock& block;
  std::vector<std::string> keys;                      ///< of each row, where there are key columns
  std::function<std::string(std::size_t row)> place;  ///< for a message
};

struct ScanOutcome {
  std::vector<Fault> faults;            ///< in the order of their rows, with at most one for each
  std::move_only_function<void()> use;  ///< is called in the order of the blocks, one at a time
};

using Scanner = std::move_only_function<ScanOutcome(ScannedRows)>;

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
  /// For each column.
  [[nodiscard]] virtual const std::vector<ColumnSample>& samples() const = 0;
  /// Whether each column is to be taken as the plain number in it.
  [[nodiscard]] virtual bool ignores_units() const { return false; }

  /// The columns whose names have the same `key_of`.
  [[nodiscard]] std::vector<std::size_t> columns_named(std::string_view name) const;

  /// The share of the rows that has been read; 0 where that is unknown.
  [[nodiscard]] virtual double fraction_read() const { return 0; }

  /// Go through all the rows, once all the problem's columns have slots. Each thread makes its own
  /// scanner. Missing cells get a note, and any other fault is an error.
  virtual void scan(const Problem& problem, const std::vector<std::size_t>& key_columns,
                    const Options& options, const std::function<Scanner()>& make_scanner) = 0;

  /// The slot of a column, which is given one if it has none yet.
  std::size_t slot_of(std::size_t column);
  /// By slot.
  [[nodiscard]] const std::vector<std::size_t>& used_columns() const { return used_; }
  [[nodiscard]] const Heading& column_in(std::size_t slot) const { return headings()[used_[slot]]; }
  [[nodiscard]] std::vector<std::string> slot_names() const;
  /// The number in a column, which is given a slot.
  Number number_in(std::size_t column);

  /// `first` says where the first of those rows is, and what it lacks.
  [[nodiscard]] Note incomplete_rows(std::size_t count, const std::string& first) const;

 protected:
  /// Those by which a column is judged.
  static constexpr std::size_t first_rows = 200;

 private:
  std::vector<std::size_t> used_;
  mutable std::multimap<std::string, std::size_t> by_key_;  ///< filled when first needed
};

}  // namespace errprop
