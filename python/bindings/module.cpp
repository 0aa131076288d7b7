// errprop._core: the library's jobs, for the package in python/errprop. Options are read by the
// program's own reader, so that both have the same ones, with the same limits.

#include <fmt/format.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>

#include "command.hpp"
#include "errprop/errprop.hpp"
#include "errprop/text.hpp"
#include "tables.hpp"

namespace errprop::python {
namespace {

namespace py = pybind11;

/// A file's path, or a list of columns.
using GivenTable = std::variant<std::string, py::list>;

py::object from_messages(const char* name) {
  return py::module_::import("errprop._messages").attr(name);
}

/// Other threads of Python run meanwhile, and its signal handlers do from time to time.
template <typename Work>
auto without_gil(Work work) {
  const py::gil_scoped_release unlocked;
  const Interruption interruption([] {
    const py::gil_scoped_acquire lock;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  });
  return work();
}

/// The cause, its spot and the hint, as the program shows them.
std::string text_of(const Error& error) {
  constexpr std::string_view heading = "errprop: error: ";
  std::string text = Printer{}.print(error).diagnostics;
  text.pop_back();
  return text.starts_with(heading) ? text.substr(heading.size()) : text;
}

void tell(const Note& note) {
  const py::gil_scoped_acquire lock;
  from_messages(note.severity == Severity::warning ? "warn" : "inform")(note.message,
                                                                        code(note.code));
}

Command command_of(const std::vector<std::string>& arguments) {
  Command command = read_command(arguments).value();
  command.options.notify = tell;
  // A report's text is the same whether or not Python runs in a terminal.
  command.printer.style.colour = command.printer.style.histogram = false;
  command.options.density = command.plot.has_value();
  return command;
}

/// The answer to a job, or to one of its groups.
struct Answer {
  Group group;
  Printer printer;

  [[nodiscard]] std::string text(const std::string& format) const {
    const std::vector<std::string_view> names = format_names();
    const auto found = std::ranges::find(names, format);
    if (found == names.end())
      throw Error(fmt::format("there is no format '{}'", format),
                  "use " + listed({names.begin(), names.end()}, "or"));
    const Printer chosen{static_cast<Format>(found - names.begin()), printer.style};
    if (chosen.format == Format::json && !group.key.empty()) return chosen.print(group).output;
    const auto* report = std::get_if<Report>(&group.answer);
    return report == nullptr ? text_of(std::get<Error>(group.answer))
                             : chosen.header(report->coverage) + chosen.print(*report).output;
  }

  void warn() const {
    std::string place;
    for (const auto& [column, text] : group.key) place += fmt::format("{}={}: ", column, text);
    const auto* report = std::get_if<Report>(&group.answer);
    if (report == nullptr)
      return (void)from_messages("warn")(place + std::get<Error>(group.answer).what(), "failed");
    const auto warn_of = [&](const std::string& name, const std::vector<Warning>& warnings) {
      for (const Warning& warning : warnings)
        from_messages("warn")(fmt::format("{}{}: {}", place, name, warning.message),
                              code(warning.code));
    };
    for (const Fit& fit : report->fits) warn_of(fit.model, fit.warnings);
    for (const Result& result : report->results) warn_of(result.name, result.warnings);
    for (const Probability& p : report->probabilities) warn_of(p.name, p.warnings);
  }
};

class BoundJob {
 public:
  /// `tables` has any of "readings", "draws" and "calibration".
  BoundJob(std::vector<std::string> statements, Command command,
           const std::map<std::string, GivenTable>& tables)
      : command_(std::move(command)), job_(job_of(std::move(statements), tables)) {}

  [[nodiscard]] Answer evaluate() const {
    return answer({.answer = without_gil([&] { return job_.evaluate(); })});
  }

  [[nodiscard]] py::dict rows(const py::list& given, const std::vector<std::string>& by) const {
    if (command_.plot || command_.options.gum_terms)
      throw Error("plot and gum_terms describe one job, not a table's rows");
    const Columns columns = std::get<Columns>(table_of(given));
    Arrays arrays;
    return arrays.by_title(without_gil(
        [&] { return job_.rows(columns, std::bind_front(&Arrays::make, &arrays), by); }));
  }

  /// Without `by`, there is one group, and its error is the job's.
  [[nodiscard]] std::vector<Answer> groups(const GivenTable& given,
                                           const std::vector<std::string>& by, bool fits) const {
    if (!by.empty() && command_.plot) throw Error("a plot describes one job, not its groups");
    const Table table = table_of(given);
    std::vector<Group> groups;
    without_gil([&] {
      if (by.empty())
        return groups.push_back({.answer = fits ? job_.fit(table) : job_.reduce(table)});
      job_.groups(table, {by, fits}, [&](Group& group) { groups.push_back(std::move(group)); });
    });
    std::vector<Answer> answers;
    answers.reserve(groups.size());
    for (Group& group : groups) answers.push_back(answer(std::move(group)));
    return answers;
  }

 private:
  [[nodiscard]] Table table_of(const GivenTable& given) const {
    if (const auto* path = std::get_if<std::string>(&given)) return command_.table(*path);
    if (command_.format.ignores_units)
      throw Error("no_units is for a file", "leave the units out of the columns' names");
    return columns_of(std::get<py::list>(given));
  }

  [[nodiscard]] Job job_of(std::vector<std::string> statements,
                           const std::map<std::string, GivenTable>& tables) const {
    const auto table = [&](const char* name) {
      return tables.contains(name) ? std::optional(table_of(tables.at(name))) : std::nullopt;
    };
    const auto file = [&](const std::string& path) { return command_.table(path); };
    const Sources sources{.model_file = command_.file,
                          .readings = table("readings"),
                          .draws = table("draws"),
                          .covariance = command_.covariance.transform(file),
                          .saved = command_.saved,
                          .calibration = table("calibration")};
    statements.append_range(command_.words);
    return without_gil([&] { return Job(statements, command_.options, sources); });
  }

  [[nodiscard]] Answer answer(Group group) const {
    if (command_.plot) {
      without_gil([&] {
        write_plot(std::get<Report>(group.answer), *command_.plot, command_.printer.style);
      });
    }
    Answer made{std::move(group), command_.printer};
    made.warn();
    return made;
  }

  Command command_;
  Job job_;
};

void translate(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const Error& error) {
    const py::object type = from_messages("Error");
    PyErr_SetObject(type.ptr(), type(text_of(error), error.hint).ptr());
  }
}

void define(py::module_& module) {
  py::register_local_exception_translator(translate);
  module.attr("version") = version();
  module.attr("formats") = format_names();
  py::class_<Command>(module, "Command").def(py::init(&command_of));
  py::class_<Answer>(module, "Answer").def("text", &Answer::text);
  py::class_<BoundJob>(module, "Job")
      .def(py::init<std::vector<std::string>, Command, const std::map<std::string, GivenTable>&>())
      .def("evaluate", &BoundJob::evaluate)
      .def("rows", &BoundJob::rows)
      .def("groups", &BoundJob::groups);
}

}  // namespace
}  // namespace errprop::python

PYBIND11_MODULE(_core, module) { errprop::python::define(module); }
