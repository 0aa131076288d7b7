#include "language/reported.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace errprop {
namespace {

using Pair = std::pair<const Definition*, const Definition*>;

bool is_correlation(const Defined& relation) {
  return relation->statement.kind == Statement::Kind::correlation;
}

Pair pair_of(const Defined& correlation) {
  return std::minmax({correlation->operands[0].get(), correlation->operands[1].get()});
}

bool has_both(const std::unordered_set<const Definition*>& inputs, Pair pair) {
  return inputs.contains(pair.first) && inputs.contains(pair.second);
}

/// What a line uses without going through a reported result, and those results.
struct DirectUses {
  void visit(const Defined& definition) {
    if (!definition || !seen.insert(definition.get()).second) return;
    if (definition->reported_under) return reported.push_back(definition);
    for (const Defined& operand : definition->operands) visit(operand);
    if (definition->relations)
      carried.insert(carried.end(), definition->relations->begin(), definition->relations->end());
  }
  std::unordered_set<const Definition*> seen;
  std::vector<Defined> reported;
  Relations carried;  ///< by hidden formulas
};

/// A correlation that a line may use, and the result that was reported under it, if any.
struct Claim {
  Defined correlation;
  const Definition* result = nullptr;
  bool gives_way = false;
};

[[noreturn]] void refuse(const Claim& claim, const Definition& result, double r) {
  const Statement::Correlation& other = claim.correlation->statement.correlation;
  throw Error(
      fmt::format("{} was reported with corr({},{})={}, but {} {}", result.statement.name, other.a,
                  other.b, r,
                  claim.result != nullptr ? fmt::format("{} with", claim.result->statement.name)
                                          : "this line has",
                  other.r.value),
      "give the correlation once, on a line above every formula that needs it");
}

/// Drop each claim that differs from what a result was reported under.
void settle(std::vector<Claim>& claims, const Defined& result) {
  InputWalk inputs;
  inputs.visit(result);
  std::map<Pair, double> recorded;
  for (const Defined& correlation : *result->reported_under)
    recorded[pair_of(correlation)] = correlation->statement.correlation.r.value;
  std::erase_if(claims, [&](const Claim& claim) {
    const Pair pair = pair_of(claim.correlation);
    const double r = recorded.contains(pair) ? recorded[pair] : 0;
    if (!has_both(inputs.seen, pair) || r == claim.correlation->statement.correlation.r.value)
      return false;
    if (!claim.gives_way) refuse(claim, *result, r);
    return true;
  });
}

}  // namespace

void keep_reported_correlations(BoundJob& job, Relations shared) {
  DirectUses uses;
  for (const auto* list : {&job.results, &job.probabilities, &job.relations}) {
    for (const Defined& definition : *list) {
      if (!is_correlation(definition)) uses.visit(definition);
    }
  }
  std::vector<Claim> claims;
  for (const auto* list : {&job.relations, &uses.carried}) {
    for (const Defined& relation : *list) {
      if (is_correlation(relation)) claims.push_back({relation});
    }
  }
  for (Defined& relation : shared) {
    if (!is_correlation(relation))
      job.relations.push_back(std::move(relation));
    else
      claims.push_back({relation, nullptr, !has_both(uses.seen, pair_of(relation))});
  }
  for (const Defined& result : uses.reported) {
    for (const Defined& correlation : *result->reported_under)
      claims.push_back({correlation, result.get()});
  }
  // What a line says of a pair replaces what was shared.
  std::map<Pair, std::size_t> latest;
  for (const Claim& claim : claims) {
    std::size_t& order = latest[pair_of(claim.correlation)];
    if (claim.result == nullptr) order = std::max(order, claim.correlation->order);
  }
  std::erase_if(claims, [&](const Claim& claim) {
    return claim.result == nullptr && claim.correlation->order < latest[pair_of(claim.correlation)];
  });

  for (const Defined& result : uses.reported) {
    if (!claims.empty()) settle(claims, result);
  }
  std::erase_if(job.relations, is_correlation);
  for (Claim& claim : claims) job.relations.push_back(std::move(claim.correlation));
}

std::shared_ptr<const Relations> correlations_within(const Defined& result, const BoundJob& job) {
  static const auto none = std::make_shared<const Relations>();
  if (std::ranges::none_of(job.relations, is_correlation)) return none;
  InputWalk inputs;
  inputs.visit(result);
  Relations within;
  std::set<Pair> pairs;
  for (const Defined& relation : job.relations) {
    if (is_correlation(relation) && has_both(inputs.seen, pair_of(relation)) &&
        pairs.insert(pair_of(relation)).second)
      within.push_back(relation);
  }
  return std::make_shared<const Relations>(std::move(within));
}

}  // namespace errprop
