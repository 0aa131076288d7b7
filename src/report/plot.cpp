#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "distribution/tails.hpp"
#include "errprop/format.hpp"
#include "errprop/limits.hpp"
#include "report/gnuplot.hpp"
#include "report/quote.hpp"

namespace errprop {
namespace {

struct Terminal {
  std::string_view extension;
  const char* setting;
  double per_inch;
};

constexpr Terminal terminals[] = {
    {".svg", "svg size {:.0f},{:.0f} font 'sans-serif,13' background '#ffffff'", 100},
    {".png",
     "pngcairo size {:.0f},{:.0f} font 'sans,10' fontscale 1.8 linewidth 1.8 pointscale 1.8", 180},
    {".pdf", "pdfcairo size {}in,{}in font 'sans,14'", 1},
};

// Colours that stay apart for the colour-blind (Okabe and Ito).
constexpr const char* common_settings = R"(set encoding utf8
set border 3 lc '#555555'
set tics nomirror out scale 0.6
set key top right samplen 3 spacing 1.15
set style fill solid noborder
set multiplot
)";

const Terminal& terminal_for(const std::string& path) {
  const auto* found = std::ranges::find_if(
      terminals, [&](const Terminal& t) { return fold_case(path).ends_with(t.extension); });
  if (found == std::end(terminals))
    throw Error(fmt::format("can't tell what to draw in {}", path),
                "end its name in .svg, .png or .pdf");
  return *found;
}

std::string shortened(std::string_view text, std::size_t most = 60) {
  std::size_t length = 0;
  for (std::size_t count = 0; count < most && length < text.size(); ++count)
    length += character_length(text.substr(length));
  return length < text.size() ? fmt::format("{}…", text.substr(0, length)) : std::string(text);
}

/// Panels stacked from the top of the page, each of the same height.
class Page {
 public:
  explicit Page(std::size_t panels) : panels_(static_cast<double>(panels)) {}

  template <typename... Arguments>
  void add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    (script += fmt::format(format, std::forward<Arguments>(arguments)...)) += '\n';
  }

  /// Start a graph, between these shares of the page's width and of the present panel's height.
  void frame(Interval across, Interval up) {
    const double bottom = panels_ - 1 - static_cast<double>(panel);
    add("unset title; unset label; unset arrow; set xtics autofreq; set ytics autofreq; set format "
        "xy '%g'");
    add("set lmargin at screen {}; set rmargin at screen {}", across.low, across.high);
    add("set bmargin at screen {}; set tmargin at screen {}", (bottom + up.low) / panels_,
        (bottom + up.high) / panels_);
  }

  std::string script;
  std::size_t panel = 0;

 private:
  double panels_;
};

/// An axis from which a large offset is taken, so that its ticks can be told apart.
struct Axis {
  Axis(Interval span, const std::string& name) : label(name) {
    const double width = span.high - span.low;
    if (std::abs(span.low) < 2e3 * width || !(width > 0)) return;
    const Rounding rounding(span.low, 10 * width, 2);
    offset = std::stod(rounding((span.low + span.high) / 2));
    label = fmt::format("{} {} {}", name, offset < 0 ? "+" : "−", rounding(std::abs(offset)));
  }
  std::string label;
  double offset = 0;
};

/// A bin's height without the noise of the draws, unless its neighbours show a real step.
double smoothed(const std::vector<double>& heights, std::size_t bin) {
  if (bin == 0 || bin + 1 == heights.size()) return heights[bin];
  const double mean = (heights[bin - 1] + 2 * heights[bin] + heights[bin + 1]) / 4;
  return std::abs(mean - heights[bin]) < 0.03 * std::ranges::max(heights) ? mean : heights[bin];
}

void draw_shares(Page& page, const Result& result, const std::vector<Share>& shares) {
  constexpr std::size_t most_bars = 10;
  std::vector<std::pair<double, std::string>> bars;
  bars.reserve(shares.size());
  for (const auto& [name, share] : shares) bars.emplace_back(100 * share, name);
  for (; bars.size() > most_bars; bars.pop_back())
    bars[most_bars - 1] = {bars[most_bars - 1].first + bars.back().first, "others"};
  if (result.best.method != Method::monte_carlo && std::abs(result.correlation_share) >= 0.005)
    bars.emplace_back(100 * result.correlation_share, "correl.");

  page.frame({0.78, 0.96}, {0.16, 0.88});
  page.add("set title 'Share of the variance'; set xlabel '%'; unset ylabel; set ytics () scale 0");
  Interval span{0, 100};
  std::string data;
  for (std::size_t i = 0; i < bars.size(); ++i) {
    const auto& [share, name] = bars[i];
    span = {std::min(span.low, share), std::max(span.high, share)};
    page.add("set ytics add ({} {})", gnuplot_string(shortened(name, 9)), i);
    page.add("set label '{:.0f}%' at {},{} left offset 0.4,0 front", share, std::max(share, 0.0),
             i);
    data += fmt::format("{} {}\n", share, i);
  }
  page.add("set xtics ({0:.0f}, {1:.0f}); set xrange [{0}:{2}]; set yrange [{3}:-0.7]", span.low,
           span.high, span.high + 0.3 * (span.high - span.low),
           static_cast<double>(std::max<std::size_t>(bars.size(), 5)) - 0.3);
  page.add("plot '-' using ($1/2):2:($1/2):(0.3) with boxxyerror lc '#6baed6' notitle\n{}e", data);
}

