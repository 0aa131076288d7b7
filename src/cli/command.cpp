#include "command.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <ranges>

#include "errprop/errprop.hpp"
#include "errprop/limits.hpp"
#include "errprop/text.hpp"
#include "help.hpp"
#include "output.hpp"

namespace errprop {
namespace {

/// An option's value. CLI11 would read 0123 as 83 and -1 as 2⁶⁴ − 1, so it converts nothing.
struct Value {
  std::string_view option;
  std::string_view text;

  [[noreturn]] void refuse(std::string_view wanted) const {
    throw Error(fmt::format("{} takes {}, not '{}'", option, wanted, text));
  }

  [[nodiscard]] std::uint64_t whole(std::uint64_t least, std::uint64_t most) const {
    std::uint64_t exact = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), exact);
    bool is_whole = error == std::errc{} && end == text.end();
    if (const double x = read_number(text).value_or(-1); !is_whole && x >= 0 && x < 0x1p53) {
      exact = static_cast<std::uint64_t>(x);
      is_whole = x == std::floor(x);
    }
    if (!is_whole || exact < least || exact > most) {
      refuse(fmt::format("a whole number from {} to {}", least, most));
    }
    return exact;
  }

  /// The position of the value among `words`.
  [[nodiscard]] std::size_t choice(const std::vector<std::string_view>& words) const {
    const auto found = std::ranges::find(words, fold_case(text));
    if (found == words.end()) refuse(fmt::format("one of {}", fmt::join(words, ", ")));
    return static_cast<std::size_t>(found - words.begin());
  }

  [[nodiscard]] double coverage() const {
    const bool is_percent = text.ends_with('%');
    const double p = read_number(text.substr(0, text.size() - (is_percent ? 1 : 0))).value_or(0);
    // By its digits, so that 68.27 is the same double as 0.6827.
    const double share = is_percent || p > 1 ? read_number(fmt::format("{}e-2", p)).value_or(0) : p;
    if (!(share >= 0.1 && share <= 1 - 1e-9)) {
      refuse("a probability from 10% to below 100%, such as 95 or 0.95 (for a factor, use -k)");
    }
    return share;
  }

  [[nodiscard]] std::vector<double> weights() const {
    std::vector<double> weights;
    for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
      end = std::min(text.find_first_of(",:", start), text.size());
      weights.push_back(
          read_number(CLI::detail::trim_copy(std::string(text.substr(start, end - start))))
              .value_or(0));
      if (!(weights.back() > 0)) refuse("a positive weight for each model, such as 1,3");
    }
    return weights;
  }
};

class CommandReader {
 public:
  CommandReader() {
    app_.set_help_flag();
    add_sources();
    add_methods();
    add_output();
    add_tables();
    group_ = "Other";
    flag("-h,--help", "show this text", wants_help_);
    flag("--version", "show the version", wants_version_);
  }

  std::optional<Command> run(const std::vector<std::string>& arguments) {
    std::vector<std::string> options = separate(arguments);
    std::ranges::reverse(options);
    try {
      app_.parse(options);
    } catch (const CLI::ParseError&) {
      throw Error("the options can't be read", "errprop --help lists them");
    }
    if (wants_version_ || wants_help_) {
      write_output(wants_help_ ? help_text() : fmt::format("errprop {}\n", version()));
      return std::nullopt;
    }
    refuse_conflicts();
    choose_style();
    return std::move(command_);
  }

 private:
  template <typename Use>
  void option(const char* names, const char* placeholder, const char* help, const Use& use) {
    const std::string_view name =
        std::string_view(names).substr(std::string_view(names).find(',') + 1);
    const std::function<void(const std::string&)> read = [=](const std::string& text) {
      use(Value{name, text});
    };
    app_.add_option_function(names, read, help)
        ->type_name(placeholder)
        ->group(group_)
        ->take_last()
        ->trigger_on_parse();
  }

  void flag(const char* names, const char* help, std::function<void()> use) {
    app_.add_flag_callback(names, std::move(use), help)->group(group_)->trigger_on_parse();
  }
  void flag(const char* names, const char* help, bool& target) {
    flag(names, help, [&target] { target = true; });
  }
  void path(const char* names, const char* help, std::optional<std::string>& target) {
    option(names, "FILE", help, [&target](Value value) { target = value.text; });
  }

