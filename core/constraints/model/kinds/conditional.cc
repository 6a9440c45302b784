#include "core/constraints/model/kinds/conditional.h"

#include <algorithm>
#include <cmath>

#include "core/base/status_macros.h"
#include "core/constraints/model/kinds/clause.h"

namespace harmonium::constraints {

absl::Status Conditional::Bind(const Scope& scope, Checkpoint& checkpoint) {
  assert(condition_count_ <= scope.size() && consequence_->kind() != RuleKind::kConditional);
  const std::span<const Term> conditions = Conditions(scope);
  for (size_t k = 0; k < conditions.size(); ++k) {
    const uint32_t variable = conditions[k].variable;
    if (conditions[k].test != Term::kItself || scope.variables[variable].boolean()) continue;
    return Invalid("only_if[", k, "]: ", scope.variables.Describe(variable),
                   " is not Boolean, so a condition needs a test of it");
  }
  RETURN_IF_ERROR(consequence_->Bind(Inner(scope), checkpoint));
  if (consequence_->kind() != RuleKind::kLinear) return absl::OkStatus();
  return BindBigMSums(static_cast<const Linear&>(*consequence_), scope, checkpoint);
}

// "sum ≤ most if all tests hold" is "sum + M · (the tests that hold) ≤ most + M · (all the tests)",
// where M is the most by which the sum can pass its bound.
absl::Status Conditional::BindBigMSums(const Linear& linear, const Scope& scope,
                                       Checkpoint& checkpoint) {
  const LinearForm& form = linear.form();
  const Band& band = linear.band();
  if (!form.whole() || !IsWhole(band.least) || !IsWhole(band.most)) return absl::OkStatus();
  const auto tests = static_cast<double>(condition_count_);
  for (const bool upper : {true, false}) {
    const double bound = upper ? band.most : band.least;
    if (!std::isfinite(bound)) continue;
    const double big_m = upper ? std::max(0.0, form.bounds().most - bound)
                               : std::min(0.0, form.bounds().least - bound);
    if (form.magnitude() + std::abs(bound) + 2 * tests * std::abs(big_m) >= 0x1p52) {
      big_m_sums_.clear();
      break;
    }
    std::vector<double> coefficients = form.coefficients();
    coefficients.resize(Inner(scope).size(), 1);
    coefficients.resize(scope.size(), big_m);
    const double loosened = bound + tests * big_m;
    Linear& sum = big_m_sums_.emplace_back(std::move(coefficients), upper ? -kInfinity : loosened,
                                           upper ? loosened : kInfinity);
    RETURN_IF_ERROR(sum.Bind(scope, checkpoint));
  }
  return absl::OkStatus();
}

double Conditional::Amount(const Scope& scope, const Values& values) const {
  const bool applies = std::ranges::all_of(Conditions(scope), [&](Term condition) {
    return Clause::AsTest(condition).HoldsFor(values[condition.variable]);
  });
  return applies ? consequence_->Amount(Inner(scope), values) : 0;
}

Interval Conditional::Bounds(const Scope& scope) const {
  const Interval inner = consequence_->Bounds(Inner(scope));
  return {std::min(0.0, inner.least), std::max(0.0, inner.most)};
}

}  // namespace harmonium::constraints
