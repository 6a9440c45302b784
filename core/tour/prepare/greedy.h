#pragma once

#include "core/tour/prepare/near_edges.h"

namespace harmonium::tour {

// The greedy tour: takes the fixed edges, then `seeds`, then the cheapest edges that keep the
// pieces paths. When `edges` run out, it looks for more between the loose ends.
Task<Order> GreedyTour(const Circuit& circuit, const Edges& seeds, const Edges& edges,
                       const Penalties& penalties, Pace& pace);

// A tour that follows `stops`, with each stop that it leaves out put beside a near neighbour.
Task<Order> CompleteTour(const Circuit& circuit, const Values& stops, const Edges& edges,
                         const Penalties& penalties, Pace& pace);

}  // namespace harmonium::tour
