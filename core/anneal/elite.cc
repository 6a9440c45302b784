#include "core/anneal/elite.h"

#include <algorithm>

#include "absl/hash/hash.h"

namespace harmonium {

bool Elite::Add(SharedSolution solution) {
  if (solution->score > cutoff()) return false;
  const Values& values = solution->values;
  const size_t hash = capacity_ == 1 ? 0 : absl::Hash<Values>()(values);
  for (ptrdiff_t k = 0; k < std::ssize(kept_); ++k) {
    if (hashes_[k] != hash || kept_[k]->values != values) continue;
    kept_.erase(kept_.begin() + k);
    hashes_.erase(hashes_.begin() + k);
    break;
  }
  const auto place = std::ranges::partition_point(
      kept_, [&](const SharedSolution& kept) { return kept->score < solution->score; });
  hashes_.insert(hashes_.begin() + (place - kept_.begin()), hash);
  kept_.insert(place, std::move(solution));
  kept_.resize(std::min(kept_.size(), capacity_));
  hashes_.resize(kept_.size());
  return true;
}

}  // namespace harmonium
