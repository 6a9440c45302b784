#pragma once

#include <cstdint>
#include <vector>

#include "core/quadratic/model/ising.h"

namespace harmonium::quadratic {

// How weak a coupling a cluster may cut through this time. No one value suits every problem.
double DrawWeakness(Random& random);

// Takes the best parts of one state into another. The spins on which two states differ fall into
// clusters (Houdayer, 2001), and each cluster can be flipped or left on its own merits. This turns
// the breadth of many replicas into the depth of one.
//
// A coupling much weaker than the strongest at both of its ends need not hold a cluster together.
// It still counts in the cluster's cost, so the energy is always exact.
class Merger {
 public:
  explicit Merger(const Ising& ising);

  Ticks cost() const { return 2 * ising_.PassCost(); }

  // Never makes `state` worse. Couplings below `weak` times the strongest may be cut.
  Task<> Merge(State& state, const Spins& other, double weak, Pace& pace);

 private:
  Ticks Grow(uint32_t spin, double weak);
  double BoundaryCost(uint32_t spin, const Spins& spins) const;

  static constexpr uint32_t kAgrees = 0;
  static constexpr uint32_t kUnclaimed = 1;

  const Ising& ising_;
  bool mirror_symmetric_;
  Buffer<uint32_t> cluster_of_;
  Buffer<uint32_t> members_;
  size_t member_count_ = 0;
};

}  // namespace harmonium::quadratic
