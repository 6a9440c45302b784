#pragma once

#include <algorithm>
#include <vector>

#include "core/tour/prepare/circuit.h"

namespace harmonium::tour {

// A change to a tour: some edges out, and as many in, at the same nodes.
struct Exchange {
  // Each cancels its opposite, so that a run of moves leaves only its net effect.
  void Remove(const Edge& edge) { Record(edge, removed, added); }
  void Add(const Edge& edge) { Record(edge, added, removed); }

  void Append(const Exchange& later) {
    for (const Edge& edge : later.removed) Remove(edge);
    for (const Edge& edge : later.added) Add(edge);
  }

  bool Adds(Node a, Node b) const { return Find(added, a, b) != added.end(); }
  bool Removes(Node a, Node b) const { return Find(removed, a, b) != removed.end(); }
  bool empty() const { return removed.empty(); }
  void Invert() { removed.swap(added); }

  void Clear() {
    removed.clear();
    added.clear();
  }

  Cost Gain() const {
    Cost gain = 0;
    for (size_t k = 0; k < removed.size(); ++k) gain += removed[k].cost - added[k].cost;
    return gain;
  }

  std::vector<Edge> removed;
  std::vector<Edge> added;

 private:
  static std::vector<Edge>::const_iterator Find(const std::vector<Edge>& edges, Node a, Node b) {
    return std::ranges::find_if(
        edges, [=](const Edge& e) { return (e.a == a && e.b == b) || (e.a == b && e.b == a); });
  }

  static void Record(const Edge& edge, std::vector<Edge>& same, std::vector<Edge>& opposite) {
    if (const auto found = Find(opposite, edge.a, edge.b); found != opposite.end()) {
      opposite.erase(found);
    } else {
      same.push_back(edge);
    }
  }
};

}  // namespace harmonium::tour
