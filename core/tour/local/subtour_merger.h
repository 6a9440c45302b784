#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/tour/local/tour.h"

namespace harmonium::tour {

// Completes an exchange that would leave subtours: joins the smallest to another by the cheapest
// 2-opt move anywhere along it, until one tour is left.
class SubtourMerger {
 public:
  explicit SubtourMerger(const Candidates& candidates)
      : candidates_(candidates), visited_in_(candidates.circuit().size()) {}

  // Adds the joins to `change`. False if there is none, or if a subtour of more than `most_nodes`
  // would have to be searched. `own` ends as it was.
  bool Merge(Tour& own, Exchange& change, size_t most_nodes, Ticks& work);

 private:
  struct Join {
    Cost cost = INT64_MAX;
    std::array<Edge, 2> removed;
    std::array<Edge, 2> added;
  };

  Join CheapestJoin(const Tour& own, Node member, Ticks& work);

  const Candidates& candidates_;
  std::vector<uint64_t> visited_in_;
  uint64_t visit_ = 0;
  std::vector<Node> members_;
  std::vector<Tour::Subtour> subtours_;
  Exchange join_;
};

}  // namespace harmonium::tour