  void add_sources() {
    group_ = "Input";
    path("-f,--file", "batch or model file; - is standard input", command_.file);
    path("--csv", "apply the job to each row of a table", command_.csv);
    path("--readings", "take inputs from columns of repeated readings", command_.readings);
    path("--fit", "fit the formulas that are named after a column", command_.fit);
    option("--by", "COLUMNS", "reduce or fit each group of rows", [&](Value value) {
      command_.by =
          value.text | std::views::split(',') | std::ranges::to<std::vector<std::string>>();
    });
    option("--load", "FILE", "take inputs from errprop's own JSON",
           [&](Value value) { command_.saved.emplace_back(value.text); });
    path("--covariance", "that of some inputs, or of a column's rows", command_.covariance);
    path("--draws", "take inputs from joint draws, such as a Markov chain", command_.draws);
    option("--corr", "X,Y=R", "the correlation of two inputs", [](Value) {});  // see `separate`
    flag("--scale-errors", "a fit's errors are relative weights", command_.options.scales_errors);
    option("--prior-odds", "A,B", "the prior weights of the fitted models",
           [&](Value value) { command_.options.prior_odds = value.weights(); });
  }

  void add_methods() {
    group_ = "Method";
    Options& options = command_.options;
    option("--method", "NAME", "auto, linear, second or mc; all adds each to a table",
           [&](Value value) {
             const std::size_t index = value.choice({"auto", "linear", "second", "mc", "all"});
             options.all_methods = index == 4;
             options.method = static_cast<Method>(index % 4);
           });
    option("--coverage", "P", "quote the expanded uncertainty for this probability",
           [&](Value value) {
             options.coverage = value.coverage();
             options.expands_rows = true;
           });
    option("-k", "K", "a fixed coverage factor instead", [&](Value value) {
      options.coverage_factor = read_number(value.text);
      options.expands_rows = true;
      if (!(options.coverage_factor >= 0.1 && options.coverage_factor <= 1000))
        value.refuse("a number from 0.1 to 1000, such as 2 or 1.96");
    });
    flag("--budget", "the budget and the JCGM 101 check; or each row's", options.budget);
    flag("--steps", "show the derivatives and the error formula", options.steps);
    option("--target", "U", "what each input's u may be, to reach 1% or 0.01", [&](Value value) {
      const bool is_relative = value.text.ends_with('%');
      const double size =
          read_number(value.text.substr(0, value.text.size() - (is_relative ? 1 : 0))).value_or(0);
      if (!(size > 0)) value.refuse("a share such as 1%, or a number in the result's unit");
      options.target = {is_relative ? size / 100 : size, is_relative};
    });
    flag("--gum-terms", "add the third-derivative term of GUM 5.1.2", options.gum_terms);
    option("-n,--samples", "N", "a fixed number of draws",
           [&](Value value) { options.samples = value.whole(1, limits::draws); });
    option("--sampler", "NAME", "sobol or random", [&](Value value) {
      options.sampler = static_cast<Sampler>(value.choice({"sobol", "random"}));
    });
    option("--seed", "N", "seed of the draws (1)",
           [&](Value value) { options.seed = value.whole(0, UINT64_MAX); });
    option("--threads", "N", "threads to use (all cores); changes no result", [&](Value value) {
      options.threads = static_cast<unsigned>(value.whole(1, limits::threads));
    });
    flag("--strict", "status 3 unless the linear result holds", command_.strict);
  }

