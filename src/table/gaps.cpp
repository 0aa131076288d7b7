#include "table/gaps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace errprop {

void Gaps::note(const BlockReader& reader, const std::vector<Fault>& faults) {
  auto next = faults.begin();
  std::size_t rows = 0;
  for (const BlockReader::Line& line : reader.lines()) {
    if (line.kind == LineKind::comment && std::ranges::any_of(line.record.text, is_digit))
      ++comments_;
    if (line.kind != LineKind::row) continue;
    const Fault* fault = next != faults.end() && next->row == rows ? &*next++ : nullptr;
    ++rows;
    const bool is_summary = reader.is_summary(line);
    if (is_summary || (fault != nullptr && !fault->is_missing)) {
      throw reader.table().at_line(
          reader.number_of(line),
          Error(is_summary ? "this row seems to sum up the others" : fault->cause,
                "mend the row, or start it with '# ' to leave it out"));
    }
    if (fault != nullptr && incomplete_++ == 0)
      first_ = fmt::format("line {}: {}", reader.number_of(line), fault->cause);
  }
}

void Gaps::add(const Gaps& more) {
  if (incomplete_ == 0) first_ = more.first_;
  incomplete_ += more.incomplete_;
  comments_ += more.comments_;
}

void Gaps::report(const FileSource& table, const Notify& notify) const {
  if (comments_ != 0)
    notify({NoteCode::comment_lines,
            fmt::format("lines that start with # are left out: {} among the rows of {}", comments_,
                        table.name())});
  if (incomplete_ != 0) notify(table.incomplete_rows(incomplete_, first_));
}

}  // namespace errprop
