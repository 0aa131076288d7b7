#include "table/apply.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <set>

#include "base/pipeline.hpp"
#include "base/text.hpp"
#include "language/make_problem.hpp"
#include "model/joint.hpp"
#include "propagation/taylor.hpp"
#include "table/answerer.hpp"
#include "table/pairing.hpp"

namespace errprop {
namespace {

constexpr std::uint64_t draws_a_row = 4096;

/// The job, with an input for each column that it names.
Job job_over(Table& table, std::vector<Statement> statements, std::vector<std::string>& notes) {
  const std::vector<std::string> names = free_names(statements);
  for (const Statement& statement : statements) {
    const bool hides =
        statement.kind == Statement::Kind::input && !statement.quantity.has_columns() &&
        std::ranges::count(table.layout().columns, statement.name, &Column::name) != 0;
    if (hides) notes.push_back(*statement.text + ", and not the column");
  }
  for (const std::string& name : names) {
    if (const auto column = find_column(table, name, names)) {
      statements.push_back(column_input(table, name, *column, true));
    } else if (!may_be_constant(name)) {
      refuse_missing_column(table, name);
    }
  }
  for (Statement& statement : statements) {
    if (std::string phrase = bind_columns(statement, table); !phrase.empty())
      notes.push_back(std::move(phrase));
  }
  table.settle_decimal();
  return make_job(std::move(statements));
}

std::vector<Question> questions_of(const Job& job, const Table& table, const TableRequest& request,
                                   Options options) {
  options.samples = options.samples.value_or(draws_a_row);
  options.threads = 1;
  options.density = false;
  using Kind = ResultCells::Kind;
  const Kind kind = request.all_methods        ? Kind::all_methods
                    : options.samples_wanted() ? Kind::two_sided
                                               : Kind::symmetric;
  std::vector<Question> questions;
  for (const Defined& result : job.results) {
    Model model(make_problem({.results = {result}, .relations = job.relations}));
    // Under --method mc nothing shows the second-order result, and its mixed partials are slow.
    if (options.method == Method::monte_carlo) model.results[0].pairs.clear();
    // The screen probes as far as the 95% interval needs.
    const bool is_screened =
        options.method == Method::automatic && !request.all_methods && coverage_of(options) < 0.96;
    const bool has_shortcut =
        model.conditions.empty() && (is_screened || options.method == Method::linear);
    questions.push_back({std::move(model), {kind, table.layout().dialect}, options, has_shortcut});
  }
  for (const Defined& probability : job.probabilities) {
    if (!options.samples_wanted())
      throw Error("a probability needs Monte Carlo", "leave out --method");
    questions.push_back(
        {Model(make_problem({.probabilities = {probability}, .relations = job.relations})),
         {Kind::symmetric, table.layout().dialect},
         options,
         false});
  }
  return questions;
}

/// All that stands above the rows, with the results' names added.
std::string header_of(const Table& table, const std::vector<Question>& questions,
                      std::vector<std::string>& notes) {
  const Layout& layout = table.layout();
  std::set<std::string> taken;
  for (const Column& column : layout.columns) taken.insert(column.name);
  std::string names;
  std::string units;
  for (const Question& question : questions) {
    const Problem::Output& output = question.model.results.empty() ? question.model.probabilities[0]
                                                                   : question.model.results[0];
    if (!layout.header && !output.unit.empty())
      notes.push_back(fmt::format("{} is in {}", output.name, output.unit));
    for (const std::string& name : question.cells.names(output.name)) {
      if (!taken.insert(name).second) {
        throw Error(fmt::format("the output would have two columns named {}", name),
                    fmt::format("give the result another name, as in 'result={}'", output.formula));
      }
      const std::string unit = name == output.name + "_flag" ? "" : output.unit;
      const char* gap = layout.dialect.separator == ' ' ? "" : " ";
      question.cells.add_text(
          names, unit.empty() || layout.units ? name : fmt::format("{}{}({})", name, gap, unit));
      question.cells.add_text(units, unit);
    }
  }
  std::string text(layout.preamble);
  if (layout.header)
    text += fmt::format("{}{}{}", layout.header->text, names, layout.header->ending);
  if (layout.units) text += fmt::format("{}{}{}", layout.units->text, units, layout.units->ending);
  return text;
}

/// Throws what every row would, for the inputs and correlations that have no columns.
void check_fixed_inputs(const Problem& problem) {
  const std::vector<bool> is_correlated = find_correlated(problem);
  std::vector<bool> varies;
  for (const auto& [name, quantity] : problem.inputs)
    varies.push_back(
        quantity->has_columns() ||
        !make_input(name, *quantity, {}, is_correlated[varies.size()]).components.empty());
  const auto is_column = [](const Problem::Correlation& pair) { return pair.r.is_column(); };
  if (std::ranges::none_of(problem.correlations, is_column))
    (void)find_clusters(problem, varies, {});
}

struct Piece {
  std::string text;
  std::size_t lines = 0;
  RowCounts counts;
};

class Worker {
 public:
  Worker(const Table& table, const Problem& whole, const std::vector<Question>& questions)
      : newline_(table.layout().dialect.newline),
        cells_(questions[0].cells),
        block_(table, whole.inputs, find_correlated(whole)) {
    for (const Question& question : questions) answerers_.emplace_back(question, block_);
  }

