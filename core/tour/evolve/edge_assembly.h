#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/tour/local/tour.h"

namespace harmonium::tour {

// Nagata and Kobayashi's edge assembly crossover (1997, 2013), one cycle at a time. The edges on
// which two tours differ fall into cycles that alternate between them. Taking one such cycle from
// the other tour usually leaves subtours, for a SubtourMerger to join.
class EdgeAssembly {
 public:
  EdgeAssembly(const Candidates& candidates, Random& random);

  // Cuts the differences into alternating cycles, in a random way and order. Returns the work done.
  Ticks FindCycles(const Tour& own, const Tour& other);
  size_t cycle_count() const { return cycles_.size(); }

  // Sets `change` to cycle k. False if `own` has changed there since the cycles were found.
  bool TakeCycle(size_t k, const Tour& own, Exchange& change) const;

 private:
  void Walk(Node start);
  Node TakeEdge(Node from, size_t parent);

  const Candidates& candidates_;
  Random& random_;
  // For each node and parent, the neighbours by edges that only that parent has.
  std::vector<std::array<std::array<Node, 2>, 2>> unshared_;
  std::vector<std::array<uint32_t, 2>> place_on_path_;  // For even and for odd places.
  std::vector<Node> path_;
  std::vector<Node> cycle_nodes_;  // Each cycle starts with an edge of `own`.
  std::vector<std::pair<uint32_t, uint32_t>> cycles_;
  std::vector<Node> differing_;
};

}  // namespace harmonium::tour