void draw_result(Page& page, const Report& report, const Result& result, const Style& style) {
  const double coverage = report.coverage;
  const MonteCarlo& sampled = result.monte_carlo.value();
  const Density& density = sampled.density;
  const Interval range = density.range;
  const std::vector<double>& heights = density.heights;
  const double width = (range.high - range.low) / static_cast<double>(heights.size());
  const double top = std::ranges::max(heights);
  const Origin origin = result.best.origin;
  const std::string less =
      origin.high == 0
          ? ""
          : fmt::format(" − ({})", rounding_of(result.best, style.digits).finer(1).place(0));
  const Axis axis(range, shortened(result.name) + less +
                             (result.unit.empty() ? "" : fmt::format(" ({})", result.unit)));
  const std::vector<Share> shares = shares_of(report, result);
  const bool has_shares = !shares.empty() && shares[0].share > 0;

  // The density falls straight to 0 at each end of its range, which keeps a hard edge hard.
  const auto outline = [&](Interval part) {
    const auto point = [&](double x) {
      const double position = std::clamp((x - density.range.low) / width - 0.5, 0.0,
                                         static_cast<double>(density.heights.size()) - 1.000001);
      const auto bin = static_cast<std::size_t>(position);
      return fmt::format(
          "{} {}\n", x - axis.offset,
          std::lerp(smoothed(density.heights, bin), smoothed(density.heights, bin + 1),
                    position - static_cast<double>(bin)));
    };
    std::string points = fmt::format("{} 0\n{}", part.low - axis.offset, point(part.low));
    for (std::size_t i = 0; i < density.heights.size(); ++i) {
      const double x = density.range.low + (static_cast<double>(i) + 0.5) * width;
      if (x > part.low && x < part.high) points += point(x);
    }
    return fmt::format("{}{}{} 0\ne", points, point(part.high), part.high - axis.offset);
  };

  // Room for the normals, unless they are so wide that the density would be lost.
  const double span = range.high - range.low;
  Interval shown{range.low - 0.03 * span, range.high + 0.03 * span};
  double ceiling = top;
  std::string normals;
  const auto add_normal = [&](const auto& figures, const char* name, const char* look) {
    if (!figures) return;
    const double centre = figures->value - axis.offset;
    if (figures->u < width / 2) {
      page.add("set arrow from {0},graph 0 to {0},graph 0.78 nohead front {1} lw 2", centre, look);
      normals += fmt::format(", NaN with lines {} lw 2 title '{} (u = {})'", look, name,
                             significant(figures->u, 2));
    } else {
      normals += fmt::format(", exp(-((x-({:e}))/{:e})**2/2)*{:e} with lines {} lw 2 title '{}'",
                             centre, figures->u, normal_density(0) / figures->u, look, name);
      ceiling = std::max(ceiling, std::min(normal_density(0) / figures->u, 2 * top));
    }
    shown = {std::clamp(figures->value - 2.5 * figures->u, range.low - span / 2, shown.low),
             std::clamp(figures->value + 2.5 * figures->u, shown.high, range.high + span / 2)};
  };
  page.frame({0.1, has_shares ? 0.67 : 0.96}, {0.16, 0.88});
  add_normal(result.linear, "linear", "dt (14,8) lc '#d55e00'");
  add_normal(result.second_order, "second order", "dt (4,7) lc '#222222'");
  page.add("set title {}", gnuplot_string(fmt::format("{} = {}  {}", shortened(result.name, 30),
                                                      quoted(result.best, result.unit, style),
                                                      caveat(result, coverage))));
  page.add("set xlabel {}; set ylabel 'probability density'; set samples 600",
           gnuplot_string(axis.label));
  page.add("set xrange [{:e}:{:e}]; set yrange [0:{:e}]", shown.low - axis.offset,
           shown.high - axis.offset, 1.3 * ceiling);
  page.add(
      "plot '-' with filledcurves y=0 lc '#c6dbef' title '{} interval', '-' with lines lc "
      "'#0072b2' lw 1.5 title 'Monte Carlo'{}\n{}\n{}",
      coverage_name(coverage), normals,
      outline({std::fmax(range.low, sampled.interval.low),
               std::fmin(range.high, sampled.interval.high)}),
      outline(range));
  if (has_shares) draw_shares(page, result, shares);
}

