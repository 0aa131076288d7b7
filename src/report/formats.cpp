#include "report/formats.hpp"

namespace errprop {
namespace {

bool never(const Style& /*style*/) { return false; }

template <char separator>
constexpr Format separated(std::string_view name) {
  return {name, [](const Style& style, double) { return separated_header(separator, style); },
          [](const Report& report, const Style& style) {
            return render_separated(separator, report, style);
          },
          nullptr, never};
}

constexpr Format table[] = {
    {"text", text_header, render_text, nullptr, [](const Style& style) { return !style.quiet; }},
    {"json", nullptr, render_json, json_failure, [](const Style&) { return true; }},
    {"plain", nullptr, render_plain,
     [](const Error&, std::size_t, const Style&) { return std::string("nan nan\n"); }, never},
    separated<','>("csv"),
    separated<'\t'>("tsv"),
    {"latex", nullptr, render_latex, nullptr, never},
    {"markdown", markdown_header, render_markdown, nullptr, never},
};

}  // namespace

std::span<const Format> formats() { return table; }

}  // namespace errprop
