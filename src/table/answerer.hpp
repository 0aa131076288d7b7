#pragma once

#include "errprop/options.hpp"
#include "table/cells.hpp"
#include "table/screen.hpp"

namespace errprop {

/// One result or probability of a table's job. Each has its own model, so that a row which lacks
/// what one needs still gives the others.
struct Question {
  Model model;
  ResultCells cells;
  Options options;
  bool has_shortcut;  ///< most rows may need only the stencil and the screen
};

/// From best to worst.
enum class RowState { linear, other_method, failed };

/// Answers a question for the rows of a block. Each thread needs its own.
class Answerer {
 public:
  Answerer(const Question& question, RowBlock& block);
  Answerer(const Answerer&) = delete;
  Answerer& operator=(const Answerer&) = delete;
  ~Answerer() = default;

  /// Call this after each read of the block.
  void prepare();
  /// Add the row's cells to `line`.
  RowState answer(std::size_t row, std::string& line);

  /// Why the last row failed.
  std::string cause;
  bool has_warned = false;  ///< about the last row

 private:
  RowState answer_in_full(std::size_t row, std::string& line);
  RowState fail(std::string why, std::string& line);

  const Question* question_;
  RowBlock* block_;
  std::vector<std::size_t> places_;  ///< of the model's inputs in the block
  std::vector<std::size_t> slots_;   ///< that the model reads
  std::optional<Stencil> stencil_;
  std::optional<Screen> screen_;
  const double* scores_ = nullptr;
};

}  // namespace errprop
