// Reading whole columns of a file, for a fit or for readings.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/pipeline.hpp"
#include "base/text.hpp"
#include "table/block.hpp"

namespace errprop {
namespace {

struct Piece {
  std::vector<Series> series;
  std::size_t lines = 0;
  std::size_t left_out = 0;
  std::size_t comments = 0;  ///< that may be rows
  /// The first bad row, or failing that, the first that was left out.
  std::size_t line = 0;
  Fault fault;
};

/// Whether a row is a spreadsheet's sum of the others, by its label.
bool is_summary(std::string_view record, char separator) {
  if (is_digit(record[0])) return false;
  constexpr std::array<std::string_view, 12> labels{
      "mean", "average", "avg",   "median",  "sum",       "total",
      "sd",   "std",     "stdev", "std dev", "std. dev.", "standard deviation"};
  std::string label = fold_case(cell_text(record.substr(0, record.find(separator))));
  if (label.ends_with(':')) label.pop_back();
  return std::ranges::count(labels, label) != 0;
}

Piece read_piece(BlockReader& reader, RowInputs& inputs, std::size_t count, std::string_view chunk,
                 const Dialect& dialect, bool with_digits) {
  const char newline = dialect.newline;
  Piece piece{std::vector<Series>(count), count_of(chunk, newline)};
  for (Series& series : piece.series) series.values.reserve(piece.lines);
  for (std::string_view rest = chunk; !rest.empty();) {
    reader.read(rest);
    const std::vector<Fault> faults =
        append_rows(inputs, reader.block(), piece.series, with_digits);
    auto next = faults.begin();
    std::size_t rows = 0;
    for (const BlockReader::Line& line : reader.lines()) {
      const std::string_view text = line.record.text;
      if (!line.is_row && is_comment(text) && std::ranges::any_of(text, is_digit)) ++piece.comments;
      if (!line.is_row) continue;
      const std::size_t row = rows++;
      std::optional<Fault> fault;
      if (next != faults.end() && next->row == row) fault = *next++;
      if (is_summary(text, dialect.separator))
        fault = {row, std::nullopt, "this row seems to sum up the others"};
      if (!fault || (fault->is_missing && piece.left_out++ != 0)) continue;
      piece.line = 1 + std::count(chunk.data(), text.data(), newline);
      piece.fault = *fault;
      if (!fault->is_missing) return piece;
    }
  }
  return piece;
}

void append(Series& series, const Series& more, double fraction_read) {
  const auto size = static_cast<double>(series.values.size());
  if (series.values.size() + more.values.size() > series.values.capacity() && fraction_read > 0) {
    series.values.reserve(static_cast<std::size_t>(
        size * std::max(2.0, 1.2 / fraction_read)));  // so that it needn't move again
    if (!series.sigmas.empty()) series.sigmas.reserve(series.values.capacity());
  }
  if (!more.sigmas.empty()) series.sigmas.resize(series.values.size());
  series.sigmas.insert(series.sigmas.end(), more.sigmas.begin(), more.sigmas.end());
  series.digits.insert(series.digits.end(), more.digits.begin(), more.digits.end());
  series.values.insert(series.values.end(), more.values.begin(), more.values.end());
  if (!series.sigmas.empty()) series.sigmas.resize(series.values.size());
}

}  // namespace

std::vector<Series> FileSource::load(const Problem& problem, const Options& options,
                                     bool with_digits) {
  settle_decimal();
  std::vector<Series> all(problem.inputs.size());
  std::size_t lines = lines_before_rows();
  std::size_t left_out = 0;
  std::size_t comments = 0;
  std::string first_left_out;
  const auto make_worker = [&] {
    return [&,
            reader = std::make_unique<BlockReader>(
                *this, slots_taking_quantities(problem, used_columns().size())),
            rows =
                RowInputs(problem, slot_names(), simd::block)](const std::string& chunk) mutable {
      return read_piece(*reader, rows, problem.inputs.size(), chunk, layout().dialect, with_digits);
    };
  };
  const auto use = [&](const Piece& piece) {
    if (piece.line != 0 && !piece.fault.is_missing) {
      Error error(piece.fault.cause, "mend the row, or start it with # to leave it out");
      error.place = fmt::format("{}:{}", name(), lines + piece.line);
      throw Error(error);
    }
    if (left_out == 0)
      first_left_out = fmt::format("line {}: {}", lines + piece.line, piece.fault.cause);
    left_out += piece.left_out;
    comments += piece.comments;
    lines += piece.lines;
    for (std::size_t i = 0; i < all.size(); ++i) append(all[i], piece.series[i], fraction_read());
  };
  const bool is_small = fraction_read() >= 1;
  run_in_order(
      is_small ? 1 : thread_count(options.threads), [&] { return next_chunk(1 << 17); },
      make_worker, use);
  if (comments != 0) {
    options.notify({NoteCode::comment_lines,
                    fmt::format("lines that start with # are left out: {} among the rows of {}",
                                comments, name())});
  }
  if (left_out != 0) options.notify(incomplete_rows(left_out, first_left_out));
  return all;
}

}  // namespace errprop
