#pragma once

#include <cstdint>
#include <vector>

#include "core/tour/prepare/near_edges.h"

namespace harmonium::tour {

// A minimum spanning tree of a sparse, connected graph, which holds the circuit's fixed edges.
class SpanningTree {
 public:
  SpanningTree(const Circuit& circuit, const Edges& edges) : circuit_(circuit), edges_(edges) {}

  Ticks cost() const { return (fits_cache() ? 14.0 : 45.0) * edges_.size(); }

  // Kruskal's algorithm. Then the leaf whose second edge is dearest gets that one too, which makes
  // Held and Karp's 1-tree.
  Task<> Build(const Penalties& penalties, Pace& pace);

  int degree(Node v) const { return degree_[v]; }

  // Helsgaun's α: how much dearer the tree would be if it had to hold the edge.
  Cost Alpha(const Edge& edge, const Penalties& penalties) const;

 private:
  bool fits_cache() const { return circuit_.size() <= 30'000; }

  Node Root(Node v) const;
  bool Join(Node a, Node b, Cost cost);

  const Circuit& circuit_;
  const Edges& edges_;
  EdgeSorter sorted_;
  // A union-find forest without path compression, so that it remembers when two nodes first met.
  Buffer<Node> parent_;
  Buffer<uint8_t> rank_;
  Buffer<Cost> joined_at_;
  Buffer<int> degree_;
  Buffer<uint32_t> spare_edge_;
};

// Held and Karp's ascent: raises the penalties of nodes with too many tree edges and lowers those
// of leaves, until the tree looks much like a tour.
Task<> Ascend(const Circuit& circuit, const Edges& edges, int steps, Penalties& penalties,
              Pace& pace);

}  // namespace harmonium::tour
