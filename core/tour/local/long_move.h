#pragma once

#include <cstdint>
#include <vector>

#include "core/tour/local/tour.h"

namespace harmonium::tour {

// Finds an exchange of any length that removes a given edge. Two needless crossings between
// clusters can lie hundreds of steps apart, far beyond a depth-first search. This one goes best
// first, reaches each node once, and ignores subtours, which are left to a SubtourMerger.
class LongMove {
 public:
  LongMove(const Candidates& candidates, Random& random)
      : candidates_(candidates), random_(random), reached_in_(candidates.circuit().size()) {}

  // Sets `change` to the best exchange found that removes the dearer edge at `first`.
  bool Find(const Tour& tour, Node first, Exchange& change, Ticks& work);

 private:
  // After adding the edge from the parent's `last` to `to`, and removing (to, last).
  struct Step {
    Cost gain;
    Node to;
    Node last;
    uint32_t parent;
  };

  void Expand(const Tour& tour, uint32_t index);

  const Candidates& candidates_;
  Random& random_;
  std::vector<uint64_t> reached_in_;
  uint64_t search_ = 0;
  std::vector<Step> steps_;
  std::vector<std::pair<Cost, uint32_t>> frontier_;  // A heap, by gain.
};

}  // namespace harmonium::tour