  Piece answer(std::string_view chunk) {
    Piece piece{.lines = count_of(chunk, newline_)};
    piece.text.reserve(chunk.size() + piece.lines * answerers_.size() * 64);
    for (std::string_view rest = chunk; !rest.empty();) {
      block_.read(rest);
      for (Answerer& answerer : answerers_) answerer.prepare();
      std::size_t row = 0;
      for (const RowBlock::Line& line : block_.lines()) {
        piece.text.append(line.record.text.data(), line.record.text.size() - line.spare_bytes);
        if (line.is_row) answer_row(row++, line, chunk, piece);
        if (!line.is_row && is_comment(line.record.text)) ++piece.counts.comments;
        piece.text += line.record.ending;
      }
    }
    return piece;
  }

 private:
  void answer_row(std::size_t row, const RowBlock::Line& line, std::string_view chunk,
                  Piece& piece) {
    for (std::size_t i = 0; i < line.missing_cells; ++i) cells_.add_empty(piece.text);
    RowCounts& counts = piece.counts;
    RowState worst = RowState::linear;
    bool has_warned = false;
    for (Answerer& answerer : answerers_) {
      worst = std::max(worst, answerer.answer(row, piece.text));
      has_warned |= answerer.has_warned;
      if (worst != RowState::failed || counts.failed_line != 0) continue;
      counts.failed_line = 1 + std::count(chunk.data(), line.record.text.data(), newline_);
      counts.cause = answerer.cause;
    }
    ++(worst == RowState::linear   ? counts.linear
       : worst == RowState::failed ? counts.failed
                                   : counts.other_method);
    counts.warned += static_cast<std::size_t>(has_warned);
  }

  char newline_;
  ResultCells cells_;
  RowBlock block_;
  std::deque<Answerer> answerers_;
};

}  // namespace

RowCounts apply_to_table(std::vector<Statement> statements, const TableRequest& request,
                         const Options& options) {
  if (statements.empty())
    throw Error("there is nothing to calculate",
                "give a formula, as in: errprop z=x/y --csv data.csv");
  Table table(request.path, column_names(statements), request.dialect);
  std::vector<std::string> notes;
  const Job job = job_over(table, std::move(statements), notes);
  const Problem whole = make_problem(job);
  const std::vector<Question> questions = questions_of(job, table, request, options);
  const std::string header = header_of(table, questions, notes);
  check_fixed_inputs(whole);
  for (const std::string& name : whole.unused_inputs)
    notes.push_back(fmt::format("warning: no formula uses {} [unused_input]", name));
  std::ranges::for_each(notes, request.notify);
  if (request.write_header) request.write(header, 0, 0);

  // Slow rows come in small chunks, so that even a short table keeps every core busy.
  const bool is_quick = std::ranges::all_of(questions, &Question::has_shortcut) && !options.samples;
  const std::size_t wide_block =
      std::min<std::size_t>(1 << 22, simd::block * 8 * table.layout().columns.size());
  const std::size_t chunk_bytes = is_quick ? std::max<std::size_t>(1 << 17, wide_block)
                                  : options.samples > 16 * draws_a_row ? 1 << 8
                                                                       : 1 << 13;
  RowCounts total;
  std::size_t lines = table.lines_before_rows();
  run_in_order(
      thread_count(options.threads), [&] { return table.next_chunk(chunk_bytes); },
      [&] {
        return [worker = std::make_unique<Worker>(table, whole, questions)](
                   const std::string& chunk) { return worker->answer(chunk); };
      },
      [&](const Piece& piece) {
        const RowCounts& more = piece.counts;
        if (total.failed == 0 && more.failed != 0)
          std::tie(total.failed_line, total.cause) =
              std::pair(lines + more.failed_line, more.cause);
        for (const auto count : {&RowCounts::linear, &RowCounts::other_method, &RowCounts::failed,
                                 &RowCounts::warned, &RowCounts::comments}) {
          total.*count += more.*count;
        }
        lines += piece.lines;
        request.write(piece.text, total.rows(), table.fraction_read());
      });
  return total;
}

}  // namespace errprop
