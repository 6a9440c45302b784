#pragma once

#include <vector>

#include "core/constraints/model/kinds/linear.h"
#include "core/constraints/model/rule.h"

namespace harmonium::constraints {

// Another rule, which applies only if some tests all hold. Otherwise its amount is 0. The scope is
// that rule's terms, followed by the tests.
class Conditional final : public Rule {
 public:
  RuleKind kind() const override { return RuleKind::kConditional; }

  // The Spec owns the consequence, which is of another kind.
  Conditional(Rule* consequence, size_t condition_count)
      : consequence_(consequence), condition_count_(condition_count) {}

  absl::Status Bind(const Scope& scope, Checkpoint& checkpoint) override;
  double Amount(const Scope& scope, const Values& values) const override;
  Interval Bounds(const Scope& scope) const override;
  size_t derived_terms(const Scope& scope) const override {
    constexpr size_t kTermsInARule = 5;  // A sum itself takes as much memory as this many.
    return big_m_sums_.size() * (scope.size() + kTermsInARule) + kTermsInARule;
  }
  Ticks cost(const Scope& scope) const override {
    return consequence_->cost(Inner(scope)) + 4 * static_cast<Ticks>(condition_count_);
  }

  const Rule& consequence() const { return *consequence_; }
  Scope Inner(const Scope& scope) const {
    return {scope.variables, scope.terms.first(scope.size() - condition_count_)};
  }
  std::span<const Term> Conditions(const Scope& scope) const {
    return scope.terms.last(condition_count_);
  }

  // Sums over the whole scope whose amounts add up to this rule's, by a big-M on each test. Empty
  // unless the consequence is a sum of whole numbers, and they stay exact.
  const std::vector<Linear>& big_m_sums() const { return big_m_sums_; }

 private:
  absl::Status BindBigMSums(const Linear& linear, const Scope& scope, Checkpoint& checkpoint);

  Rule* consequence_;
  size_t condition_count_;
  std::vector<Linear> big_m_sums_;
};

}  // namespace harmonium::constraints
