#pragma once

#include "core/anneal/strand.h"
#include "core/quadratic/search/reduction.h"

namespace harmonium::quadratic {

// The work that Enumerate takes on a problem of this many spins; infinite if it can't be done.
Ticks EnumerationCost(uint32_t size);

// Looks at every state, and reports each that the strand wants.
Task<> Enumerate(const Reduction& reduction, Strand& strand);

}  // namespace harmonium::quadratic
