#pragma once

#include <utility>
#include <vector>

#include "core/constraints/model/kinds/linear_form.h"
#include "core/constraints/model/rule.h"

namespace harmonium::constraints {

// A weighted sum lies between two bounds, either of which may be infinite. The amount is its
// distance from them.
//
// Whole numbers add up exactly. A double holds a fraction such as 0.07 only nearly, so a distance
// that the rounding of the fractions can explain counts as none. Amount alone decides that. All
// else works on rearranged sums, and gives them the benefit of the doubt or asks Amount.
class Linear final : public Rule {
 public:
  RuleKind kind() const override { return RuleKind::kLinear; }

  Linear(std::vector<double> coefficients, double least, double most)
      : form_(std::move(coefficients)), band_{least, most} {}

  absl::Status Bind(const Scope& scope, Checkpoint& checkpoint) override;
  double Amount(const Scope& scope, const Values& values) const override;
  Interval Bounds(const Scope& scope) const override;

  const LinearForm& form() const { return form_; }
  const Band& band() const { return band_; }

  // A band for the addends alone.
  Band Shifted(const Band& band) const {
    return {band.least - form_.constant(), band.most - form_.constant(), band.doubt};
  }

  // The band that a hard constraint keeps to. A sum of whole numbers has whole bounds.
  Band Strict() const;

 private:
  LinearForm form_;
  Band band_;
  double rounding_ = 0;  // As a share of the size of the fractions.
};

}  // namespace harmonium::constraints
