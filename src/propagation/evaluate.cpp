#include "base/limits.hpp"
#include "errprop/errprop.hpp"
#include "language/make_problem.hpp"
#include "language/words.hpp"
#include "propagation/propagate.hpp"

namespace errprop {

Report evaluate(const std::vector<std::string>& statements, const Options& options) {
  const auto require = [](bool holds, const char* cause) {
    if (!holds) throw Error(cause);
  };
  require(options.coverage > 0 && options.coverage < 1, "the coverage must lie between 0 and 1");
  require(options.coverage_factor.value_or(1) > 0, "the coverage factor must be above 0");
  require(options.digits >= 0 && options.digits <= limits::digits,
          "digits must be from 1 to 15, or pdg_digits");
  require(options.samples != 0 && options.samples <= limits::draws,
          "samples must be from 1 to 1e10");
  require(options.threads <= limits::threads, "threads must be at most 1024");
  return propagate(make_problem(make_job(parse_statements(statements_of_arguments(statements)))),
                   options);
}

}  // namespace errprop
