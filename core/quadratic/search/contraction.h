#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/quadratic/model/ising.h"

namespace harmonium::quadratic {

// A smaller problem whose spins are blocks: connected spins that keep their relative signs in
// several good states. Flipping a block is a move that single flips would seldom make. This is
// the step of Houdayer and Martin's genetic renormalisation (1999).
struct Contraction {
  // Makes the flips that `blocks` stands for in the state that was contracted.
  void Apply(const State& blocks, State& base) const;

  Ising ising;
  State unchanged;  // All +1: the base state itself.
  std::vector<uint32_t> block_of;
};

// Uses as many of `others`, from the front, as still let the problem shrink well. Couplings below
// `weak` times the strongest at their spins join no block.
Task<Contraction> Contract(const Ising& ising, const State& base, std::span<const State> others,
                           double weak, Pace& pace);

}  // namespace harmonium::quadratic
