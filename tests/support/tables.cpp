#include "support/tables.hpp"

#include "fit/fitting.hpp"
#include "support/shell.hpp"
#include "table/apply.hpp"

namespace errprop::test {
namespace {

std::string saved(const std::string& table) {
  static Shell shell;
  return shell.write("table.csv", table);
}

void ignore(const std::string& /*note*/) {}

}  // namespace

std::string applied(std::string_view job, const std::string& table, const Options& options) {
  std::string output;
  const TableRequest request{
      .path = saved(table),
      .notify = ignore,
      .write = [&](std::string_view text, std::size_t, double) { output += text; }};
  apply_to_table(parse_statements(split(job, ' ')), request, options);
  return output;
}

Report fitted(std::string_view job, const std::string& table, const Options& options) {
  return fit_and_propagate(parse_statements(split(job, ' ')),
                           {.path = saved(table), .notify = ignore}, options);
}

}  // namespace errprop::test
