#include "core/tour/prepare/spanning_tree.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"

namespace harmonium::tour {
namespace {

struct Tuning {
  static constexpr const char* kName = "tour.ascent";

  // Beside the spread of a node's four cheapest edges.
  OURS(double, first_step, 0.15);
  // The share of the mean spread that is added, so that no node is stuck.
  OURS(double, mean_share, 0.2);
  // The factor by which the steps shrink over the whole ascent.
  OURS(double, cooling, 0.02);
  // The factor on a node's step when it keeps its direction.
  OURS(double, speed_up, 1.2);
  // The factor when it turns.
  OURS(double, slow_down, 0.7);
  // Their product stays above this.
  OURS(double, least_boost, 0.3);
  // And below this.
  OURS(double, most_boost, 1000);
  // Of the present degree, in a node's direction (Volgenant and Jonker, 1982; as in LKH).
  PUBLISHED(double, present_share, 0.7);
  // Of the last direction.
  PUBLISHED(double, past_share, 0.3);
};
const Tuning kTuning;

constexpr Cost kBeforeAll = -2 * Circuit::kForbidden;
constexpr Cost kUnjoined = 8 * Circuit::kForbidden;

}  // namespace

Node SpanningTree::Root(Node v) const {
  while (parent_[v] != v) v = parent_[v];
  return v;
}

bool SpanningTree::Join(Node a, Node b, Cost cost) {
  Node low = Root(a);
  Node high = Root(b);
  if (low == high) return false;
  if (rank_[low] > rank_[high]) std::swap(low, high);
  rank_[high] += rank_[low] == rank_[high];
  parent_[low] = high;
  joined_at_[low] = cost;
  ++degree_[a];
  ++degree_[b];
  return true;
}

Task<> SpanningTree::Build(const Penalties& penalties, Pace& pace) {
  const uint32_t size = circuit_.size();
  parent_.resize(size);
  rank_.resize(size);
  joined_at_.resize(size);
  degree_.resize(size);
  spare_edge_.resize(size);
  co_await sorted_.Sort(edges_, penalties, pace);
  co_await pace.ForEach(size, 2, [&](size_t v) {
    parent_[v] = v;
    rank_[v] = 0;
    joined_at_[v] = kUnjoined;
    degree_[v] = 0;
    spare_edge_[v] = UINT32_MAX;
  });
  co_await pace.ForEach(size, 1, [&](size_t v) {
    for (const Node other : circuit_.fixed(v)) {
      if (other < v) Join(v, other, kBeforeAll);
    }
  });
  co_await pace.ForEach(edges_.size(), fits_cache() ? 8 : 25, [&](size_t k) {
    const Edge& edge = edges_[sorted_[k]];
    if (Join(edge.a, edge.b, Penalized(edge, penalties))) return;
    spare_edge_[edge.a] = std::min<uint32_t>(spare_edge_[edge.a], k);
    spare_edge_[edge.b] = std::min<uint32_t>(spare_edge_[edge.b], k);
  });
  const Edge* closing = nullptr;
  Cost dearest = kBeforeAll;
  co_await pace.ForEach(size, 2, [&](size_t v) {
    if (degree_[v] != 1 || spare_edge_[v] == UINT32_MAX) return;
    const Edge& edge = edges_[sorted_[spare_edge_[v]]];
    if (Penalized(edge, penalties) <= dearest) return;
    dearest = Penalized(edge, penalties);
    closing = &edge;
  });
  if (closing == nullptr) co_return;
  ++degree_[closing->a];
  ++degree_[closing->b];
}

Cost SpanningTree::Alpha(const Edge& edge, const Penalties& penalties) const {
  // The dearest edge on the tree's path between two nodes is the one that first joined them. A
  // node ranks below its parent, so the lower of the two is never their common ancestor.
  Cost dearest = kBeforeAll;
  for (Node a = edge.a, b = edge.b; a != b; a = parent_[a]) {
    if (rank_[a] > rank_[b]) std::swap(a, b);
    if (parent_[a] == a) return 0;
    dearest = std::max(dearest, joined_at_[a]);
  }
  return std::max<Cost>(0, Penalized(edge, penalties) - dearest);
}

Task<> Ascend(const Circuit& circuit, const Edges& edges, int steps, Penalties& penalties,
              Pace& pace) {
  // Each node has its own step, as densities may differ a thousandfold. It starts from the spread
  // of the node's own edges, grows while the node keeps its direction, and shrinks when it turns.
  const uint32_t size = circuit.size();
  std::vector<float> step(size);
  std::vector<float> direction(size);
  std::vector<std::array<Cost, 4>> cheapest(size, {kUnjoined, kUnjoined, kUnjoined, kUnjoined});
  co_await pace.ForEach(edges.size(), 8, [&](size_t k) {
    for (const auto& [v, other] :
         {std::pair(edges[k].a, edges[k].b), std::pair(edges[k].b, edges[k].a)}) {
      Cost cost = edges[k].cost + penalties[other];
      for (Cost& kept : cheapest[v]) {
        if (cost < kept) std::swap(cost, kept);
      }
    }
  });
  double mean = 0;
  co_await pace.ForEach(size, 2, [&](size_t v) {
    if (cheapest[v].back() != kUnjoined)
      step[v] = static_cast<float>(cheapest[v].back() - cheapest[v].front());
    mean += step[v] / size;
  });
  co_await pace.ForEach(size, 1, [&](size_t v) {
    step[v] = kTuning.first_step * (step[v] + kTuning.mean_share * mean);
  });

  SpanningTree tree(circuit, edges);
  std::vector<float> boost(size, 1);
  for (int round = 0; round < steps; ++round) {
    co_await tree.Build(penalties, pace);
    const double cooling = std::pow(kTuning.cooling, static_cast<double>(round) / steps);
    co_await pace.ForEach(size, 3, [&](size_t v) {
      const auto excess = static_cast<float>(tree.degree(v) - 2);
      const float agreement = excess * direction[v];
      boost[v] = std::clamp<float>(
          boost[v] * (agreement > 0 ? kTuning.speed_up : (agreement < 0 ? kTuning.slow_down : 1)),
          kTuning.least_boost, kTuning.most_boost);
      direction[v] = kTuning.present_share * excess + kTuning.past_share * direction[v];
      penalties[v] += static_cast<Cost>(cooling * step[v] * boost[v] * direction[v]);
    });
  }
}

}  // namespace harmonium::tour
