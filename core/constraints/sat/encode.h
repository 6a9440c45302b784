#pragma once

#include "core/constraints/sat/encoder.h"

namespace harmonium::constraints {

// Writes clauses whose least cost is the rule's amount. False if its kind has none, or if they
// would be too many.
bool EncodeRule(const Rule& rule, const Scope& scope, Encoder& encoder);

}  // namespace harmonium::constraints
