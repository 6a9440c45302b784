#pragma once

#include <span>

#include "core/tour/prepare/near_edges.h"

namespace harmonium::tour {

// The few edges that the search may add at each node, cheapest first, and the penalised costs that
// it works in.
class Candidates {
 public:
  struct Choice {
    Cost cost;
    Node node;
  };

  static constexpr size_t kMostChoices = 12;

  // Keeps each node's `count` α-nearest among `edges` (Helsgaun, 2000), and one in each quadrant
  // that those leave empty.
  static Task<Candidates> Choose(const Circuit& circuit, const Edges& edges, Penalties penalties,
                                 size_t count, Pace& pace);

  std::span<const Choice> of(Node v) const {
    return {choices_.data() + first_[v], choices_.data() + first_[v + 1]};
  }
  Cost cost(Node a, Node b) const { return circuit_->cost(a, b) + penalties_[a] + penalties_[b]; }
  // How much dearer a detour typically is at this node.
  double scale(Node v) const { return scales_[v]; }
  double mean_scale() const { return mean_scale_; }

  const Circuit& circuit() const { return *circuit_; }

 private:
  void AddNode(Node v, std::span<const Choice> best, size_t count);

  const Circuit* circuit_ = nullptr;
  Penalties penalties_;

  Buffer<Choice> choices_;
  Buffer<uint32_t> first_;
  Buffer<float> scales_;
  double mean_scale_ = 0;
};

}  // namespace harmonium::tour
