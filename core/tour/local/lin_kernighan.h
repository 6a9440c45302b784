#pragma once

#include <array>
#include <deque>
#include <vector>

#include "core/tour/local/subtour_merger.h"

namespace harmonium::tour {

// Lin and Kernighan's search (1973), with Helsgaun's larger steps (2000). From one node it tries
// every sequential exchange of a few edges whose running gain stays positive. If none shortens the
// tour, it makes the most promising one on trial, and goes on from there.
class LinKernighan {
 public:
  // It makes up to `most_trials` trial moves in a row.
  LinKernighan(const Candidates& candidates, Tour& tour, int most_trials);

  // Marks a node as worth searching from.
  void Wake(Node v);
  void WakeEnds(const Exchange& exchange);
  bool asleep() const { return awake_.empty(); }

  // Searches from the next woken node. Any improvement is made, added to `journal`, and wakes the
  // nodes that it touched. Returns the work done.
  Ticks Step(Exchange& journal);

 private:
  static constexpr size_t kMostEdges = 5;

  // An alternating path: (t0, t1) out, (t1, t2) in, and so on. cost[k] is that of (t_k, t_k+1).
  struct Path {
    std::array<Node, 2 * kMostEdges> t;
    std::array<Cost, 2 * kMostEdges> cost;
    size_t ends = 0;
  };

  // One more edge in and one more out: (from, to) and (to, last).
  struct Way {
    Cost gain;  // So far, without the closing edge.
    Cost added;
    Cost removed;
    Node to;
    Node last;
  };
  using Ways = std::array<Way, 2 * Candidates::kMostChoices>;

  bool Improve(Node first, size_t side);
  bool Extend(size_t ends, Cost gain);
  size_t ListWays(Node from, Cost gain, Ways& ways) const;
  bool Take(size_t ends, const Way& way);
  bool Closes(size_t ends, const Way& way);
  bool CanGoOn(Node from, Cost gain) const;
  static bool AddsTwice(const Path& path);
  bool SplitAndMerge();
  void Describe(Path& path);
  void Make(Path& path);

  const Candidates& candidates_;
  Tour& tour_;
  size_t most_ends_;
  size_t most_ways_;
  int most_trials_;
  std::deque<Node> awake_;
  std::vector<bool> is_awake_;

  Path path_;
  Cost least_closing_cost_ = 0;
  Path promising_;
  Cost promising_gain_ = 0;
  Path splitting_;
  Cost splitting_gain_ = 0;
  SubtourMerger merger_;
  Ticks merging_work_ = 0;
  Exchange move_;
  Exchange chain_;
  int64_t visits_ = 0;
  int64_t most_visits_ = 0;
};

}  // namespace harmonium::tour
