#include "core/tour/local/annealer.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/tuning.h"

namespace harmonium::tour {
namespace {

struct Tuning {
  static constexpr const char* kName = "tour.kicks";

  // The trial moves in a row that Lin-Kernighan may make in a repair.
  OURS(int, repair_trials, 15);
  // An edge is long if it is this many usual detours dearer than its node's cheapest.
  OURS(double, long_edge, 3);
  // Each kick moves the cursor on by fewer than this many nodes.
  OURS(int, cursor_step, 64);
  // The nodes among which a kick's start is chosen.
  OURS(int, start_draws, 8);
  // They lie within this many nodes of the cursor.
  OURS(int, start_window, 1024);
  // The share of kicks that start at a long edge, if there is one.
  OURS(double, long_edge_share, 0.5);
  // The share of those that are long moves, not double bridges.
  OURS(double, long_move_share, 0.4);
  // The most nodes that are searched to join a long move's subtour.
  OURS(size_t, largest_subtour, 30000);
  // In usual detours. A long move that loses more is dropped before its repair.
  OURS(double, most_long_move_loss, 4);
  // The factor on the temperature at a long edge.
  OURS(double, long_edge_heat, 10);
  // The steps of the random walk from a kick's start to each of its other cuts.
  OURS(int, least_walk, 10);
  // It takes up to this many more.
  OURS(int, walk_range, 150);
  // The tries to find four different edges.
  OURS(int, cut_attempts, 32);
  // After this many, they are drawn from the whole tour.
  OURS(int, near_attempts, 16);
};
const Tuning kTuning;

}  // namespace

Annealer::Annealer(const Candidates& candidates, Tour& tour, Node begin, Node end, Random& random)
    : candidates_(candidates),
      tour_(tour),
      begin_(begin),
      end_(end),
      random_(random),
      search_(candidates, tour_, kTuning.repair_trials),
      long_move_(candidates, random),
      merger_(candidates),
      next_to_wake_(begin),
      cursor_(begin),
      is_watched_(candidates.circuit().size()) {}

void Annealer::SkipDescent() {
  for (; next_to_wake_ < end_; ++next_to_wake_) Watch(next_to_wake_);
}

// How much dearer the node's dearer edge is than its cheapest could be.
Cost Annealer::Excess(Node v) const {
  const auto choices = candidates_.of(v);
  return choices.empty() ? 0 : std::ranges::max(tour_.links(v).cost) - choices.front().cost;
}

void Annealer::Watch(Node v) {
  if (is_watched_[v] || v < begin_ || v >= end_ ||
      static_cast<double>(Excess(v)) <= kTuning.long_edge * candidates_.mean_scale())
    return;
  is_watched_[v] = true;
  watched_.push_back(v);
}

// Edges between clusters are few, hold much of the excess, and need many kicks each to move far.
Node Annealer::PickLongEdge() {
  while (!watched_.empty()) {
    std::swap(watched_[random_.Below(watched_.size())], watched_.back());
    const Node v = watched_.back();
    watched_.pop_back();
    is_watched_[v] = false;
    Watch(v);
    if (is_watched_[v]) return v;
  }
  return kNoNode;
}

Ticks Annealer::Step(double temperature) {
  if (!search_.asleep()) {
    const Ticks work = search_.Step(journal_);
    if (!kicked_) Keep();
    return work;
  }
  if (next_to_wake_ < end_) {
    for (const Node last = std::min<Node>(end_, next_to_wake_ + 64); next_to_wake_ < last;
         ++next_to_wake_) {
      search_.Wake(next_to_wake_);
      Watch(next_to_wake_);
    }
    return 100;
  }
  if (!kicked_) return Kick();
  kicked_ = false;
  ++kicks_;
  if (static_cast<double>(-journal_.Gain()) <= temperature * local_scale_ * random_.Exponential()) {
    accepted_ += journal_.empty() ? 0 : 1;
    Keep();
  } else {
    journal_.Invert();
    tour_.Apply(journal_);
    journal_.Clear();
  }
  return 30 + tour_.TakeWork();
}

void Annealer::Keep() {
  for (const Edge& edge : journal_.added) {
    Watch(edge.a);
    Watch(edge.b);
  }
  if (log_ != nullptr && !journal_.empty()) log_->push_back(journal_);
  journal_.Clear();
}

double Annealer::TakeAcceptanceRate() {
  return std::exchange(accepted_, 0) / std::max(1.0, std::exchange(kicks_, 0));
}

// Kicks move steadily through the nodes, so that a large tour's are in cache. Of a few at a time,
// the one whose edges are dearest for it is the most promising.
Node Annealer::PickStart() {
  const uint32_t range = end_ - begin_;
  cursor_ = begin_ + (cursor_ - begin_ + random_.Below(kTuning.cursor_step)) % range;
  Node best = cursor_;
  Cost most = Tour::kFixed;
  for (int draw = 0; draw < kTuning.start_draws; ++draw) {
    const Node v = begin_ + (cursor_ - begin_ + random_.Below(kTuning.start_window)) % range;
    const Cost excess = Excess(v);
    if (excess > most) {
      most = excess;
      best = v;
    }
  }
  return best;
}

Node Annealer::Wander(Node from, int steps) {
  for (; steps > 0; --steps) {
    const auto choices = candidates_.of(from);
    const uint32_t pick = random_.Below(choices.size() + 2);
    const Node next = pick < 2 ? tour_.links(from).node[pick] : choices[pick - 2].node;
    // Through the depot, the walk would leave the neighbourhood.
    if (!candidates_.circuit().IsDepot(next)) from = next;
  }
  return from;
}

Ticks Annealer::Kick() {
  Ticks work = 600;
  const Node at_long_edge = random_.Uniform() < kTuning.long_edge_share ? PickLongEdge() : kNoNode;
  const Node start = at_long_edge == kNoNode ? PickStart() : at_long_edge;
  if (at_long_edge != kNoNode && random_.Uniform() < kTuning.long_move_share) {
    kicked_ = long_move_.Find(tour_, start, journal_, work) &&
              merger_.Merge(tour_, journal_, kTuning.largest_subtour, work) &&
              static_cast<double>(journal_.Gain()) >
                  -kTuning.most_long_move_loss * candidates_.mean_scale();
  } else {
    kicked_ = PlanDoubleBridge(start);
  }
  if (!kicked_) journal_.Clear();
  tour_.Apply(journal_);
  search_.WakeEnds(journal_);
  // A long edge is kept hot, so that it wanders until it meets another.
  local_scale_ = (candidates_.scale(start) + candidates_.mean_scale()) / 2 *
                 (at_long_edge == kNoNode ? 1 : kTuning.long_edge_heat);
  return work + tour_.TakeWork();
}

bool Annealer::PlanDoubleBridge(Node start) {
  const Circuit& circuit = candidates_.circuit();
  struct Cut {
    uint32_t position;
    Edge edge;  // In the tour's direction.
  };
  std::array<Cut, 4> cuts{};
  size_t count = 0;
  const int steps = kTuning.least_walk + random_.Below(kTuning.walk_range);
  for (int attempt = 0; attempt < kTuning.cut_attempts && count < cuts.size(); ++attempt) {
    // Where free edges are scarce, any will do.
    const Node v = attempt == 0 ? start
                                : (attempt < kTuning.near_attempts ? Wander(start, steps)
                                                                   : random_.Below(circuit.size()));
    const Tour::Links& links = tour_.links(v);
    size_t side = attempt == 0 ? links.cost[1] > links.cost[0] : random_.Coin();
    if (links.cost[side] == Tour::kFixed) side ^= 1;
    Edge edge{v, links.node[side], links.cost[side]};
    if ((tour_.Position(edge.a) + 1) % circuit.size() != tour_.Position(edge.b))
      std::swap(edge.a, edge.b);
    const auto same = [&](const Cut& cut) { return cut.edge.a == edge.a; };
    if (edge.cost == Tour::kFixed || std::any_of(cuts.begin(), cuts.begin() + count, same))
      continue;
    cuts[count++] = {tour_.Position(edge.a), edge};
  }
  if (count < cuts.size()) return false;

  std::ranges::sort(cuts, {}, &Cut::position);
  for (const Cut& cut : cuts) journal_.Remove(cut.edge);
  for (size_t k = 0; k < 4; ++k) {
    const Node a = cuts[k].edge.a;
    const Node b = cuts[(k + 2) % 4].edge.b;
    journal_.Add({a, b, candidates_.cost(a, b)});
  }
  return true;
}

}  // namespace harmonium::tour
