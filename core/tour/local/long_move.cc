#include "core/tour/local/long_move.h"

#include <algorithm>

#include "core/base/tuning.h"

namespace harmonium::tour {
namespace {

struct Tuning {
  static constexpr const char* kName = "tour.long_move";

  // In usual detours, on the order in which steps are tried.
  OURS(double, noise, 0.1);
  // In the tree of one search.
  OURS(size_t, most_steps, 5000);
};
const Tuning kTuning;

}  // namespace

void LongMove::Expand(const Tour& tour, uint32_t index) {
  const Step step = steps_[index];
  for (const auto& [cost, to] : candidates_.of(step.last)) {
    if (cost >= step.gain) break;
    if (tour.Has(step.last, to) || reached_in_[to] == search_) continue;
    for (size_t side = 0; side < 2; ++side) {
      const Node last = tour.links(to).node[side];
      const Cost removed = tour.links(to).cost[side];
      if (removed == Tour::kFixed || reached_in_[last] == search_) continue;
      // A little noise breaks the ties of a lattice, and makes each search a new one.
      const auto noise =
          static_cast<Cost>(kTuning.noise * candidates_.mean_scale() * random_.Uniform());
      frontier_.emplace_back(step.gain - cost + removed + noise, steps_.size());
      std::ranges::push_heap(frontier_);
      steps_.push_back({step.gain - cost + removed, to, last, index});
    }
  }
}

bool LongMove::Find(const Tour& tour, Node first, Exchange& change, Ticks& work) {
  const Tour::Links& links = tour.links(first);
  const size_t side = links.cost[1] > links.cost[0] ? 1 : 0;
  ++search_;
  steps_.assign(1, {links.cost[side], first, links.node[side], 0});
  frontier_.assign(1, {0, 0});
  uint32_t best = 0;
  Cost best_gain = 0;
  while (!frontier_.empty() && steps_.size() < kTuning.most_steps) {
    std::ranges::pop_heap(frontier_);
    const uint32_t index = frontier_.back().second;
    frontier_.pop_back();
    const Step step = steps_[index];
    // No node is on a path twice, so every path is a valid exchange.
    if (reached_in_[step.to] == search_ || reached_in_[step.last] == search_) continue;
    reached_in_[step.to] = reached_in_[step.last] = search_;
    if (const Cost gain = step.gain - candidates_.cost(step.last, first);
        gain > best_gain && !tour.Has(step.last, first)) {
      best_gain = gain;
      best = index;
    }
    Expand(tour, index);
  }
  work += 45.0 * steps_.size();
  if (best == 0) return false;

  change.Clear();
  for (Node next = first, index = best;; index = steps_[index].parent) {
    const Step& step = steps_[index];
    change.added.push_back({next, step.last, candidates_.cost(next, step.last)});
    change.removed.push_back({step.last, step.to, candidates_.cost(step.last, step.to)});
    if (index == 0) return true;
    next = step.to;
  }
}

}  // namespace harmonium::tour
