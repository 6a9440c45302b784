#include "core/constraints/model/kinds/clause.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"

namespace harmonium::constraints {

absl::Status Clause::Bind(const Scope& scope, Checkpoint& /*checkpoint*/) {
  for (size_t k = 0; k < scope.size(); ++k) {
    if (scope.terms[k].test != Term::kItself || scope.domain(k).boolean()) continue;
    return Invalid("over[", k, "]: ", scope.variables.Describe(scope.variable(k)),
                   " is not Boolean, so a clause needs a test of it");
  }
  return absl::OkStatus();
}

double Clause::Amount(const Scope& scope, const Values& values) const {
  int holding = 0;
  for (const Term& term : scope.terms) holding += AsTest(term).HoldsFor(values[term.variable]);
  return holding == 0 ? 1 : 0;
}

}  // namespace harmonium::constraints