  void add_output() {
    group_ = "Output";
    const std::vector<std::string_view> names = format_names();
    const auto set_format = [this, names](Value value) {
      command_.printer.format = static_cast<Format>(value.choice(names));
    };
    option("--format", "NAME", listed({names.begin(), names.end()}, "or").c_str(), set_format);
    flag("--json", "short for --format json", [=] { set_format({"", "json"}); });
    flag("-p,--plain", "short for --format plain: value and uncertainty",
         [=] { set_format({"", "plain"}); });
    flag("-q,--quiet", "only the result to quote", command_.printer.style.quiet);
    option("--digits", "N", "significant digits of the uncertainty (2), or pdg", [&](Value value) {
      command_.options.digits = fold_case(value.text) == "pdg"
                                    ? pdg_digits
                                    : static_cast<int>(value.whole(1, limits::digits));
    });
    flag("--round-up", "never round an uncertainty down", command_.printer.style.rounds_up);
    flag("--concise", "write 5.00(56)", command_.printer.style.concise);
    path("--plot", "draw the result in a .svg, .png or .pdf file", command_.plot);
    flag("--ascii", "write only ASCII", command_.printer.style.ascii);
    option("--color", "WHEN", "auto, always or never", [&](Value value) {
      if (const std::size_t when = value.choice({"auto", "always", "never"})) colour_ = when == 1;
    });
  }

  void add_tables() {
    group_ = "Tables";
    option("--separator", "NAME", "comma, semicolon, tab, bar or space (detected)",
           [&](Value value) {
             command_.format.separator =
                 ",;\t| "[value.choice({"comma", "semicolon", "tab", "bar", "space"})];
           });
    option("--decimal", "NAME", "point or comma (detected)",
           [&](Value value) { command_.format.decimal = ".,"[value.choice({"point", "comma"})]; });
    option("--encoding", "NAME", "that of the table, such as cp1252 (UTF-8)",
           [&](Value value) { command_.format.encoding = value.text; });
    flag("--no-units", "take each column as the plain number in it", command_.format.ignores_units);
    flag("--omit-shared", "leave out the columns of shared errors and dof",
         command_.options.omits_shared);
    flag("--omit-header", "write only the rows, for joining pieces",
         [&] { command_.write_header = false; });
  }

  /// The options with their values. All else is a word of a statement, which CLI11 mustn't see:
  /// it would take -h*c for a call for help, and strip the brackets from [4,5].
  std::vector<std::string> separate(const std::vector<std::string>& arguments) {
    std::vector<std::string> options;
    bool ended = false;
    for (auto next = arguments.begin(); next != arguments.end();) {
      const std::string& argument = *next++;
      if (argument == "--" && !std::exchange(ended, true)) continue;
      const bool is_long = argument.starts_with("--") && name_length(argument.substr(2)) != 0;
      const std::string name = argument.substr(0, is_long ? argument.find('=') : 2);
      const CLI::Option* option =
          argument.starts_with('-') && !ended ? app_.get_option_no_throw(name) : nullptr;
      if (is_long && !ended && option == nullptr) refuse_option(name);

      const bool takes_value = option != nullptr && option->get_items_expected_max() > 0;
      std::string value = argument.substr(
          std::min(argument.size(), name.size() + (argument.starts_with(name + "=") ? 1 : 0)));
      const bool is_attached = argument != name;
      if (option == nullptr ||
          (!is_long && is_attached && !(takes_value && number_length(value) == value.size()))) {
        command_.words.push_back(argument);
        continue;
      }
      if (takes_value && !is_attached && next != arguments.end() && !next->starts_with("--"))
        value = *next++;
      if (takes_value == value.empty()) {
        throw Error(takes_value ? fmt::format("{} needs a value: {} {}", name, name,
                                              option->get_type_name())
                                : name + " takes no value",
                    is_long ? "" : fmt::format("for the formula, write '(-{})'", name[1]));
      }
      if (name == "--corr") {
        command_.words.push_back("--corr=" + value);
      } else {
        options.push_back(!takes_value ? name
                          : is_long    ? fmt::format("{}={}", name, value)
                                       : name + value);
      }
    }
    return options;
  }

  [[noreturn]] void refuse_option(const std::string& name) const {
    std::vector<std::string> known;
    for (const CLI::Option* option : app_.get_options()) known.push_back(option->get_name());
    const std::string near = nearest(name, known);
    throw Error("there is no option " + as_typed(name),
                near.empty() ? "errprop --help lists them" : fmt::format("did you mean {}?", near));
  }

