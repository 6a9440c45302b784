#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/anneal/model.h"
#include "core/constraints/model/rule.h"

namespace harmonium::constraints {

inline constexpr uint32_t kMostTerms = 1U << 27;

// In a warm start, a value that is left to the search. No domain has it.
inline constexpr int32_t kUnset = INT32_MIN;

// Where a constraint came from, for naming it in a result.
struct Origin {
  uint32_t index = 0;  // Among the caller's constraints.
  uint32_t line = 0;   // Of a file, or 0.
};

// A constraint, or a part of the objective.
struct Constraint {
  static constexpr uint32_t kObjective = UINT32_MAX;

  bool hard() const { return weight == kHard; }

  const Rule* rule;
  double weight;  // In energy, so negative for a part of an objective that is maximised.
  uint32_t first_term;
  uint32_t term_count;
  Origin origin;
};

// A problem under construction. Each step checks what it is given.
class Spec {
 public:
  Spec(bool maximize, Checkpoint& checkpoint) : maximize_(maximize), checkpoint_(&checkpoint) {}

  Variables& variables() { return variables_; }
  std::vector<Term> EveryVariable() const;
  absl::Status Clamp(uint32_t variable, int32_t value);

  // Only a rule without parameters may serve several constraints.
  template <typename Kind, typename... Arguments>
  Rule* Make(Arguments&&... arguments) {
    return rules_.emplace_back(std::make_unique<Kind>(std::forward<Arguments>(arguments)...)).get();
  }

  absl::Status Add(Rule* rule, std::span<const Term> terms, double weight, Origin origin);
  absl::Status AddToObjective(Rule* rule, std::span<const Term> terms, double factor = 1);
  void Name(uint32_t index, const std::string& name) { names_.emplace(index, name); }

  void NameObjective(Objective objective) { objective_ = objective; }

  // An assignment that costs this much or more counts as infeasible.
  void LimitCost(double limit) { cost_limit_ = limit; }

 private:
  friend class ConstraintModel;

  absl::Status Reserve(size_t more_terms) const;

  absl::Status Append(Rule* rule, std::span<const Term> terms, double weight, Origin origin);

  bool maximize_;
  Objective objective_;
  Checkpoint* checkpoint_;
  Variables variables_;
  absl::flat_hash_map<uint32_t, int32_t> clamps_;
  std::vector<std::unique_ptr<Rule>> rules_;
  std::deque<Constraint> constraints_;
  std::vector<Term> terms_;
  size_t derived_terms_ = 0;
  absl::flat_hash_map<uint32_t, std::string> names_;
  double cost_limit_ = kInfinity;
  Interval energy_;
  double magnitude_ = 0;
  Ticks evaluation_cost_ = 0;
};

// A checked problem as plain data, with its checker. It includes no solver: Solvable
// joins it to them. Model describes the methods that the two have in common.
class ConstraintModel {
 public:
  explicit ConstraintModel(Spec spec) : spec_(std::move(spec)) {}

  size_t size() const { return variables().size(); }
  bool maximizes() const { return spec_.maximize_; }
  Objective objective() const { return spec_.objective_; }

  // The violation adds up the amounts by which hard constraints are broken.
  Score Evaluate(const Values& values) const;
  Task<Score> Evaluate(const Values& values, Pace& pace) const;

  // For assertions: whether a search's running score is the true one, up to rounding. Searches
  // measure violation in their own ways, so only its absence is compared.
  bool Confirms(const Values& values, Score score) const;

  Ticks evaluation_cost() const { return spec_.evaluation_cost_; }

  Breaches ListBreaches(const Values& values) const;

  // The caller's name for it, or else its line in a file, or else nothing.
  std::string NameOf(const Constraint& constraint) const;
  bool names_constraints() const { return !spec_.names_.empty(); }
  std::string Label(uint32_t variable, int32_t value) const;

  // A warm start may break constraints and have values that are kUnset, but it keeps to the clamps.
  absl::Status CheckStart(const Values& values) const;
  std::vector<std::string> Labels(const Values& values) const;
  size_t label_bytes() const;

  const Variables& variables() const { return spec_.variables_; }
  const absl::flat_hash_map<uint32_t, int32_t>& clamps() const { return spec_.clamps_; }
  const std::deque<Constraint>& constraints() const { return spec_.constraints_; }
  size_t term_count() const { return spec_.terms_.size(); }
  Scope ScopeOf(const Constraint& constraint) const {
    return {variables(),
            std::span(spec_.terms_).subspan(constraint.first_term, constraint.term_count)};
  }

  double energy_lower_bound() const { return spec_.energy_.least; }
  double energy_upper_bound() const { return spec_.energy_.most; }
  bool has_costs() const { return spec_.energy_.least < spec_.energy_.most; }

  // Counts a cost at or past the limit as one more unit of violation.
  Score Limited(Score score) const {
    return {score.violation + (score.energy >= spec_.cost_limit_ ? 1 : 0), score.energy};
  }

 private:
  bool HasLabels() const;
  void AddScore(const Constraint& constraint, const Values& values, Score& score) const;

  Spec spec_;
};

}  // namespace harmonium::constraints
