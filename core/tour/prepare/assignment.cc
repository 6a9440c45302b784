// The Hungarian method, by shortest augmenting paths.

#include "core/tour/prepare/assignment.h"

#include <algorithm>
#include <limits>

namespace harmonium::tour {
namespace {

class Assignment {
 public:
  Assignment(const Circuit& circuit, Penalties& penalties)
      : circuit_(circuit),
        penalties_(penalties),
        partner_(circuit.size(), kNoNode),
        distance_(circuit.size()),
        reached_from_(circuit.size()) {
    for (Node v = 0; v < circuit.size(); ++v) {
      if (circuit.fixed(v)[1] == kNoNode) (v % 2 == 1 ? leaving : arriving).push_back(v);
    }
  }

  // Makes each node's cheapest edge cost nothing, so that most paths will be one edge long.
  void Level(Node v) {
    Cost least = kFar;
    for (const Node other : v % 2 == 1 ? arriving : leaving)
      least = std::min(least, Reduced(v, other));
    if (least < Circuit::kForbidden / 2) penalties_[v] -= least;
  }

  // Dijkstra's algorithm from an unmatched leaving node to the nearest unmatched arriving one.
  Task<> Match(Node source, Pace& pace) {
    for (const Node v : arriving) distance_[v] = kFar;
    size_t settled = 0;
    Node from = source;
    Cost length = 0;
    co_await pace.Repeat([&] {
      if (from == kNoNode) return Pace::kDone;
      std::swap(arriving[settled], arriving[Relax(from, length, settled)]);
      length = distance_[arriving[settled]];
      from = partner_[arriving[settled++]];
      return 4.0 * arriving.size();
    });
    penalties_[source] -= length;
    for (size_t k = 0; k + 1 < settled; ++k) {
      penalties_[arriving[k]] += length - distance_[arriving[k]];
      penalties_[partner_[arriving[k]]] -= length - distance_[arriving[k]];
    }
    for (Node to = arriving[settled - 1]; to != kNoNode;) {
      partner_[to] = reached_from_[to];
      to = std::exchange(partner_[reached_from_[to]], to);
    }
  }

  Node partner(Node v) const { return partner_[v]; }

  std::vector<Node> leaving;
  std::vector<Node> arriving;

 private:
  static constexpr Cost kFar = std::numeric_limits<Cost>::max();

  Cost Reduced(Node a, Node b) const { return circuit_.cost(a, b) + penalties_[a] + penalties_[b]; }

  // Returns the place of the nearest unsettled node. Among equals an unmatched one ends the path.
  size_t Relax(Node from, Cost length, size_t settled) {
    size_t nearest = settled;
    Cost least = kFar;
    for (size_t k = settled; k < arriving.size(); ++k) {
      const Node to = arriving[k];
      if (const Cost through = length + Reduced(from, to); through < distance_[to]) {
        distance_[to] = through;
        reached_from_[to] = from;
      }
      if (distance_[to] < least || (distance_[to] == least && partner_[to] == kNoNode)) {
        least = distance_[to];
        nearest = k;
      }
    }
    return nearest;
  }

  const Circuit& circuit_;
  Penalties& penalties_;
  std::vector<Node> partner_;
  std::vector<Cost> distance_;
  std::vector<Node> reached_from_;
};

}  // namespace

Task<Edges> AssignSuccessors(const Circuit& circuit, Ticks allowance, Penalties& penalties,
                             Pace& pace) {
  const Ticks end = pace.spent() + allowance;
  Assignment assignment(circuit, penalties);
  const size_t count = assignment.leaving.size();
  co_await pace.ForEach(count, 4.0 * count,
                        [&](size_t k) { assignment.Level(assignment.leaving[k]); });
  co_await pace.ForEach(count, 4.0 * count,
                        [&](size_t k) { assignment.Level(assignment.arriving[k]); });
  for (size_t k = 0; k < count && pace.spent() < end; ++k)
    co_await assignment.Match(assignment.leaving[k], pace);
  Edges edges;
  for (const Node from : assignment.leaving) {
    const Node to = assignment.partner(from);
    if (to != kNoNode && circuit.cost(from, to) < Circuit::kForbidden)
      edges.push_back({from, to, circuit.cost(from, to)});
  }
  co_return edges;
}

}  // namespace harmonium::tour
