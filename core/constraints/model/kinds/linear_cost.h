#pragma once

#include <utility>
#include <vector>

#include "core/constraints/model/kinds/linear_form.h"
#include "core/constraints/model/rule.h"

namespace harmonium::constraints {

// A weighted sum in the objective.
class LinearCost final : public Rule {
 public:
  RuleKind kind() const override { return RuleKind::kLinearCost; }

  explicit LinearCost(std::vector<double> coefficients, double offset = 0)
      : form_(std::move(coefficients)), offset_(offset) {}

  absl::Status Bind(const Scope& scope, Checkpoint& checkpoint) override;
  double Amount(const Scope& scope, const Values& values) const override {
    return offset_ + form_.Sum(scope, values);
  }
  Interval Bounds(const Scope& /*scope*/) const override {
    return {offset_ + form_.bounds().least, offset_ + form_.bounds().most};
  }

  const LinearForm& form() const { return form_; }
  double offset() const { return offset_; }

 private:
  LinearForm form_;
  double offset_;
};

}  // namespace harmonium::constraints
