#pragma once

#include <span>

#include "core/base/checkpoint.h"
#include "core/constraints/model/variables.h"

namespace harmonium::constraints {

// The terms that one constraint is about.
struct Scope {
  size_t size() const { return terms.size(); }
  uint32_t variable(size_t k) const { return terms[k].variable; }
  const Domain& domain(size_t k) const { return variables[variable(k)]; }
  Meaning MeaningIn(const Values& values, size_t k) const {
    return domain(k).MeaningOf(values[variable(k)]);
  }

  bool HasEveryVariableOnce() const;
  absl::Status ExpectNoTests() const;
  absl::Status ExpectOneDomain() const;
  absl::Status ExpectOffsets(const char* field, std::span<const int32_t> offsets) const;

  const Variables& variables;
  std::span<const Term> terms;
};

struct Interval {
  double least = 0;
  double most = 0;
};

// The weight of a hard constraint. Any other is a cost per unit.
inline constexpr double kHard = kInfinity;

enum class RuleKind : uint8_t {
  kAllDifferent,
  kDistinctValues,
  kClause,
  kComparison,
  kConditional,
  kLinear,
  kLinearCost,
  kPairwise,
  kSequence,
  kTable
};

// A kind of constraint, or of cost, with its parameters. Each is one file in kinds/. A rule can
// check itself and an assignment, and knows nothing of how to solve; see Visit in kinds.h.
class Rule {
 public:
  virtual ~Rule() = default;
  virtual RuleKind kind() const = 0;

  // Checks that the rule fits the scope, and prepares it. Errors name a field of Constraint.
  virtual absl::Status Bind(const Scope& scope, Checkpoint& checkpoint) = 0;

  // By how many units the constraint is broken, worked out plainly; or the size of the cost.
  virtual double Amount(const Scope& scope, const Values& values) const = 0;
  virtual Interval Bounds(const Scope& /*scope*/) const { return {0, 1}; }
  // The terms that it keeps besides the scope's, for the estimate of memory.
  virtual size_t derived_terms(const Scope& /*scope*/) const { return 0; }
  virtual Ticks cost(const Scope& scope) const { return 5 + 4 * static_cast<Ticks>(scope.size()); }
};

}  // namespace harmonium::constraints
