#include "core/tour/evolve/edge_assembly.h"

#include <algorithm>
#include <utility>

namespace harmonium::tour {
namespace {

constexpr uint32_t kOffPath = UINT32_MAX;

}  // namespace

EdgeAssembly::EdgeAssembly(const Candidates& candidates, Random& random)
    : candidates_(candidates),
      random_(random),
      unshared_(candidates.circuit().size()),
      place_on_path_(unshared_.size(), {kOffPath, kOffPath}) {}

Ticks EdgeAssembly::FindCycles(const Tour& own, const Tour& other) {
  differing_.resize(unshared_.size() + 1);
  size_t differing = 0;
  for (Node v = 0; v < unshared_.size(); ++v) {
    const auto [a, b] = own.links(v).node;
    const auto [c, d] = other.links(v).node;
    differing_[differing] = v;
    differing += static_cast<size_t>(a + b != c + d) | static_cast<size_t>(a * b != c * d);
  }
  differing_.resize(differing);
  for (const Node v : differing_) {
    for (size_t side = 0; side < 2; ++side) {
      const Node mine = own.links(v).node[side];
      const Node theirs = other.links(v).node[side];
      unshared_[v][0][side] = other.Has(v, mine) ? kNoNode : mine;
      unshared_[v][1][side] = own.Has(v, theirs) ? kNoNode : theirs;
    }
  }
  cycles_.clear();
  cycle_nodes_.clear();
  for (const Node v : differing_) {
    while (std::ranges::min(unshared_[v][0]) != kNoNode) Walk(v);
  }
  random_.Shuffle(cycles_);
  return 100 + 1.5 * unshared_.size() + 20.0 * cycle_nodes_.size();
}

Node EdgeAssembly::TakeEdge(Node from, size_t parent) {
  std::array<Node, 2>& ways = unshared_[from][parent];
  const size_t side = ways[0] == kNoNode || (ways[1] != kNoNode && random_.Coin()) ? 1 : 0;
  const Node to = std::exchange(ways[side], kNoNode);
  unshared_[to][parent][unshared_[to][parent][0] == from ? 0 : 1] = kNoNode;
  return to;
}

// Takes the parents' edges in turn, and cuts off a cycle whenever the path meets itself in step.
void EdgeAssembly::Walk(Node start) {
  path_.assign(1, start);
  place_on_path_[start][0] = 0;
  do {
    const Node next = TakeEdge(path_.back(), (path_.size() - 1) % 2);
    uint32_t& place = place_on_path_[next][path_.size() % 2];
    if (place == kOffPath) {
      place = path_.size();
      path_.push_back(next);
      continue;
    }
    const uint32_t begin = cycle_nodes_.size();
    cycle_nodes_.insert(cycle_nodes_.end(), path_.begin() + place + place % 2, path_.end());
    if (place % 2 == 1) cycle_nodes_.push_back(next);
    cycles_.emplace_back(begin, cycle_nodes_.size());
    for (; path_.size() > place + 1; path_.pop_back())
      place_on_path_[path_.back()][(path_.size() - 1) % 2] = kOffPath;
  } while (path_.size() > 1);
  place_on_path_[start][0] = kOffPath;
}

bool EdgeAssembly::TakeCycle(size_t k, const Tour& own, Exchange& change) const {
  const auto [begin, end] = cycles_[k];
  change.Clear();
  for (uint32_t at = begin; at < end; at += 2) {
    const Node a = cycle_nodes_[at];
    const Node b = cycle_nodes_[at + 1];
    const Node c = cycle_nodes_[at + 2 == end ? begin : at + 2];
    if (!own.Has(a, b) || own.Has(b, c)) return false;
    change.removed.push_back({a, b, own.links(a).cost[own.links(a).node[0] == b ? 0 : 1]});
    change.added.push_back({b, c, candidates_.cost(b, c)});
  }
  return true;
}

}  // namespace harmonium::tour
