// Errors, warnings and notes, as lines for standard error.

#include <fmt/format.h>

#include "base/text.hpp"
#include "report/formats.hpp"

namespace errprop {
namespace {

/// At most this many bytes are shown on each side of a spot, and of the spot itself.
constexpr std::size_t context = 60;

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

std::string head(std::string_view text) {
  if (text.size() <= context) return std::string(text);
  std::size_t end = context;
  while (end > 0 && is_continuation(text[end])) --end;
  return fmt::format("{}…", text.substr(0, end));
}

std::string tail(std::string_view text) {
  if (text.size() <= context) return std::string(text);
  text.remove_prefix(text.size() - context);
  while (!text.empty() && is_continuation(text[0])) text.remove_prefix(1);
  return fmt::format("…{}", text);
}

std::string heading(std::string_view place, const std::string& word) {
  return fmt::format("{}: {}:", place.empty() ? "errprop" : place, word);
}

}  // namespace

std::string render_error(const Error& error, const Style& style) {
  std::string text = fmt::format(
      "{} {}\n", heading(error.place, style.paint(Style::Ink::error, "error")), error.what());
  if (!error.text.empty()) {
    const std::string_view all = error.text;
    const std::string before = style.finish(tail(all.substr(0, error.offset)));
    const std::string spot = style.finish(head(all.substr(error.offset, error.length)));
    const std::string marks(std::max<std::size_t>(display_width(spot), 1), '^');
    text += fmt::format("  {}{}{}\n  {:{}}{}\n", before, spot,
                        head(all.substr(error.offset + error.length)), "", display_width(before),
                        style.paint(Style::Ink::error, marks));
  }
  if (!error.hint.empty())
    text += fmt::format("  {} {}\n", style.paint(Style::Ink::bold, "hint:"), error.hint);
  return style.finish(text);
}

std::string render_warnings(const Report& report, std::string_view place, const Style& style) {
  std::string text;
  const auto add = [&](std::string_view name, const std::vector<Warning>& warnings) {
    for (const Warning& warning : warnings) {
      text += fmt::format("{} {}: {} [{}]\n",
                          heading(place, style.paint(Style::Ink::warning, "warning")), head(name),
                          warning.message, code(warning.code));
    }
  };
  for (const Fit& fit : report.fits) add(fit.model, fit.warnings);
  for (const Result& result : report.results) add(result.name, result.warnings);
  for (const Probability& probability : report.probabilities)
    add(probability.name, probability.warnings);
  return style.finish(text);
}

std::string render_note(const Note& note, const Style& style) {
  if (note.severity == Severity::information)
    return style.finish(fmt::format("errprop: {}\n", note.message));
  return style.finish(fmt::format("{} {} [{}]\n",
                                  heading("", style.paint(Style::Ink::warning, "warning")),
                                  note.message, code(note.code)));
}

}  // namespace errprop
