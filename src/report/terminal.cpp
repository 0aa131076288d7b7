#include "report/terminal.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/text.hpp"

namespace errprop {

std::string padded(const std::string& text, std::size_t width, char alignment) {
  const std::string fill(width - std::min(width, display_width(text)), ' ');
  return alignment == 'r' ? fill + text : text + fill;
}

std::string wrapped(std::string_view text, std::size_t indent, std::size_t hanging) {
  std::string lines(indent, ' ');
  std::size_t column = indent;
  for (bool first = true; !text.empty(); first = false) {
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    if (!first && column + 1 + display_width(word) > page_width) {
      lines += '\n' + std::string(column = hanging, ' ');
    } else if (!first) {
      lines += ' ';
      ++column;
    }
    lines += word;
    column += display_width(word);
  }
  return lines + '\n';
}

std::vector<std::string> aligned(Sheet sheet, const Style& style) {
  std::vector<std::size_t> widths(sheet.alignment.size());
  for (auto& row : sheet.rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], display_width(row[i] = style.finish(row[i])));
  }
  std::vector<std::string> lines;
  for (const auto& row : sheet.rows) {
    std::string& line = lines.emplace_back();
    for (std::size_t i = 0; i < row.size(); ++i)
      line += (i == 0 ? "  " : "   ") + padded(row[i], widths[i], sheet.alignment[i]);
    line.erase(line.find_last_not_of(' ') + 1);
  }
  return lines;
}

std::string laid_out(const Sheet& sheet, const Style& style) {
  std::string text;
  std::vector<double> widths(sheet.alignment.size());
  for (const auto& row : sheet.rows) {
    for (auto&& [width, cell] : std::views::zip(widths, row))
      width = std::max(width, static_cast<double>(display_width(cell) + 3));
  }
  // A table may be a little wider than prose.
  for (const Sheet& panel : panels_of(sheet, widths, page_width + 16)) {
    if (panel.rows.size() < 2) continue;
    std::vector<std::string> lines = aligned(panel, style);
    lines[0] = style.paint(Style::Ink::dim, lines[0]);
    text += fmt::format("\n{}\n", fmt::join(lines, "\n"));
  }
  Sheet notes{{}, "ll"};
  for (const auto& [label, note] : sheet.notes) notes.rows.push_back({label, note});
  if (!notes.rows.empty()) text += fmt::format("\n{}\n", fmt::join(aligned(notes, style), "\n"));
  return text;
}

std::string laid_out(const Paragraph& paragraph, const Style& style) {
  // Short sides line up in columns, as those of the derivatives do.
  constexpr std::size_t widest_aligned = 28;
  const auto side_of = [&](const Notation& side) {
    return style.finish(style.ascii ? side.plain : side.text);
  };
  std::vector<std::size_t> widths(2);
  for (const StepLine& line : paragraph) {
    for (std::size_t i = 0; i < widths.size() && i + 1 < line.sides.size(); ++i) {
      const std::size_t width = display_width(side_of(line.sides[i]));
      if (width <= widest_aligned) widths[i] = std::max(widths[i], width);
    }
  }
  std::string text;
  for (const auto& [sides, continues, remark] : paragraph) {
    const std::size_t hanging = widths[0] + 7;
    std::string line = remark;
    for (const auto& [i, side] : std::views::enumerate(sides)) {
      const std::string cell = i == 0 && continues ? "" : side_of(side);
      if (i > 1 && display_width(line + cell) + 5 > page_width)
        text += wrapped(std::exchange(line, padded("", widths[0])), 2, hanging);
      line += (i == 0 ? "" : " = ") +
              padded(cell, i == 0 || (i == 1 && sides.size() > 2 &&
                                      display_width(side_of(sides[2])) < widest_aligned)
                               ? widths[i]
                               : 0);
    }
    text += wrapped(line, 2, hanging);
  }
  return text.empty() ? text : "\n" + text;
}

}  // namespace errprop
