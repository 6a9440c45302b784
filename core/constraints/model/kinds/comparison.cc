#include "core/constraints/model/kinds/comparison.h"

namespace harmonium::constraints {

absl::Status Comparison::Bind(const Scope& scope, Checkpoint& /*checkpoint*/) {
  if (scope.size() != 2) return Invalid("over: has ", scope.size(), " variables, but 2 are needed");
  return scope.ExpectOffsets(equal_ ? "equal.offsets" : "not_equal.offsets", offsets_);
}

}  // namespace harmonium::constraints
