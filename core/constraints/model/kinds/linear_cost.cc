#include "core/constraints/model/kinds/linear_cost.h"

#include <algorithm>
#include <cmath>

namespace harmonium::constraints {

absl::Status LinearCost::Bind(const Scope& scope, Checkpoint& /*checkpoint*/) {
  if (!std::isfinite(offset_)) return Invalid("offset: is not a finite number");
  return form_.Bind(scope, "coefficients");
}

}  // namespace harmonium::constraints
