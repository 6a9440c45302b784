#pragma once

#include <cstdint>
#include <vector>

#include "core/anneal/schedule.h"
#include "core/anneal/strand.h"
#include "core/quadratic/model/ising.h"

namespace harmonium::quadratic {

// Annealing with compound moves, for constraints encoded as penalties. There every single flip
// costs a penalty, so single flips freeze long before the real costs matter. A chain flips one
// spin and then, in the manner of Kernighan and Lin, the cheapest of its members' neighbours until
// the damage is repaired. It is judged as a whole, at the temperature of the real costs.
class Chains {
 public:
  Chains(const Ising& ising, Strand& strand);

  Ticks probe_cost() const;

  // Whether chains from this local minimum cost far less than single flips. If so, fits the
  // cooling.
  Task<bool> Probe(const State& minimum);

  // Returns the best state met while cooling from `start`.
  Task<State> Anneal(const State& start, Ticks length);

 private:
  // Builds a chain, and keeps its best beginning if that costs at most `threshold`. Returns that
  // cost.
  double Try(uint32_t first, double threshold);
  uint32_t CheapestFollower();

  const Ising& ising_;
  Strand& strand_;
  FlipState current_;
  Schedule schedule_;
  std::vector<uint32_t> chain_;
  std::vector<uint8_t> in_chain_;
  Ticks unpaid_ = 0;
};

}  // namespace harmonium::quadratic
