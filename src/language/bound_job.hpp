#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "language/relations.hpp"
#include "model/labels.hpp"

namespace errprop {

struct BoundJob {
  std::vector<Defined> results;  ///< those to report
  std::vector<Defined> probabilities;
  std::vector<Defined> inputs;    ///< those written in the job itself
  std::vector<Defined> supplied;  ///< inputs that a fit offers, and that the job needn't use
  Relations relations;
  LabelCorrelations labels;
  LabelsInRows rows;

  [[nodiscard]] bool asks_nothing() const { return results.empty() && probabilities.empty(); }
};

/// Named constants and hidden formulas are left out of the results, so it may ask nothing.
BoundJob sorted_into_job(const std::vector<Defined>& definitions);

/// The job that a set of statements makes, whatever their order.
BoundJob bind_job(std::vector<Statement> statements);

/// What the lines of a batch file have defined so far.
class Scope {
 public:
  /// `pinned` holds for every line. Its inputs and constants override the file's shared ones.
  explicit Scope(std::vector<Statement> pinned = {});

  /// The job of the next line, whose definitions then hold for later ones.
  BoundJob read_line(std::vector<Statement> statements);
  /// Forget a name whose new definition failed, so that later lines can't use the old one.
  void forget(std::string_view name);

  [[nodiscard]] Defined find(std::string_view name) const;
  [[nodiscard]] bool has_failed(std::string_view name) const { return failed_.contains(name); }
  [[nodiscard]] std::vector<std::string> names() const;
  /// The pinned statements that no line has used.
  [[nodiscard]] std::vector<std::string> unused() const { return {unused_.begin(), unused_.end()}; }

 private:
  void add_pinned_relations(std::vector<Statement>& statements);
  void renew_relations(std::vector<Statement>& statements) const;
  void renew_functions(std::vector<Statement>& statements);
  void share_inputs(const std::vector<Defined>& definitions, const BoundJob& job);
  void share_results(const std::vector<Defined>& definitions, BoundJob& job);
  void collect_relations();
  void share(const Defined& definition);

  std::map<std::string, Defined, std::less<>> shared_;
  std::set<std::string, std::less<>> pinned_;
  std::set<std::string, std::less<>> unused_;
  std::set<std::string, std::less<>> failed_;
  std::vector<Statement> pinned_relations_;
  SharedRelations relations_;
  LabelCorrelations labels_;
  LabelCorrelations pinned_labels_;
  bool has_correlations_ = false;  ///< or conditions, on any line so far
  std::size_t order_ = 0;
};

}  // namespace errprop
