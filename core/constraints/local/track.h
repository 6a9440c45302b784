#pragma once

#include "core/constraints/local/state.h"

namespace harmonium::constraints {

// Makes the state follow the rule's amount from move to move.
void TrackRule(const Rule& rule, const Scope& scope, double weight, State& state);

}  // namespace harmonium::constraints
