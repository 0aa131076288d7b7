#include "table/file_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.hpp"
#include "errprop/error.hpp"
#include "errprop/limits.hpp"
#include "language/quantity.hpp"

namespace errprop {
namespace {

/// The start of a file, from which its layout is judged.
constexpr std::size_t bytes_to_see = 1 << 18;

/// Bytes in the whole records of `text`: about `wanted`, but at least one record.
std::size_t whole_records(std::string_view text, std::size_t wanted, const Dialect& dialect) {
  const std::size_t last = text.rfind(dialect.newline, wanted);
  if (last != std::string_view::npos && !text.substr(0, last).contains("\"")) return last + 1;
  std::string_view rest = text;
  while (text.size() - rest.size() < wanted && take_record(rest, dialect)) continue;
  return text.size() - rest.size();
}

void add_cell(ColumnSample& sample, std::string_view cell) {
  const auto [kind, value] = cell_number(cell);
  if (kind == CellNumber::Kind::missing) return;
  sample.largest = std::max(sample.largest, std::abs(value));
  if (kind != CellNumber::Kind::text) {
    sample.cells.back() = value;
    ++sample.numbers;
    return;
  }
  const std::string text = cell_text(cell);
  if (text.ends_with('%') || text.starts_with('<') || text.starts_with('>')) {
    if (!text.contains("±")) return (void)++sample.numbers;
  }
  std::optional<WrittenQuantity> quantity;
  try {
    if (text.find_first_of("+(^\xB1") != std::string::npos) quantity = parse_quantity({text, text});
  } catch (const Error&) {
    quantity.reset();  // whoever reads its row is told why
  }
  ++(quantity && !quantity->is_bare() ? sample.quantities : sample.texts);
  if (quantity) sample.largest = std::max(sample.largest, std::abs(quantity->value.value));
}

/// Less any lines at their end that have no number, unless that leaves none.
std::size_t up_to_last_row(std::string_view records, const Dialect& dialect) {
  std::vector<std::string_view> cells;
  for (std::string_view rest = records; rest.size() > 1;) {
    const std::size_t start = rest.rfind(dialect.newline, rest.size() - 2) + 1;
    const std::string_view line = rest.substr(start, rest.size() - 1 - start);
    split_cells(line, dialect.separator, cells);
    if (count_of(line, '"') % 2 != 0 ||
        (!is_comment(line) && std::ranges::any_of(cells, is_numeric)))
      return rest.size();
    rest = rest.substr(0, start);
  }
  return records.size();
}

}  // namespace

FileSource::FileSource(const TableFile& file, const std::vector<std::string>& names)
    : file_(file.path, file.encoding), decimal_(file.decimal), ignores_units_(file.ignores_units) {
  fill(bytes_to_see);
  if (std::ranges::count(waiting_, '\n') < 8) fill(4 * limits::line_bytes);  // very wide rows
  start_ = std::exchange(waiting_, {});
  layout_ = detect_layout(start_, names, file.separator);
  if (layout_.columns.empty()) {
    throw Error(fmt::format("{} holds no table", name()),
                "it needs a header with rows of numbers beneath it");
  }
  require_utf8_header(!names.empty() || !ignores_units_);
  take_samples();
  next_line_ = 1 + count_of(std::string_view(start_).substr(0, layout_.rows.data() - start_.data()),
                            layout_.dialect.newline);
  waiting_ = layout_.rows;
}

Error FileSource::at_line(std::size_t line, Error error) const {
  error.place = fmt::format("{}:{}", name(), line);
  return error;
}

/// A name or a unit that can't be read might be that of an uncertainty.
void FileSource::require_utf8_header(bool is_needed) const {
  for (const std::optional<Record>& record : {layout_.header, layout_.units}) {
    if (!is_needed || !record || cell_text(record->text) != not_utf8) continue;
    throw at_line(
        1 + std::count(start_.data(), record->text.data(), layout_.dialect.newline),
        Error("the header is not UTF-8",
              "give its --encoding, which for Windows is most often cp1252, or save it as UTF-8"));
  }
}

void FileSource::fill(std::size_t size) {
  if (has_ended_ || file_.fill(waiting_, size)) return;
  has_ended_ = true;
  const std::string_view seen = start_.empty() ? waiting_ : start_;
  const char* ending = !seen.contains("\r") ? "\n" : seen.contains("\n") ? "\r\n" : "\r";
  if (!waiting_.empty() && !waiting_.ends_with(std::string_view(ending).back())) waiting_ += ending;
}

void FileSource::take_samples() {
  samples_.resize(layout_.columns.size());
  std::vector<std::string_view> cells;
  std::string_view rest = layout_.rows;
  for (std::size_t rows = 0; rows < first_rows; ++rows) {
    const auto record = take_record(rest, layout_.dialect);
    if (!record) break;
    if (is_comment(record->text) || std::ranges::none_of(record->text, is_digit)) continue;
    split_cells(record->text, layout_.dialect.separator, cells);
    for (ColumnSample& sample : samples_) sample.cells.push_back(undefined);
    for (std::size_t i = 0; i < std::min(cells.size(), samples_.size()); ++i)
      add_cell(samples_[i], cells[i]);
  }
}

void FileSource::settle_decimal() {
  layout_.dialect.is_decimal_given = decimal_.has_value();
  layout_.dialect.decimal = decimal_ ? *decimal_ : detect_decimal(layout_, used_columns());
}

std::optional<Chunk> FileSource::next_chunk(std::size_t bytes) {
  if (!keeps_chunks_ && !kept_.empty()) {
    Chunk chunk = std::move(kept_.front());
    kept_.pop_front();
    return chunk;
  }
  fill(bytes);
  std::size_t length = whole_records(waiting_, bytes, layout_.dialect);
  if (length == 0) {
    fill(limits::line_bytes + 2);
    length = whole_records(waiting_, bytes, layout_.dialect);
  }
  if (waiting_.empty()) return std::nullopt;
  if (length == 0) {
    throw at_line(next_line_,
                  Error(fmt::format("this row has a quote that is never closed, or is longer than "
                                    "the limit of {} bytes",
                                    limits::line_bytes),
                        fmt::format("it starts: {}",
                                    cell_text(waiting_.substr(
                                        0, std::min<std::size_t>(waiting_.find('\n'), 40))))));
  }
  if (!has_ended_ || length < waiting_.size())
    length = up_to_last_row(std::string_view(waiting_).substr(0, length), layout_.dialect);
  std::string chunk = std::exchange(waiting_, waiting_.substr(length));
  chunk.resize(length);
  const std::size_t first_line = next_line_;
  const std::size_t lines = count_of(chunk, layout_.dialect.newline);
  next_line_ += lines;
  if (keeps_chunks_) kept_.push_back({chunk, first_line, lines});
  return Chunk{std::move(chunk), first_line, lines};
}

}  // namespace errprop
