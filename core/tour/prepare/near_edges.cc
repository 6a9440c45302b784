#include "core/tour/prepare/near_edges.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/base/tuning.h"

namespace harmonium::tour {
namespace {

struct Tuning {
  static constexpr const char* kName = "tour.near_edges";

  // With many forbidden edges, up to this many nodes are compared pair by pair.
  OURS(size_t, most_scanned, 3000);
};
const Tuning kTuning;

// Collects each node's neighbours in turn, and drops an edge that its other end has listed.
class EdgeCollector {
 public:
  EdgeCollector(const Circuit& circuit, size_t nodes, size_t count) : circuit_(circuit) {
    first_.reserve(nodes + 1);
    first_.push_back(0);
    edges.reserve(nodes * (count + 2));
  }

  // `from` and `to` count the nodes in the order of their turns.
  void Add(size_t from, Node a, size_t to, Node b) {
    if (to < from) {
      for (size_t k = first_[to]; k < first_[to + 1]; ++k) {
        if (edges[k].b == a) return;
      }
    }
    const Cost cost = circuit_.cost(a, b);
    if (cost < Circuit::kForbidden && !circuit_.IsFixed(a, b)) edges.push_back({a, b, cost});
  }
  void EndTurn() { first_.push_back(edges.size()); }

  Edges edges;

 private:
  const Circuit& circuit_;
  Buffer<uint32_t> first_;
};

Task<Edges> NearEdgesByScan(const Circuit& circuit, std::span<const Node> nodes, size_t count,
                            const Penalties& penalties, Pace& pace) {
  EdgeCollector collector(circuit, nodes.size(), count);
  std::vector<std::pair<Cost, uint32_t>> best;
  co_await pace.ForEach(nodes.size(), 4.0 * nodes.size(), [&](size_t from) {
    const Node a = nodes[from];
    best.assign(count, {2 * Circuit::kForbidden, from});
    // Each node starts its scan somewhere else, so that ties don't all go to the same few.
    for (size_t k = from + 1; k < from + nodes.size(); ++k) {
      const size_t to = k < nodes.size() ? k : k - nodes.size();
      const Cost cost = circuit.cost(a, nodes[to]) + penalties[nodes[to]];
      if (cost >= best.back().first || circuit.IsFixed(a, nodes[to])) continue;
      best.pop_back();
      best.emplace(std::ranges::upper_bound(best, cost, {}, &std::pair<Cost, uint32_t>::first),
                   cost, to);
    }
    for (const auto& [cost, to] : best) {
      if (to != from) collector.Add(from, a, to, nodes[to]);
    }
    collector.EndTurn();
  });
  co_return std::move(collector.edges);
}

}  // namespace

Task<Edges> NearEdges(const Circuit& circuit, const geometry::KdTree& tree, size_t count,
                      Pace& pace) {
  const auto& items = tree.items();
  EdgeCollector collector(circuit, items.size(), count);
  co_await pace.ForEach(items.size(), 100.0 * count, [&](size_t from) {
    const geometry::KdTree::Neighbors near = tree.Around(from, count, /*quadrants=*/true);
    for (size_t k = 0; k < near.count; ++k) {
      collector.Add(from, items[from].id, near.items[k], items[near.items[k]].id);
    }
    collector.EndTurn();
  });
  co_return std::move(collector.edges);
}

Task<Edges> NearEdges(const Circuit& circuit, std::span<const Node> nodes, size_t count,
                      const Penalties& penalties, Pace& pace) {
  // A tree knows nothing of forbidden edges, and would leave some nodes without neighbours.
  const bool riddled =
      2 * circuit.forbidden_count() >= nodes.size() && nodes.size() <= kTuning.most_scanned;
  if (circuit.places().empty() || riddled || nodes.size() <= 2 * count) {
    co_return co_await NearEdgesByScan(circuit, nodes, count, penalties, pace);
  }
  Buffer<geometry::KdTree::Item> items;
  items.reserve(nodes.size());
  co_await pace.ForEach(nodes.size(), 8, [&](size_t k) {
    if (!circuit.IsDepot(nodes[k])) items.push_back({circuit.places()[nodes[k]], nodes[k]});
  });
  const geometry::KdTree tree = co_await geometry::KdTree::Build(std::move(items), pace);
  co_return co_await NearEdges(circuit, tree, count, pace);
}

Task<> EdgeSorter::Sort(const Edges& edges, const Penalties& penalties, Pace& pace) {
  constexpr int kDigitBits = 10;
  constexpr size_t kDigits = size_t{1} << kDigitBits;
  keyed_.resize(edges.size());
  spare_.resize(edges.size());
  Cost least = Circuit::kForbidden;
  co_await pace.ForEach(edges.size(), 1.5, [&](size_t k) {
    const Cost cost = Penalized(edges[k], penalties);
    spare_[k] = cost;
    least = std::min(least, cost);
  });
  // A positive float's bits rise with its value. The key is 6 bits of exponent and 14 of fraction.
  std::vector<uint32_t> next(2 * kDigits);
  co_await pace.ForEach(edges.size(), 1.5, [&](size_t k) {
    const auto above = static_cast<float>(static_cast<Cost>(spare_[k]) - least + 1);
    const uint64_t key = (std::bit_cast<uint32_t>(above) - std::bit_cast<uint32_t>(1.0F)) >> 9;
    keyed_[k] = key << 32 | k;
    ++next[key % kDigits];
    ++next[kDigits + key / kDigits];
  });
  for (int digit = 0; digit < 2; ++digit) {
    uint32_t* starts = &next[digit * kDigits];
    std::exclusive_scan(starts, starts + kDigits, starts, 0U);
    co_await pace.ForEach(edges.size(), 1.5,
                          [&, starts, shift = 32 + digit * kDigitBits](size_t k) {
                            spare_[starts[(keyed_[k] >> shift) % kDigits]++] = keyed_[k];
                          });
    keyed_.swap(spare_);
  }
}

}  // namespace harmonium::tour
