#include "support/tables.hpp"

#include "support/shell.hpp"

namespace errprop::test {
namespace {

std::string saved(const std::string& table) {
  static Shell shell;
  return shell.write("table.csv", table);
}

}  // namespace

std::string applied(std::string_view job, const std::string& table, const Options& options) {
  std::string output;
  Job(split(job, ' '), options)
      .rows(TableFile{saved(table)},
            {[&](std::string_view text, std::size_t, double) { output += text; }});
  return output;
}

Report reduced(std::string_view job, const std::string& table, const Options& options) {
  return Job(split(job, ' '), options).reduce(TableFile{saved(table)});
}

Report fitted(std::string_view job, const std::string& table, const Options& options) {
  return Job(split(job, ' '), options).fit(TableFile{saved(table)});
}

}  // namespace errprop::test
