#pragma once

#include <utility>
#include <vector>

#include "core/constraints/model/rule.h"

namespace harmonium::constraints {

// No two variables, each plus its offset, are equal. The amount is how many would have to change.
class AllDifferent final : public Rule {
 public:
  RuleKind kind() const override { return RuleKind::kAllDifferent; }

  explicit AllDifferent(std::vector<int32_t> offsets = {}) : offsets_(std::move(offsets)) {}

  absl::Status Bind(const Scope& scope, Checkpoint& /*checkpoint*/) override {
    return scope.ExpectOffsets("all_different.offsets", offsets_);
  }
  double Amount(const Scope& scope, const Values& values) const override;
  Interval Bounds(const Scope& scope) const override {
    return {0, static_cast<double>(scope.size())};
  }
  Ticks cost(const Scope& scope) const override {
    return 40 + 12 * static_cast<Ticks>(scope.size());
  }

  const std::vector<int32_t>& offsets() const { return offsets_; }  // Empty, or one per variable.
  Meaning offset(size_t k) const { return offsets_.empty() ? 0 : offsets_[k]; }

 private:
  std::vector<int32_t> offsets_;
};

// The number of different values that the variables take, as a part of the objective.
class DistinctValues final : public Rule {
 public:
  RuleKind kind() const override { return RuleKind::kDistinctValues; }

  absl::Status Bind(const Scope& scope, Checkpoint& checkpoint) override {
    return repeats_.Bind(scope, checkpoint);
  }
  double Amount(const Scope& scope, const Values& values) const override {
    return static_cast<double>(scope.size()) - repeats_.Amount(scope, values);
  }
  Interval Bounds(const Scope& scope) const override {
    return {scope.size() == 0 ? 0.0 : 1.0, static_cast<double>(scope.size())};
  }
  Ticks cost(const Scope& scope) const override { return repeats_.cost(scope); }

 private:
  AllDifferent repeats_;
};

}  // namespace harmonium::constraints
