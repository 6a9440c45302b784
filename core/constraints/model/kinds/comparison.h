#pragma once

#include <utility>
#include <vector>

#include "core/constraints/model/rule.h"

namespace harmonium::constraints {

// Two variables, each plus its offset, are equal; or they are not.
class Comparison final : public Rule {
 public:
  RuleKind kind() const override { return RuleKind::kComparison; }

  explicit Comparison(bool equal, std::vector<int32_t> offsets = {})
      : equal_(equal), offsets_(std::move(offsets)) {}

  absl::Status Bind(const Scope& scope, Checkpoint& checkpoint) override;
  double Amount(const Scope& scope, const Values& values) const override {
    return (scope.MeaningIn(values, 0) == scope.MeaningIn(values, 1) + shift()) == equal_ ? 0 : 1;
  }

  bool is_plain_difference() const { return !equal_ && shift() == 0; }

  bool equal() const { return equal_; }

  // The first variable is compared with the second plus this.
  Meaning shift() const { return offsets_.empty() ? 0 : Meaning{offsets_[1]} - offsets_[0]; }

  // The other variable's value that matches this value of the variable on `side`.
  std::optional<int32_t> Match(const Scope& scope, size_t side, int32_t value) const {
    return scope.domain(1 - side).Find(scope.domain(side).MeaningOf(value) +
                                       (side == 0 ? -shift() : shift()));
  }

 private:
  bool equal_;
  std::vector<int32_t> offsets_;
};

}  // namespace harmonium::constraints
