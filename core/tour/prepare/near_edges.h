#pragma once

#include <span>

#include "core/geometry/kd_tree.h"
#include "core/tour/prepare/circuit.h"

namespace harmonium::tour {

using Edges = Buffer<Edge>;

// Node penalties π. Every tour's length under cost(a, b) + π_a + π_b differs by the same constant,
// but with good penalties the cheap edges are far more often the right ones.
using Penalties = std::vector<Cost>;

// The edges from each of `nodes` to its `count` cheapest among them, and, between points, to its
// quadrant neighbours. Each is listed once, with its plain cost. None is fixed or forbidden.
Task<Edges> NearEdges(const Circuit& circuit, std::span<const Node> nodes, size_t count,
                      const Penalties& penalties, Pace& pace);

// The same between the items of a tree, whose ids are nodes.
Task<Edges> NearEdges(const Circuit& circuit, const geometry::KdTree& tree, size_t count,
                      Pace& pace);

// Sorts edges by penalised cost, to about 1 part in 16,000 above the least. Keeps its memory.
class EdgeSorter {
 public:
  Task<> Sort(const Edges& edges, const Penalties& penalties, Pace& pace);

  // The place in `edges` of the k-th cheapest.
  uint32_t operator[](size_t k) const { return static_cast<uint32_t>(keyed_[k]); }

 private:
  Buffer<uint64_t> keyed_;
  Buffer<uint64_t> spare_;
};

inline Cost Penalized(const Edge& edge, const Penalties& penalties) {
  return edge.cost + penalties[edge.a] + penalties[edge.b];
}

}  // namespace harmonium::tour
