#include "table/group_table.hpp"

#include <fmt/format.h>

#include <utility>

#include "table/cells.hpp"

namespace errprop {

void GroupTable::write_header(const Group& group) {
  has_header_ = true;
  const ResultCells cells(*options_, false, *dialect_);
  std::set<std::string> taken{"rows"};
  std::string line;
  for (const auto& [column, text] : group.key) {
    taken.insert(column);
    cells.add_text(line, column);
  }
  cells.add_text(line, "rows");
  line += titles_of(blank_, std::move(taken), *options_, *dialect_, false).names;
  if (output_->with_header) text_ = line.substr(1) + '\n';
}

void GroupTable::write(const GroupRow& row) {
  constexpr std::size_t bytes_a_write = 1 << 16;
  const ResultCells plain(*options_, false, *dialect_);
  std::string line;
  for (const auto& [column, text] : row.group.key) plain.add_key(line, text);
  plain.add_text(line, fmt::to_string(row.group.rows));
  const Error* error = std::get_if<Error>(&row.group.answer);
  const std::string cause = error == nullptr ? "" : error->what();
  const std::vector<ResultColumn>& columns = error == nullptr ? row.columns : blank_;
  bool is_linear = true;
  bool has_warned = false;
  for (const ResultColumn& column : columns) {
    ResultCells(*options_, column.is_probability, *dialect_)
        .add_row(line, column, 0, error == nullptr ? nullptr : &cause);
    is_linear &= column.rows[0].is_linear;
    has_warned |= !column.rows[0].warnings.empty();
  }
  for (const ResultColumn& column : columns) plain.add_parts(line, column, 0);
  if (error != nullptr && counts_.failed == 0)
    counts_.cause = fmt::format("for {}, {}", row.group.key[0].second, cause);
  ++(error != nullptr ? counts_.failed : is_linear ? counts_.linear : counts_.other_method);
  counts_.warned += static_cast<std::size_t>(has_warned);
  text_.append(line, 1) += '\n';
  if (text_.size() > bytes_a_write) output_->write(std::exchange(text_, {}), counts_.rows(), 1);
}

void GroupTable::add(GroupRow& row) {
  if (!has_header_) {
    if (row.columns.empty()) return waiting_.push_back(std::move(row));
    for (ResultColumn& column : blank_ = row.columns) {
      column.rows = {{}};
      column.methods = {{}};
      for (PartColumn& part : column.parts) part.rows = {undefined};
    }
    write_header(row.group);
    for (const GroupRow& failed : waiting_) write(failed);
  }
  write(row);
}

RowCounts GroupTable::finish() {
  if (!has_header_ && !waiting_.empty()) throw Error(std::get<Error>(waiting_[0].group.answer));
  if (!has_header_) throw Error("the table has no complete row");
  output_->write(text_, counts_.rows(), 1);
  if (counts_.warned != 0)
    options_->notify(
        {NoteCode::row_counts,
         fmt::format("{} of {} groups have a warning in the flag; --json spells them out",
                     counts_.warned, counts_.rows())});
  return counts_;
}

}  // namespace errprop