void draw_fit(Page& page, const Fit& fit, double coverage) {
  const auto& [x_label, y_label, points, curve, has_log_x, has_log_y] = fit.picture;
  const auto [left, right] = std::ranges::minmax(points, {}, &Fit::Picture::Point::x);
  const auto [lowest, highest] = std::ranges::minmax(points, {}, &Fit::Picture::Point::y);
  const Axis x({left.x, right.x}, x_label);
  const Axis y({lowest.y, highest.y}, y_label);
  const double margin = right.x > left.x ? 0.02 * (right.x - left.x) : 1;
  const double k = coverage_factor(coverage, std::isnan(fit.sigma) ? infinity : fit.dof);
  std::string data;
  std::string line;
  for (const auto& p : points)
    data += fmt::format("{} {} {} {}\n", p.x - x.offset, p.y - y.offset, p.u, p.residual);
  for (const auto& p : curve)
    line += fmt::format("{} {} {}\n", p.x - x.offset, p.y - y.offset, k * p.u);
  page.add("$data << END\n{}END\n$curve << END\n{}END", data, line);
  const char* marks =
      points.size() > 300 ? "pt 7 ps 0.15 lw 0.3 lc '#888888'" : "pt 7 ps 0.5 lc '#333333'";
  const std::string band =
      fmt::format("with filledcurves lc '#c6dbef' title '{} band'", coverage_name(coverage));

  page.frame({0.12, 0.96}, {0.38, 0.92});
  page.add("set title {}; unset xlabel; set ylabel {}; set format x ''; set errorbars small",
           gnuplot_string(shortened(fit.model, 80)), gnuplot_string(y.label));
  constexpr double log_margin = 1.3;
  page.add("set xrange [{:e}:{:e}]; set autoscale y; set key top {}",
           has_log_x ? left.x / log_margin : left.x - x.offset - margin,
           has_log_x ? right.x * log_margin : right.x - x.offset + margin,
           highest.x > (left.x + right.x) / 2 ? "left reverse Left" : "right noreverse Right");
  if (has_log_x) page.add("set logscale x");
  if (has_log_y) page.add("set yrange [{:e}:{:e}]; set logscale y", lowest.y / 2, highest.y * 2);
  page.add("plot {}$data using 1:2:3 with yerrorbars {} title '{}', {}",
           curve.empty() ? "" : "$curve using 1:($2-$3):($2+$3) " + band + ", ", marks,
           points.size() < fit.points ? fmt::format("data ({} of {})", points.size(), fit.points)
                                      : "data",
           curve.empty() ? "$data using 1:($2-$4) with points pt 6 lc '#0072b2' title 'fit'"
                         : "$curve using 1:2 with lines lw 2 lc '#0072b2' title 'fit'");
  page.add("unset logscale y");
  page.frame({0.12, 0.96}, {0.12, 0.34});
  double reach = 0;
  for (const auto& p : points) reach = std::max(reach, std::abs(p.residual) + p.u);
  reach = reach > 0 ? reach : 1;
  page.add("set xlabel {}; set ylabel 'residual'; set yrange [{:e}:{:e}]; set ytics {:.0e}",
           gnuplot_string(x.label), -1.1 * reach, 1.1 * reach, 0.6 * reach);
  page.add("plot {}0 lw 2 lc '#0072b2' notitle, $data using 1:4:3 with yerrorbars {} notitle",
           curve.empty() ? "" : "$curve using 1:(-$3):3 with filledcurves lc '#c6dbef' notitle, ",
           marks);
  page.add("unset logscale x");
}

}  // namespace

void check_plot_name(const std::string& path) { (void)terminal_for(path); }

void write_plot(const Report& report, const std::string& path, const Style& style) {
  std::vector<const Result*> results;
  for (const Result& result : report.results) {
    if (report.fits.empty() && result.monte_carlo && !result.monte_carlo->density.heights.empty())
      results.push_back(&result.in_full());
  }
  const std::size_t panels = report.fits.size() + results.size();
  if (panels == 0)
    throw Error("there is nothing to plot: no result has a spread", {}, Error::Kind::computation);
  if (panels > limits::plot_panels)
    throw Error(fmt::format("a plot holds at most {} results", limits::plot_panels),
                "hide some with a leading _");

  const Terminal& terminal = terminal_for(path);
  const double height = (report.fits.empty() ? 4 : 5.5) * static_cast<double>(panels);
  Page page(panels);
  page.add("set terminal {} noenhanced\n{}",
           fmt::format(fmt::runtime(terminal.setting), 9 * terminal.per_inch,
                       height * terminal.per_inch),
           common_settings);
  for (; page.panel < panels; ++page.panel) {
    report.fits.empty() ? draw_result(page, report, *results[page.panel], style)
                        : draw_fit(page, report.fits[page.panel], report.coverage);
  }
  page.add("unset multiplot");
  run_gnuplot(page.script, path);
}

}  // namespace errprop
