#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

#include "core/anneal/strand.h"
#include "core/quadratic/model/model.h"

namespace harmonium::quadratic {

// What is left of a model once the spins that need no search are taken out, and the way back.
//
// Clamped spins always go. Simplify also takes out spins whose field outweighs all their
// couplings, and spins with few neighbours: the best that such a spin can do, −|h + Σ J s|, is
// itself a quadratic function of two neighbours, or of three when h = 0 (the star-triangle
// transformation). That keeps an optimum, but not every runner-up.
class Reduction {
 public:
  explicit Reduction(const QuadraticModel& model) : model_(model), ising_(&model.ising()) {}

  // Reports a first answer, then takes out the clamped spins. That answer is the warm start, if
  // any. Otherwise it is random for the classical methods, which start from it.
  Task<> Begin(const RunOptions& options, Strand& strand);
  Task<> Simplify(Pace& pace);

  const Ising& ising() const { return *ising_; }
  Score ScoreOf(double energy) const { return {.energy = ising_->CallersEnergy(energy)}; }

  Spins Project(const Values& values) const;
  Spins Start() const { return Project(first_answer_); }
  Values Expand(const Spins& spins) const;
  Solution Evaluated(const Spins& spins) const;

  // Reports the state if the strand has a use for it.
  Task<> Offer(const State& state, Strand& strand) const;

 private:
  // A spin that takes the sign opposite to its local field. Indices are the model's.
  struct Follower {
    uint32_t spin;
    std::array<uint32_t, 3> neighbor;
    std::array<double, 3> weight;
    double field;
  };
  class Builder;

  // `roles` has ±1 for a spin to fix, kEliminated, or 0 for a spin to keep.
  Task<> Apply(const Spins& roles, Pace& pace);
  uint32_t Origin(size_t i) const { return followers_.empty() ? i : origin_[i]; }

  const QuadraticModel& model_;
  const Ising* ising_;
  Ising reduced_;
  Values first_answer_;
  std::vector<uint32_t> origin_;
  std::deque<Follower> followers_;
};

}  // namespace harmonium::quadratic
