#include "core/tour/local/lin_kernighan.h"

#include <algorithm>
#include <utility>

#include "core/base/tuning.h"

namespace harmonium::tour {
namespace {

struct Tuning {
  static constexpr const char* kName = "tour.lin_kernighan";

  // The edges in one step of a directed tour, up to kMostEdges.
  OURS(int, directed_edges, 5);
  // The same for any other tour.
  OURS(int, edges, 3);
  // The ways on that a directed search tries from each node.
  OURS(size_t, directed_breadth, 3);
  // The ways that the search from one node may look at.
  OURS(int, most_visits, 3000);
  // The most nodes that are searched to join a subtour.
  OURS(double, largest_subtour, 1e5);
  // An exchange that gains one usual detour is worth searching this many.
  OURS(double, nodes_per_squared_gain, 100);
};
const Tuning kTuning;

}  // namespace

LinKernighan::LinKernighan(const Candidates& candidates, Tour& tour, int most_trials)
    : candidates_(candidates),
      tour_(tour),
      // No exchange of two edges leaves a directed tour whole, so its search is deep and narrow.
      most_ends_(2 * (candidates.circuit().directed() ? kTuning.directed_edges : kTuning.edges)),
      most_ways_(candidates.circuit().directed() ? kTuning.directed_breadth : SIZE_MAX),
      most_trials_(most_trials),
      is_awake_(candidates.circuit().size()),
      merger_(candidates) {
  assert(most_ends_ <= 2 * kMostEdges);
}

void LinKernighan::Wake(Node v) {
  if (is_awake_[v]) return;
  is_awake_[v] = true;
  awake_.push_back(v);
}

void LinKernighan::WakeEnds(const Exchange& exchange) {
  for (const Edge& edge : exchange.added) {
    Wake(edge.a);
    Wake(edge.b);
  }
}

Ticks LinKernighan::Step(Exchange& journal) {
  const Node first = awake_.front();
  awake_.pop_front();
  is_awake_[first] = false;
  visits_ = 0;
  if (Improve(first, 0) || Improve(first, 1)) {
    assert(chain_.Gain() > 0);
    journal.Append(chain_);
    WakeEnds(chain_);
  }
  return 30 + 14.0 * visits_ + tour_.TakeWork() + std::exchange(merging_work_, 0);
}

bool LinKernighan::Improve(Node first, size_t side) {
  const auto choices = candidates_.of(first);
  least_closing_cost_ = choices.empty() ? Tour::kFixed : choices.front().cost;
  path_.t[0] = first;
  path_.t[1] = tour_.links(first).node[side];
  path_.cost[0] = tour_.links(first).cost[side];
  chain_.Clear();
  // Removing a very long edge leaves so much gain that nothing else would end the search.
  most_visits_ = visits_ + kTuning.most_visits;
  Cost gain = path_.cost[0];
  for (int step = 1;; ++step) {
    promising_.ends = splitting_.ends = 0;
    splitting_gain_ = static_cast<Cost>(candidates_.mean_scale());
    promising_gain_ = step <= most_trials_ ? Tour::kFixed : -Tour::kFixed;  // Any will do, or none.
    if (Extend(2, gain)) {
      Make(path_);
      return true;
    }
    if (splitting_.ends > 0 && step == 1 && SplitAndMerge()) return true;
    if (promising_.ends == 0) break;
    Make(promising_);
    // The edge that closed the trial move is the first to go again.
    path_.t[1] = promising_.t[promising_.ends - 1];
    path_.cost[0] = promising_.cost[promising_.ends - 1];
    gain = promising_gain_;
  }
  chain_.Invert();
  tour_.Apply(chain_);
  return false;
}

size_t LinKernighan::ListWays(Node from, Cost gain, Ways& ways) const {
  size_t count = 0;
  for (const auto& [cost, to] : candidates_.of(from)) {
    if (cost >= gain) break;
    if (count >= most_ways_) break;
    if (tour_.Has(from, to)) continue;
    const Tour::Links& links = tour_.links(to);
    for (size_t side = 0; side < 2; ++side) {
      ways[count] = {gain - cost + links.cost[side], cost, links.cost[side], to, links.node[side]};
      count += links.cost[side] != Tour::kFixed;
    }
  }
  return count;
}

// Puts the way on the path after its first `ends`. False if it removes an edge for a second time.
bool LinKernighan::Take(size_t ends, const Way& way) {
  path_.t[ends] = way.to;
  path_.t[ends + 1] = way.last;
  path_.cost[ends - 1] = way.added;
  path_.cost[ends] = way.removed;
  path_.ends = ends + 2;
  bool repeated = false;
  for (size_t k = 0; k < ends; ++k) repeated |= path_.t[k] == way.to && path_.t[k ^ 1] == way.last;
  return !repeated;
}

// Whether closing the path after this way shortens the tour.
bool LinKernighan::Closes(size_t ends, const Way& way) {
  const Node first = path_.t[0];
  if (way.gain <= least_closing_cost_ || way.last == first) return false;
  const Cost gain = way.gain - candidates_.cost(way.last, first);
  if (gain <= 0 || !Take(ends, way)) return false;
  if (tour_.StaysWhole({path_.t.data(), path_.ends})) return true;
  if (gain > splitting_gain_ && !tour_.Has(way.last, first) && !AddsTwice(path_)) {
    splitting_ = path_;
    splitting_gain_ = gain;
  }
  return false;
}

// Tries each way to add one edge and remove one, best first. On success, path_ holds the move.
bool LinKernighan::Extend(size_t ends, Cost gain) {  // NOLINT(misc-no-recursion): kMostEdges deep.
  const Node from = path_.t[ends - 1];
  Ways ways;
  size_t count = ListWays(from, gain, ways);
  visits_ += static_cast<int64_t>(count);
  for (size_t k = 0; k < count; ++k) {
    if (Closes(ends, ways[k])) return true;
  }
  const bool deepest = ends + 2 >= most_ends_;
  while (count > 0 && visits_ <= most_visits_) {
    Way& best = *std::ranges::max_element(ways.data(), ways.data() + count, {}, &Way::gain);
    const Way way = std::exchange(best, ways[--count]);
    if (deepest && way.gain <= promising_gain_) break;
    if (!CanGoOn(way.last, way.gain) || !Take(ends, way)) continue;
    if (chain_.Adds(way.to, way.last) || chain_.Removes(from, way.to)) continue;
    if (!deepest) {
      if (Extend(ends + 2, way.gain)) return true;
      continue;
    }
    visits_ += 2;
    if (way.last == path_.t[0] || !tour_.StaysWhole({path_.t.data(), path_.ends})) continue;
    promising_ = path_;
    promising_gain_ = way.gain;
  }
  return false;
}

bool LinKernighan::CanGoOn(Node from, Cost gain) const {
  for (const auto& [cost, to] : candidates_.of(from)) {
    if (!tour_.Has(from, to)) return cost < gain;
  }
  return false;
}

bool LinKernighan::AddsTwice(const Path& path) {
  const auto edge = [&](size_t k) { return std::minmax(path.t[k], path.t[(k + 1) % path.ends]); };
  for (size_t a = 1; a < path.ends; a += 2) {
    for (size_t b = 1; b < a; b += 2) {
      if (edge(a) == edge(b)) return true;
    }
  }
  return false;
}

// An exchange that gains much but leaves subtours may still pay after they are joined elsewhere,
// which no sequential move can do. The more it gains, the further it is worth looking.
bool LinKernighan::SplitAndMerge() {
  Describe(splitting_);
  const double worth =
      static_cast<double>(splitting_gain_) / std::max(1.0, candidates_.mean_scale());
  const auto most_nodes = static_cast<size_t>(
      std::min(kTuning.largest_subtour, kTuning.nodes_per_squared_gain * worth * worth));
  if (!merger_.Merge(tour_, move_, most_nodes, merging_work_) || move_.Gain() + chain_.Gain() <= 0)
    return false;
  tour_.Apply(move_);
  chain_.Append(move_);
  return true;
}

void LinKernighan::Make(Path& path) {
  Describe(path);
  tour_.Apply(move_);
  chain_.Append(move_);
}

void LinKernighan::Describe(Path& path) {
  path.cost[path.ends - 1] = candidates_.cost(path.t[path.ends - 1], path.t[0]);
  move_.Clear();
  for (size_t k = 0; k < path.ends; k += 2)
    move_.removed.push_back({path.t[k], path.t[k + 1], path.cost[k]});
  for (size_t k = 1; k < path.ends; k += 2)
    move_.added.push_back({path.t[k], path.t[(k + 1) % path.ends], path.cost[k]});
}

}  // namespace harmonium::tour
