#pragma once

#include "core/tour/prepare/near_edges.h"

namespace harmonium::tour {

// For a directed circuit: gives each stop the successor that is cheapest overall, cycles allowed.
// Returns those edges, and sets penalties under which they cost nothing and no edge costs less.
// If `allowance` runs out first, some stops have no successor, and the penalties are weaker.
Task<Edges> AssignSuccessors(const Circuit& circuit, Ticks allowance, Penalties& penalties,
                             Pace& pace);

}  // namespace harmonium::tour
