#include "core/tour/local/subtour_merger.h"

#include <algorithm>
#include <utility>

namespace harmonium::tour {

SubtourMerger::Join SubtourMerger::CheapestJoin(const Tour& own, Node member, Ticks& work) {
  ++visit_;
  members_.clear();
  for (Node before = kNoNode, v = member; visited_in_[v] != visit_;) {
    visited_in_[v] = visit_;
    members_.push_back(v);
    const Node next = own.links(v).node[own.links(v).node[0] == before ? 1 : 0];
    before = std::exchange(v, next);
  }
  Join best;
  for (const Node a : members_) {
    for (const auto& [cost, c] : candidates_.of(a)) {
      if (visited_in_[c] == visit_) continue;
      work += 15;
      for (size_t sides = 0; sides < 4; ++sides) {
        const Edge inside{a, own.links(a).node[sides / 2], own.links(a).cost[sides / 2]};
        const Edge outside{c, own.links(c).node[sides % 2], own.links(c).cost[sides % 2]};
        // The cheaper of the two new edges costs at most half of the total.
        if (inside.cost == Tour::kFixed || outside.cost == Tour::kFixed ||
            2 * cost - inside.cost - outside.cost >= best.cost)
          continue;
        const Edge closing{inside.b, outside.b, candidates_.cost(inside.b, outside.b)};
        const Cost total = cost + closing.cost - inside.cost - outside.cost;
        if (total < best.cost) best = {total, {inside, outside}, {Edge{a, c, cost}, closing}};
      }
    }
  }
  work += 12.0 * members_.size();
  return best;
}

bool SubtourMerger::Merge(Tour& own, Exchange& change, size_t most_nodes, Ticks& work) {
  own.FindSubtours(change, subtours_);
  work += own.TakeWork();
  if (subtours_.size() == 1) return true;
  own.Relink(change);
  while (subtours_.size() > 1) {
    std::swap(*std::ranges::min_element(subtours_, {}, &Tour::Subtour::size), subtours_.back());
    if (subtours_.back().size > most_nodes) break;
    const Join join = CheapestJoin(own, subtours_.back().member, work);
    if (join.cost == INT64_MAX) break;
    subtours_.pop_back();
    join_.removed.assign(join.removed.begin(), join.removed.end());
    join_.added.assign(join.added.begin(), join.added.end());
    own.Relink(join_);
    change.Append(join_);
  }
  change.Invert();
  own.Relink(change);
  change.Invert();
  return subtours_.size() == 1;
}

}  // namespace harmonium::tour
