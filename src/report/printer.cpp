#include "report/formats.hpp"

namespace errprop {
namespace {

/// A way to write reports. A new one is a file, a line in `renderers` and a name in `Format`.
struct Renderer {
  std::string_view name;
  /// What stands once before the first report; may be null.
  std::string (*header)(const Style& style, double coverage);
  std::string (*render)(const Report& report, const Style& style);
  /// What stands for a batch line that failed; may be null.
  std::string (*failure)(const Error& error, std::size_t line, const Style& style);
  /// Whether `render` shows the warnings; else they go to standard error.
  bool (*shows_warnings)(const Style& style);
  bool (*shows_details)(const Style& style);
};

bool never(const Style& /*style*/) { return false; }
bool always(const Style& /*style*/) { return true; }
bool with_budget(const Style& style) { return style.budget; }

template <char separator>
constexpr Renderer separated(std::string_view name) {
  return {name,
          [](const Style& style, double) { return separated_header(separator, style); },
          [](const Report& report, const Style& style) {
            return render_separated(separator, report, style);
          },
          nullptr,
          never,
          with_budget};
}

constexpr Renderer renderers[] = {
    {"text", text_header, render_text, nullptr, [](const Style& style) { return !style.quiet; },
     [](const Style& style) { return !style.quiet; }},
    {"json", nullptr, render_json, json_failure, always, always},
    {"plain", nullptr, render_plain,
     [](const Error&, std::size_t, const Style&) { return std::string("nan nan\n"); }, never,
     never},
    separated<','>("csv"),
    separated<'\t'>("tsv"),
    {"latex", nullptr, render_latex, nullptr, never, always},
    {"markdown", markdown_header, render_markdown, nullptr, never, always},
};

const Renderer& renderer_of(const Printer& printer) {
  return renderers[static_cast<std::size_t>(printer.format)];
}

Style diagnostic_style(const Printer& printer) {
  return {.ascii = printer.style.ascii, .colour = printer.colours_diagnostics};
}

}  // namespace

std::vector<std::string_view> format_names() {
  std::vector<std::string_view> names;
  for (const Renderer& renderer : renderers) names.push_back(renderer.name);
  return names;
}

bool Printer::needs_details() const {
  return style.steps || style.targets || renderer_of(*this).shows_details(style);
}

bool Printer::needs_shares() const {
  return format == Format::text && !style.quiet && !is_compact(style);
}

std::string Printer::header(double coverage) const {
  const Renderer& renderer = renderer_of(*this);
  return renderer.header == nullptr ? "" : renderer.header(style, coverage);
}

Printout Printer::print(const Report& report, std::string_view place) const {
  const Renderer& renderer = renderer_of(*this);
  return {renderer.render(report, style),
          renderer.shows_warnings(style) ? ""
                                         : render_warnings(report, place, diagnostic_style(*this))};
}

Printout Printer::print(const Error& error, std::size_t line) const {
  const Renderer& renderer = renderer_of(*this);
  return {style.batch && renderer.failure != nullptr ? renderer.failure(error, line, style) : "",
          render_error(error, diagnostic_style(*this))};
}

Printout Printer::print(const Group& group) const {
  const Error* error = std::get_if<Error>(&group.answer);
  return {render_json(group, style),
          error == nullptr ? "" : render_error(*error, diagnostic_style(*this))};
}

Printout Printer::print(const Note& note) const {
  if (style.quiet && note.severity == Severity::information) return {};
  return {.diagnostics = render_note(note, diagnostic_style(*this))};
}

}  // namespace errprop
