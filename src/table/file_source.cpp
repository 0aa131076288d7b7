#include "table/file_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <cmath>
#include "base/text.hpp"
#include "errprop/error.hpp"
#include "errprop/limits.hpp"

namespace errprop {
namespace {

/// The start of a file, from which its layout is judged.
constexpr std::size_t bytes_to_see = 1 << 18;

/// Bytes in the whole records of `text`: about `wanted`, but at least one record.
std::size_t whole_records(std::string_view text, std::size_t wanted, const Dialect& dialect) {
  const std::size_t last = text.rfind(dialect.newline, wanted);
  if (last != std::string_view::npos && !contains(text.substr(0, last), "\"")) return last + 1;
  std::string_view rest = text;
  while (text.size() - rest.size() < wanted && take_record(rest, dialect)) continue;
  return text.size() - rest.size();
}

}  // namespace

FileSource::FileSource(const TableFile& file, const std::vector<std::string>& names)
    : file_(file.path), decimal_(file.decimal) {
  fill(bytes_to_see);
  if (std::ranges::count(waiting_, '\n') < 8) fill(4 * limits::line_bytes);  // very wide rows
  start_ = std::exchange(waiting_, {});
  layout_ = detect_layout(start_, names, file.separator);
  if (layout_.columns.empty()) {
    throw Error(fmt::format("{} holds no table", name()),
                "it needs a header with rows of numbers beneath it");
  }
  waiting_ = layout_.rows;
}

void FileSource::fill(std::size_t size) {
  if (has_ended_ || file_.fill(waiting_, size)) return;
  has_ended_ = true;
  const std::string_view seen = start_.empty() ? waiting_ : start_;
  const char* ending = !contains(seen, "\r") ? "\n" : contains(seen, "\n") ? "\r\n" : "\r";
  if (!waiting_.empty() && !waiting_.ends_with(std::string_view(ending).back())) waiting_ += ending;
}

std::size_t FileSource::lines_before_rows() const {
  return std::count(start_.data(), layout_.rows.data(), layout_.dialect.newline);
}

std::vector<std::string_view> FileSource::first_cells(std::size_t column) const {
  std::vector<std::string_view> found;
  std::vector<std::string_view> cells;
  std::string_view rest = layout_.rows;
  while (const auto record =
             found.size() < first_rows ? take_record(rest, layout_.dialect) : std::nullopt) {
    split_cells(record->text, layout_.dialect.separator, cells);
    if (!is_comment(record->text) && column < cells.size()) found.push_back(cells[column]);
  }
  return found;
}

bool FileSource::holds_quantities(std::size_t column) const {
  return std::ranges::any_of(first_cells(column), [](std::string_view cell) {
    return cell.find_first_of("+(\xB1") != std::string_view::npos &&
           cell_number(cell).kind == CellNumber::Kind::text;
  });
}

double FileSource::largest_at_start(std::size_t column) const {
  double largest = 0;
  for (const std::string_view cell : first_cells(column)) {
    const CellNumber number = cell_number(cell);
    const std::string text =
        number.kind == CellNumber::Kind::number ? "" : cell_text(cell);  // as in 45±1
    largest = std::max(
        largest, std::abs(read_number(text.substr(0, number_length(text))).value_or(number.value)));
  }
  return largest;
}

void FileSource::settle_decimal() {
  layout_.dialect.is_decimal_given = decimal_.has_value();
  layout_.dialect.decimal = decimal_ ? *decimal_ : detect_decimal(layout_, used_columns());
}

std::optional<std::string> FileSource::next_chunk(std::size_t bytes) {
  fill(bytes);
  std::size_t length = whole_records(waiting_, bytes, layout_.dialect);
  if (length == 0) {
    fill(limits::line_bytes + 2);
    length = whole_records(waiting_, bytes, layout_.dialect);
  }
  if (waiting_.empty()) return std::nullopt;
  if (length == 0) {
    throw Error(
        fmt::format(
            "{} has a quote that is never closed, or a row longer than the limit of {} bytes",
            name(), limits::line_bytes),
        fmt::format("it starts: {}",
                    cell_text(waiting_.substr(0, std::min<std::size_t>(waiting_.find('\n'), 40)))));
  }
  std::string chunk = std::exchange(waiting_, waiting_.substr(length));
  chunk.resize(length);
  return chunk;
}

}  // namespace errprop
