#include "core/constraints/model/kinds/all_different.h"

#include <algorithm>
#include <map>

#include "absl/container/flat_hash_set.h"

namespace harmonium::constraints {

double AllDifferent::Amount(const Scope& scope, const Values& values) const {
  absl::flat_hash_set<Meaning> seen(scope.size());
  for (size_t k = 0; k < scope.size(); ++k) seen.insert(scope.MeaningIn(values, k) + offset(k));
  return static_cast<double>(scope.size() - seen.size());
}

}  // namespace harmonium::constraints
