#pragma once

#include "core/constraints/propagation/domains.h"

namespace harmonium::constraints {

// Removes values that can't be part of a solution in which the constraint holds. It need not find
// them all.
void Prune(const Rule& rule, const Scope& scope, Domains& domains);

}  // namespace harmonium::constraints