  void refuse_conflicts() {
    Command& c = command_;
    const auto refuse = [](bool conflict, const char* cause, const char* hint = "") {
      if (conflict) throw Error(cause, hint);
    };
    refuse(c.strict && !c.options.samples_wanted(),
           "--strict needs Monte Carlo, which --method linear and second skip");
    refuse(c.plot && !c.fit && !c.options.samples_wanted(),
           "--plot needs Monte Carlo, which --method linear and second skip");
    refuse(c.options.coverage_factor && app_.count("--coverage") != 0,
           "-k and --coverage both set the interval", "give one");
    refuse(!c.options.prior_odds.empty() && !c.fit && (c.csv || c.file),
           "--prior-odds is for the models of --fit");
    refuse(c.options.scales_errors && !c.fit && (c.csv || c.file), "--scale-errors is for a fit");
    const Format format = c.printer.format;
    refuse(
        (c.options.steps || c.options.target) && format >= Format::plain && format <= Format::tsv,
        "--steps and --target have no place in this format",
        "choose text, json, latex or markdown");
    refuse(!c.by.empty() && !c.csv && !c.fit, "--by is for --csv or --fit");
    refuse(!c.csv && c.by.empty() && c.options.omits_shared, "--omit-shared is for --csv");
    refuse(!c.csv && c.options.all_methods, "--method all is for --csv",
           "a single job shows all methods anyway");
    refuse(!c.csv && !c.fit && !c.readings && !c.draws && !c.covariance &&
               (c.format.ignores_units || !c.format.encoding.empty()),
           "--encoding and --no-units are for a table");
    refuse(!c.csv && c.by.empty() && !c.write_header, "--omit-header is for --csv");
    std::vector inputs{c.file, c.csv, c.readings, c.fit, c.covariance, c.draws};
    inputs.append_range(c.saved);
    refuse(std::ranges::count(inputs, "-") > 1, "only one file can be standard input");
    if (!c.plot) return;
    check_plot_name(*c.plot);
    for (const auto& input : inputs) {
      std::error_code absent;
      refuse(input && std::filesystem::equivalent(*input, *c.plot, absent),
             "the plot would overwrite a file that the job reads");
    }
  }

  void choose_style() {
    Style& style = command_.printer.style;
    const auto is_set = [](const char* name, std::string_view value = {}) {
      const char* given = std::getenv(name);
      return given != nullptr && (value.empty() ? *given != 0 : given == value);
    };
    const bool allowed = !is_set("NO_COLOR") && !is_set("TERM", "dumb");
    const bool is_text = command_.printer.format == Format::text;
    style.colour = is_text && colour_.value_or(allowed && isatty(STDOUT_FILENO) != 0);
    command_.printer.colours_diagnostics = colour_.value_or(allowed && isatty(STDERR_FILENO) != 0);
    style.histogram = is_text && (style.colour || isatty(STDOUT_FILENO) != 0);
    style.digits = command_.options.digits;
    style.budget = command_.options.budget;
    style.gum_terms = command_.options.gum_terms;
    style.steps = command_.options.steps;
    style.targets = command_.options.target.has_value();
    style.expanded = command_.options.expands_rows;
    command_.options.density = style.histogram || command_.plot;
  }

  /// CLI11's own layout differs from one version to the next.
  [[nodiscard]] std::string help_text() const {
    std::string text = fmt::format("{}{}", help::summary, help::examples);
    std::string group;
    for (const CLI::Option* option : app_.get_options()) {
      if (std::exchange(group, option->get_group()) != option->get_group())
        text += fmt::format("\n{}:\n", group);
      std::string names = option->get_snames().empty() ? "" : "-" + option->get_snames()[0];
      if (!option->get_lnames().empty())
        names += (names.empty() ? "    --" : ", --") + option->get_lnames()[0];
      if (option->get_items_expected_max() > 0) names += " " + option->get_type_name();
      text += fmt::format("  {:<22}{}\n", names, option->get_description());
    }
    return text +
           "\nExit status: 0 done, 1 not computed, 2 bad input, 3 --strict. man errprop has the "
           "rest.\n";
  }

  CLI::App app_;
  const char* group_ = "";
  Command command_;
  std::optional<bool> colour_;
  bool wants_help_ = false;
  bool wants_version_ = false;
};

}  // namespace

std::optional<Command> read_command(const std::vector<std::string>& arguments) {
  return CommandReader().run(arguments);
}

}  // namespace errprop
