#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "language/statement.hpp"

namespace errprop {

struct Definition;
using Defined = std::shared_ptr<const Definition>;

/// Correlations and conditions: what is known about inputs together.
using Relations = std::vector<Defined>;

/// A statement whose names have been looked up. It never changes, so a later definition of one of
/// those names leaves it as it was, and threads can share it.
struct Definition {
  Statement statement;
  /// What each name or quantity among its terms stands for, in order; of a correlation, its two
  /// inputs. Null for the variable of a log density.
  std::vector<Defined> operands;
  /// Those that stood on its batch line, and hold wherever it is used.
  std::shared_ptr<const Relations> relations;
  std::size_t order = 0;  ///< among all statements, as written
  std::size_t depth = 0;
  bool is_constant = false;  ///< depends on no input
};

struct Job {
  std::vector<Defined> results;  ///< those to report
  std::vector<Defined> probabilities;
  std::vector<Defined> inputs;  ///< those written in the job itself
  Relations relations;

  [[nodiscard]] bool asks_nothing() const { return results.empty() && probabilities.empty(); }
};

/// Named constants and hidden formulas are left out of the results, so it may ask nothing.
Job sorted_into_job(const std::vector<Defined>& definitions);

/// The job that a set of statements makes, whatever their order.
Job make_job(std::vector<Statement> statements);

/// What the lines of a batch file have defined so far.
class Scope {
 public:
  /// `pinned` holds for every line. Its inputs override the file's shared ones.
  explicit Scope(std::vector<Statement> pinned = {});

  /// The job of the next line, whose definitions then hold for later ones.
  Job read_line(std::vector<Statement> statements);
  /// Forget a name whose new definition failed, so that later lines can't use the old one.
  void forget(std::string_view name);

  [[nodiscard]] Defined find(std::string_view name) const;
  [[nodiscard]] bool has_failed(std::string_view name) const { return failed_.contains(name); }
  [[nodiscard]] std::vector<std::string> names() const;
  /// The pinned statements that no line has used.
  [[nodiscard]] std::vector<std::string> unused() const { return {unused_.begin(), unused_.end()}; }

 private:
  void renew_correlations(std::vector<Statement>& statements) const;
  void share(const Defined& definition);

  std::map<std::string, Defined, std::less<>> shared_;
  std::set<std::string, std::less<>> pinned_;
  std::set<std::string, std::less<>> unused_;
  std::set<std::string, std::less<>> failed_;
  std::vector<Statement> pinned_relations_;
  Relations relations_;
  std::size_t order_ = 0;
};

}  // namespace errprop
