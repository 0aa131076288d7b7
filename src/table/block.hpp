#pragma once

#include <map>

#include "model/input.hpp"
#include "simd/buffer.hpp"
#include "table/table.hpp"

namespace errprop {

/// The inputs of up to `simd::block` rows, as arrays for the vector kernels. Each thread needs its
/// own.
class RowBlock {
 public:
  /// The inputs' columns have their slots in `table`.
  RowBlock(const Table& table, std::vector<NamedQuantity> inputs, std::vector<bool> is_correlated);

  struct Line {
    Record record;
    bool is_row = false;  ///< not a comment, and not empty
    /// What takes the record to the header's width: cells to add, and bytes of empty ones to drop.
    std::size_t missing_cells = 0;
    std::size_t spare_bytes = 0;
  };

  /// Take records off `text` until the block is full.
  void read(std::string_view& text);

  [[nodiscard]] const std::vector<Line>& lines() const { return lines_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const std::vector<NamedQuantity>& inputs() const { return inputs_; }

  /// An input's stated value and u in each row; NaN where a row lacks them.
  [[nodiscard]] const double* values(std::size_t input) const { return arrays_[3 * input]; }
  [[nodiscard]] const double* sigmas(std::size_t input) const { return arrays_[3 * input + 1]; }
  /// How far it is from a normal; see `departure`.
  [[nodiscard]] const double* departures(std::size_t input) const { return arrays_[3 * input + 2]; }

  [[nodiscard]] Row row(std::size_t index) const { return {columns_.data(), index}; }

  /// Why a row can't give some number.
  struct Fault {
    std::optional<std::size_t> slot;  ///< none where the whole row is at fault
    std::string cause;
    bool is_missing = false;  ///< an empty cell, rather than a bad one
  };
  [[nodiscard]] const std::vector<Fault>& faults(std::size_t row) const { return faults_[row]; }

  /// The whole input in a row that has its cells. Throws where they make no sense.
  Input input(std::size_t input, std::size_t row);

 private:
  enum class Source { fixed, plain, general };

  bool read_quickly(std::string_view record);
  void read_row(Line& line);
  void read_cell(std::size_t slot, std::string_view cell);
  void compute(std::size_t input);
  void set(std::size_t input, std::size_t row, const Input& made);
  [[nodiscard]] const std::string& name_of(std::size_t slot) const;

  const Table* table_;
  std::vector<NamedQuantity> inputs_;
  std::vector<bool> is_correlated_;
  std::size_t slots_;
  std::vector<Source> sources_;
  std::vector<bool> takes_quantities_;  ///< by slot: its inputs have nothing but a value
  std::vector<std::size_t> slot_of_column_;
  std::vector<std::size_t> unsigned_slots_;  ///< of uncertainties

  std::vector<Line> lines_;
  std::size_t size_ = 0;
  std::vector<std::string_view> cells_;
  simd::Rows numbers_;  ///< by slot
  std::vector<const double*> columns_;
  std::vector<std::vector<Fault>> faults_{simd::block};
  /// By row: the cells that hold a whole quantity, with their slots.
  std::vector<std::vector<std::pair<std::size_t, Quantity>>> quantities_{simd::block};
  simd::Rows arrays_;
  /// By input and its numbers: those whose distributions are slow to make, as counts are, repeat.
  std::map<std::pair<std::size_t, std::vector<double>>, Input> made_;
};

}  // namespace errprop
