#pragma once

#include <vector>

#include "core/anneal/solution.h"

namespace harmonium {

// The best few distinct solutions, best first. Among equal scores the newest comes first.
class Elite {
 public:
  explicit Elite(size_t capacity) : capacity_(capacity) {}

  // The score that a solution must beat to be worth building.
  Score cutoff() const { return kept_.size() < capacity_ ? kWorstScore : kept_.back()->score; }
  Score best_score() const { return kept_.empty() ? kWorstScore : kept_.front()->score; }
  const std::vector<SharedSolution>& solutions() const { return kept_; }

  // Returns whether the solution was kept. It replaces any earlier copy of itself.
  bool Add(SharedSolution solution);

 private:
  size_t capacity_;
  std::vector<SharedSolution> kept_;
  std::vector<size_t> hashes_;  // Of their values, which mostly differ only far from the start.
};

}  // namespace harmonium
