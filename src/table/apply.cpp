#include "table/apply.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/pipeline.hpp"
#include "base/text.hpp"
#include "columns/groups.hpp"
#include "columns/pairing.hpp"
#include "columns/row_problem.hpp"
#include "reduce/plan.hpp"
#include "reduce/within_rows.hpp"
#include "report/quote.hpp"
#include "rows/engine.hpp"
#include "table/block.hpp"
#include "table/cells.hpp"

namespace errprop {
namespace {

std::size_t bytes_a_task(const RowJob& job, std::size_t columns) {
  constexpr std::size_t bytes_a_cell = 8;
  constexpr std::size_t most = 1 << 20;  // so that a wide table takes little memory too
  return std::min(job.rows_a_task() * bytes_a_cell * columns, most);
}

std::vector<ResultCells> cells_of(const RowJob& job, const FileSource& table) {
  std::vector<ResultCells> cells;
  cells.reserve(job.models.size());
  for (const Model& model : job.models)
    cells.emplace_back(job.options, model.results.empty(), table.layout().dialect);
  return cells;
}

Titles titles_of(const FileSource& table, const RowJob& job, std::vector<Note>& notes) {
  const Layout& layout = table.layout();
  const std::vector<ResultColumn> columns = job.empty_columns();
  for (const ResultColumn& column : columns) {
    if (!layout.header && !column.unit.empty())
      notes.push_back(
          {NoteCode::result_unit, fmt::format("{} is in {}", column.name, column.unit)});
  }
  return titles_of(columns,
                   {std::from_range, layout.columns | std::views::transform(&Heading::name)},
                   job.options, layout.dialect, layout.units.has_value());
}

/// All that stands above the rows.
std::string header_of(const Layout& layout, const Titles& titles) {
  std::string text(layout.preamble);
  if (layout.header)
    text += fmt::format("{}{}{}", layout.header->text, titles.names, layout.header->ending);
  if (layout.units)
    text += fmt::format("{}{}{}", layout.units->text, titles.units, layout.units->ending);
  return text;
}

std::string summary_of(const RowCounts& counts, Method method) {
  std::string text = fmt::format("{} row{}: ", counts.rows(), counts.rows() == 1 ? "" : "s");
  if (method == Method::automatic) {
    text += fmt::format("{} linear, {} sampled", counts.linear, counts.other_method);
  } else {
    text +=
        fmt::format("{} {} ({} with a warning in the flag)", counts.linear + counts.other_method,
                    method == Method::monte_carlo ? "sampled" : method_name(method), counts.warned);
  }
  text += fmt::format(", {} failed", counts.failed);
  return counts.comments == 0
             ? text
             : fmt::format("{}; {} starting with # passed through", text, counts.comments);
}

struct Piece {
  std::string text;
  RowCounts counts;
  std::optional<Error> stop;
};

class Worker {
 public:
  Worker(const FileSource& table, const Problem& whole, const RowJob& job, const Titles& titles)
      : titles_(titles),
        cells_(cells_of(job, table)),
        reader_(table, whole),
        engine_(job, simd::block) {}

  Piece answer(const Chunk& chunk) {
    constexpr std::size_t bytes_a_result = 64;
    Piece piece;
    piece.text.reserve(chunk.text.size() + chunk.lines * cells_.size() * bytes_a_result);
    for (reader_.open(chunk); reader_.read();) {
      const std::vector<ResultColumn>& columns = engine_.answer(reader_.block());
      std::size_t row = 0;
      for (const BlockReader::Line& line : reader_.lines()) {
        piece.text.append(line.record.text.data(), line.record.text.size() - line.spare_bytes);
        switch (line.kind) {
          case LineKind::row: add_row(columns, row++, line, piece); break;
          case LineKind::comment: ++piece.counts.comments; break;
          case LineKind::header: piece.text += titles_.names; break;
          case LineKind::units: piece.text += titles_.units; break;
          case LineKind::blank: break;
        }
        piece.text += line.record.ending;
      }
    }
    piece.stop = reader_.stop();
    return piece;
  }

 private:
  void add_row(const std::vector<ResultColumn>& columns, std::size_t row,
               const BlockReader::Line& line, Piece& piece) {
    for (std::size_t i = 0; i < line.missing_cells; ++i) cells_[0].add_empty(piece.text);
    RowCounts& counts = piece.counts;
    bool has_failed = false;
    bool is_linear = true;
    bool has_warned = false;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const ResultColumn& column = columns[i];
      const auto failure = std::ranges::lower_bound(column.failures, row, {}, &RowFailure::row);
      const bool fails = failure != column.failures.end() && failure->row == row;
      cells_[i].add_row(piece.text, column, row, fails ? &failure->cause : nullptr);
      has_failed |= fails;
      is_linear &= column.rows[row].is_linear;
      has_warned |= !column.rows[row].warnings.empty();
      if (!fails || counts.failed_line != 0) continue;
      counts.failed_line = reader_.number_of(line);
      counts.cause = failure->cause;
    }
    for (const ResultColumn& column : columns) cells_[0].add_parts(piece.text, column, row);
    ++(has_failed ? counts.failed : is_linear ? counts.linear : counts.other_method);
    counts.warned += static_cast<std::size_t>(has_warned);
  }

  const Titles& titles_;
  std::vector<ResultCells> cells_;
  BlockReader reader_;
  RowEngine engine_;
};

}  // namespace

RowCounts apply_to_table(std::vector<Statement> statements, const TableFile& file,
                         const std::vector<std::string>& by, const TableOutput& output,
                         const Options& options) {
  FileSource table(file, column_names(statements));
  std::vector<Note> notes;
  const Problem whole = row_problem(table, std::move(statements), notes, carried_for(options));
  table.settle_decimal();
  if (has_row_reductions(whole)) table.keep_chunks();
  const RowJob job = row_job(table, whole, key_columns(table, by), options);
  const Titles titles = titles_of(table, job, notes);
  std::ranges::for_each(notes, options.notify);
  if (output.with_header) output.write(header_of(table.layout(), titles), 0, 0);

  const std::size_t bytes = bytes_a_task(job, table.layout().columns.size());
  RowCounts total;

  run_in_order(
      thread_count(options.threads), [&] { return table.next_chunk(bytes); },
      [&] {
        return [worker = std::make_unique<Worker>(table, whole, job, titles)](const Chunk& chunk) {
          return worker->answer(chunk);
        };
      },
      [&](const Piece& piece) {
        const RowCounts& more = piece.counts;
        if (total.failed == 0 && more.failed != 0)
          std::tie(total.failed_line, total.cause) = std::pair(more.failed_line, more.cause);
        for (const auto count : {&RowCounts::linear, &RowCounts::other_method, &RowCounts::failed,
                                 &RowCounts::warned, &RowCounts::comments}) {
          total.*count += more.*count;
        }
        output.write(piece.text, total.rows(), table.fraction_read());
        if (piece.stop) throw Error(*piece.stop);
      });
  options.notify({NoteCode::row_counts, summary_of(total, options.method)});
  return total;
}

}  // namespace errprop
