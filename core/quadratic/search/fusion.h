#pragma once

#include <span>

#include "core/anneal/strand.h"
#include "core/quadratic/model/ising.h"

namespace harmonium::quadratic {

// Improves `best` with what the other states know: contracts the spins on which they all agree,
// anneals the blocks, and repeats on the blocks. Each level finds its own temperatures, so costs
// far smaller than the weights that hold a block together are optimised too.
Task<> Fuse(const Ising& ising, State& best, std::span<const State> others, Ticks allowance,
            Strand& strand);

}  // namespace harmonium::quadratic
