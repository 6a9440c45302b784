#include "core/tour/prepare/greedy.h"

#include <algorithm>
#include <numeric>

#include "core/base/tuning.h"

namespace harmonium::tour {
namespace {

struct Tuning {
  static constexpr const char* kName = "tour.greedy";

  // The near ends that each loose end is offered.
  OURS(size_t, end_neighbours, 6);
  // Over the near edges, to place the stops that a warm start leaves out.
  OURS(int, insertion_passes, 8);
};
const Tuning kTuning;

// Paths that grow by joining their ends.
class Fragments {
 public:
  explicit Fragments(size_t size)
      : links_(size, {kNoNode, kNoNode}), other_end_(size), count_(size) {
    std::iota(other_end_.begin(), other_end_.end(), 0);
  }

  bool IsEnd(Node v) const { return links_[v][1] == kNoNode; }
  size_t count() const { return count_; }

  void TryJoin(Node a, Node b) {
    if (!IsEnd(a) || !IsEnd(b) || other_end_[a] == b) return;
    links_[a][links_[a][0] == kNoNode ? 0 : 1] = b;
    links_[b][links_[b][0] == kNoNode ? 0 : 1] = a;
    const Node first = other_end_[a];
    const Node last = other_end_[b];
    other_end_[first] = last;
    other_end_[last] = first;
    --count_;
  }

  // Strings the paths together in the order of their ends.
  Task<Order> Concatenate(const Order& ends, bool directed, Pace& pace) const {
    Order order;
    order.reserve(links_.size());
    for (const Node end : ends) {
      if (directed ? end % 2 == 1 : end > other_end_[end]) continue;
      Node before = kNoNode;
      Node v = end;
      co_await pace.Repeat([&] {
        if (v == kNoNode) return Pace::kDone;
        order.push_back(v);
        const Node next = links_[v][links_[v][0] == before ? 1 : 0];
        before = std::exchange(v, next);
        return 5.0;
      });
    }
    co_return order;
  }

 private:
  std::vector<std::array<Node, 2>> links_;
  std::vector<Node> other_end_;
  size_t count_;
};

Task<> JoinCheapestFirst(Fragments& fragments, const Edges& edges, const Penalties& penalties,
                         Pace& pace) {
  EdgeSorter sorted;
  co_await sorted.Sort(edges, penalties, pace);
  co_await pace.ForEach(edges.size(), edges.size() > 500'000 ? 25 : 6, [&](size_t k) {
    fragments.TryJoin(edges[sorted[k]].a, edges[sorted[k]].b);
  });
}

}  // namespace

Task<Order> GreedyTour(const Circuit& circuit, const Edges& seeds, const Edges& edges,
                       const Penalties& penalties, Pace& pace) {
  Fragments fragments(circuit.size());
  co_await pace.ForEach(circuit.size(), 3, [&](size_t v) {
    for (const Node other : circuit.fixed(v)) {
      if (other < v) fragments.TryJoin(v, other);
    }
  });
  co_await JoinCheapestFirst(fragments, seeds, penalties, pace);
  co_await JoinCheapestFirst(fragments, edges, penalties, pace);
  Order ends(circuit.size());
  std::iota(ends.begin(), ends.end(), 0);
  for (size_t before = 0;;) {
    std::erase_if(ends, [&](Node v) { return !fragments.IsEnd(v); });
    if (fragments.count() == 1 || fragments.count() == before) break;
    before = fragments.count();
    // The depot is free to reach, and should go where the longest edge would: last.
    Order joinable = ends;
    std::erase_if(joinable, [&](Node v) { return circuit.IsDepot(v); });
    const Edges more =
        co_await NearEdges(circuit, joinable, kTuning.end_neighbours, penalties, pace);
    co_await JoinCheapestFirst(fragments, more, penalties, pace);
  }
  co_return co_await fragments.Concatenate(ends, circuit.directed(), pace);
}

Task<Order> CompleteTour(const Circuit& circuit, const Values& stops, const Edges& edges,
                         const Penalties& penalties, Pace& pace) {
  // A ring of the stops' first nodes; Assemble adds the rest.
  const Node first = circuit.FirstNodeOf(stops.front());
  std::vector<Node> next(circuit.size(), kNoNode);
  Node last = first;
  co_await pace.ForEach(stops.size(), 5,
                        [&](size_t k) { last = next[last] = circuit.FirstNodeOf(stops[k]); });
  next[last] = first;

  EdgeSorter sorted;
  co_await sorted.Sort(edges, penalties, pace);
  const Node to_first_node = circuit.directed() ? ~Node{1} : ~Node{0};
  for (int pass = 0; pass < kTuning.insertion_passes && stops.size() < circuit.size(); ++pass) {
    co_await pace.ForEach(edges.size(), 8, [&](size_t k) {
      Node placed = edges[sorted[k]].a & to_first_node;
      Node missing = edges[sorted[k]].b & to_first_node;
      if (next[placed] == kNoNode) std::swap(placed, missing);
      if (next[placed] == kNoNode || next[missing] != kNoNode || circuit.IsDepot(missing)) return;
      next[missing] = std::exchange(next[placed], missing);
    });
  }
  Order ring(1, first);
  while (next[ring.back()] != first) ring.push_back(next[ring.back()]);
  co_return circuit.Assemble(ring);
}

}  // namespace harmonium::tour
