#include "support/jobs.hpp"

#include "base/number.hpp"

namespace errprop::test {

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(text.substr(start, end - start));
  }
  return parts;
}

Report report_of(std::string_view job, const Options& options) {
  return evaluate(split(job, ' '), options);
}

Result result_of(std::string_view job, const Options& options) {
  return report_of(job, options).results.at(0);
}

std::string refusal_of(const std::vector<std::string>& statements) {
  try {
    (void)evaluate(statements);
    return {};
  } catch (const Error& error) {
    return error.what() + ("; " + error.hint);
  }
}

std::vector<std::string> codes(const std::vector<Warning>& warnings) {
  std::vector<std::string> found;
  found.reserve(warnings.size());
  for (const Warning& warning : warnings) found.emplace_back(code(warning.code));
  return found;
}

int trials(int usual) {
  const char* effort = std::getenv("ERRPROP_TEST_EFFORT");
  return static_cast<int>(usual * read_number(effort == nullptr ? "1" : effort).value_or(1));
}

}  // namespace errprop::test
