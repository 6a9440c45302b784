#pragma once

#include <vector>

#include "core/anneal/random.h"
#include "core/completion/network/network.h"

namespace harmonium::completion {

// An order in which to eliminate variables. Any others are held at their present values.
struct Ordering {
  std::vector<uint32_t> order;
  std::vector<uint32_t> held;
  double entries = 0;  // Of the tables over each variable and its neighbours at its turn.
  double stored = 0;   // Of the messages.
};

// Random factors a little above 1, one per variable, to vary an ordering by.
std::vector<double> NewBiases(const Network& network, Random& random);

// Takes the variable that adds the fewest new edges, times its bias. A table may have up to `cap`
// entries. Where every choice would pass that, it holds a variable: one with many neighbours and
// a low `reluctance`. If `reluctance` is empty it gives up instead, with all the rest held.
Task<Ordering> Order(const Network& network, double cap, const std::vector<double>& reluctance,
                     const std::vector<double>& biases, Pace& pace);

}  // namespace harmonium::completion
