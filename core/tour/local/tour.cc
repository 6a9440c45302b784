#include "core/tour/local/tour.h"

#include <algorithm>

namespace harmonium::tour {
namespace {

// Removed edge k has the ends 2k and 2k + 1. Fills `cuts` with each edge's position and its end
// that comes first, in tour order; and `across` with the end at the other side of each stretch.
void Cut(const TwoLevelList& list, std::span<const Node> ends, uint64_t* cuts, uint32_t* across) {
  const size_t count = ends.size() / 2;
  for (size_t k = 0; k < count; ++k) {
    const uint32_t one = list.Position(ends[2 * k]);
    const uint32_t other = list.Position(ends[2 * k + 1]);
    const bool forward = other == one + 1 || other + list.size() == one + 1;
    const uint64_t cut = uint64_t{forward ? one : other} << 32 | (forward ? 2 * k : 2 * k + 1);
    size_t place = k;
    for (; place > 0 && cuts[place - 1] > cut; --place) cuts[place] = cuts[place - 1];
    cuts[place] = cut;
  }
  uint32_t head = static_cast<uint32_t>(cuts[count - 1]) ^ 1;
  for (size_t k = 0; k < count; ++k) {
    const auto tail = static_cast<uint32_t>(cuts[k]);
    across[head] = tail;
    across[tail] = head;
    head = tail ^ 1;
  }
}

}  // namespace

Task<Tour> Tour::Create(const Candidates& candidates, Order order, Pace& pace) {
  Tour tour(order);
  tour.links_.resize(order.size());
  Node before = order.back();
  co_await pace.ForEach(order.size(), 20, [&](size_t k) {
    const Node v = order[k];
    const Cost cost = candidates.circuit().IsFixed(before, v) ? kFixed : candidates.cost(before, v);
    tour.links_[v].node[0] = before;
    tour.links_[before].node[1] = v;
    tour.links_[v].cost[0] = tour.links_[before].cost[1] = cost;
    tour.length_ += cost == kFixed ? 0 : cost;
    before = v;
  });
  co_return tour;
}

bool Tour::StaysWhole(std::span<const Node> t) const {
  constexpr size_t kMostEnds = 32;
  std::array<uint64_t, kMostEnds / 2> cuts;
  std::array<uint32_t, kMostEnds> across;
  Cut(list_, t, cuts.data(), across.data());
  // From t0 along its stretch, over an added edge, and so on until the closing edge is reached.
  size_t visited = 2;
  for (uint32_t end = across[0]; end != t.size() - 1; visited += 2)
    end = across[((end - 1) ^ 1) + 1];
  return visited == t.size();
}

// A node that loses both edges has two ends, and either may take either new edge.
void Tour::CutAndPair(const Exchange& exchange) {
  constexpr uint32_t kNone = UINT32_MAX;
  const size_t count = exchange.removed.size();
  ends_.clear();
  for (const Edge& edge : exchange.removed) {
    ends_.push_back(edge.a);
    ends_.push_back(edge.b);
  }
  mate_.assign(2 * count, kNone);
  // Edges mostly come in the order of a sequential move, so each search starts where the last
  // ended.
  uint32_t end = 0;
  const auto free_end = [&](Node v) {
    while (ends_[end] != v || mate_[end] != kNone) end = end + 1 == 2 * count ? 0 : end + 1;
    return end;
  };
  for (const Edge& edge : exchange.added) {
    const uint32_t one = free_end(edge.a);
    const uint32_t other = free_end(edge.b);
    mate_[one] = other;
    mate_[other] = one;
  }
  cuts_.resize(count);
  across_.resize(2 * count);
  Cut(list_, ends_, cuts_.data(), across_.data());
  tail_rank_.assign(2 * count, kHead);
  for (size_t k = 0; k < count; ++k) tail_rank_[static_cast<uint32_t>(cuts_[k])] = k;
  work_ += count * (35.0 + count / 2.0);
}

uint32_t Tour::StretchLength(uint32_t rank) const {
  const uint64_t previous = rank == 0 ? (cuts_.back() >> 32) - list_.size() : cuts_[rank - 1] >> 32;
  return (cuts_[rank] >> 32) - previous;
}

void Tour::FindSubtours(const Exchange& exchange, std::vector<Subtour>& subtours) {
  CutAndPair(exchange);
  subtours.clear();
  for (uint32_t first = 0; first < ends_.size(); ++first) {
    uint32_t size = 0;
    // A stretch is counted once, and then marked as having two heads.
    for (uint32_t entry = first;; entry = mate_[across_[entry]]) {
      uint32_t& rank = tail_rank_[tail_rank_[entry] == kHead ? across_[entry] : entry];
      if (rank == kHead) break;
      size += StretchLength(std::exchange(rank, kHead));
    }
    if (size > 0) subtours.push_back({ends_[first], size});
  }
}

bool Tour::Apply(const Exchange& exchange) {
  const size_t count = exchange.removed.size();
  assert(exchange.added.size() == count);
  if (count == 0) return true;
  CutAndPair(exchange);

  // The longest stretch stays in place.
  uint32_t longest = 0;
  for (uint32_t k = 1; k < count; ++k)
    longest = StretchLength(k) > StretchLength(longest) ? k : longest;
  const uint32_t first = across_[static_cast<uint32_t>(cuts_[longest])];
  stretches_.clear();
  uint32_t entry = first;
  do {
    const uint32_t exit = across_[entry];
    const bool reversed = tail_rank_[entry] != kHead;
    stretches_.push_back(
        {ends_[reversed ? exit : entry], ends_[reversed ? entry : exit], reversed});
    entry = mate_[exit];
  } while (entry != first);
  if (stretches_.size() != count) return false;

  work_ += list_.Rearrange(stretches_);
  Relink(exchange);
  assert(!AuditIsDue(links_.size()) || IsConsistent());
  return true;
}

bool Tour::IsConsistent() const {
  const Order order = ToOrder();
  Cost length = 0;
  Node before = order.back();
  for (const Node v : order) {
    if (!Has(v, before) || !Has(before, v)) return false;
    const Cost cost = links_[v].cost[links_[v].node[0] == before ? 0 : 1];
    length += cost == kFixed ? 0 : cost;
    before = v;
  }
  return length == length_;
}

void Tour::Relink(const Exchange& exchange) {
  const auto replace = [&](Node v, Node old_node, Node new_node, Cost cost) {
    const size_t side = links_[v].node[0] == old_node ? 0 : 1;
    assert(links_[v].node[side] == old_node && "an exchange removes only edges that are there");
    links_[v].node[side] = new_node;
    links_[v].cost[side] = cost;
  };
  for (const Edge& edge : exchange.removed) {
    replace(edge.a, edge.b, kNoNode, 0);
    replace(edge.b, edge.a, kNoNode, 0);
  }
  for (const Edge& edge : exchange.added) {
    replace(edge.a, kNoNode, edge.b, edge.cost);
    replace(edge.b, kNoNode, edge.a, edge.cost);
  }
  length_ -= exchange.Gain();
}

}  // namespace harmonium::tour
