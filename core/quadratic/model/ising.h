#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/anneal/random.h"
#include "core/base/audit.h"
#include "core/quadratic/model/graph.h"

namespace harmonium::quadratic {

using Spins = std::vector<int8_t>;  // ±1

// The one form that all searches work on: E = Σ h_i s_i + Σ J_ij s_i s_j over pairs.
// The caller's energy is scale·E + constant.
struct Ising {
  uint32_t size() const { return graph->size(); }

  // h_i + Σ_j J_ij s_j. Flipping spin i changes E by −2 s_i times this.
  double LocalField(size_t i, const Spins& spins) const {
    return field[i] +
           graph->SumOverNeighbors(i, [&](uint32_t j, double w) { return w * spins[j]; });
  }

  Task<double> Energy(const Spins& spins, Pace& pace) const;
  // For assertions: whether a running energy is the true one, up to rounding.
  bool Confirms(const Spins& spins, double energy) const;

  double CallersEnergy(double energy) const { return scale * energy + constant; }
  Ticks PassCost() const {
    return (6.0 * size() + static_cast<Ticks>(graph->entries())) * graph->CachePenalty();
  }

  std::shared_ptr<const Graph> graph;
  std::vector<double> field;
  double scale = 1;
  double constant = 0;
};

struct State {
  Spins spins;
  double energy = 0;
};

Spins RandomSpins(uint32_t size, Random& random);

// A state with every local field at hand, for searches that flip one spin at a time.
class FlipState {
 public:
  explicit FlipState(const Ising& ising) : ising_(ising) {}

  Task<> MoveTo(Spins spins, Pace& pace);

  double FlipCost(size_t i) const { return -2 * state_.spins[i] * local_[i]; }

  void Flip(size_t i) {
    state_.energy += FlipCost(i);
    state_.spins[i] = static_cast<int8_t>(-state_.spins[i]);
    const double change = 2 * state_.spins[i];
    ising_.graph->ForEachNeighbor(i, [&](uint32_t j, double w) { local_[j] += change * w; });
    assert(!AuditIsDue(ising_.PassCost()) || ising_.Confirms(state_.spins, state_.energy));
  }

  const State& state() const { return state_; }

 private:
  const Ising& ising_;
  State state_;
  Buffer<double> local_;
};

}  // namespace harmonium::quadratic
