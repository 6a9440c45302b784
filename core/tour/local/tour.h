#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/base/audit.h"
#include "core/tour/local/exchange.h"
#include "core/tour/local/two_level_list.h"
#include "core/tour/prepare/candidates.h"

namespace harmonium::tour {

// A tour under search. Each node knows its two edges and their penalised costs, which is all that
// looking for a move needs. Positions are consulted only to see whether a move leaves one cycle.
class Tour {
 public:
  // What a fixed edge seems to cost, so that removing it never looks like a gain.
  static constexpr Cost kFixed = -(Cost{1} << 52);

  struct Links {
    std::array<Cost, 2> cost;
    std::array<Node, 2> node;
  };

  static Task<Tour> Create(const Candidates& candidates, Order order, Pace& pace);

  const Links& links(Node v) const { return links_[v]; }
  bool Has(Node a, Node b) const { return links_[a].node[0] == b || links_[a].node[1] == b; }
  uint32_t Position(Node v) const { return list_.Position(v); }
  Order ToOrder() const { return list_.ToOrder(); }

  // In penalised costs, and without the fixed edges.
  Cost length() const { return length_; }

  // Whether removing (t0, t1), (t2, t3), … and adding (t1, t2), …, (last, t0) leaves one cycle.
  bool StaysWhole(std::span<const Node> t) const;

  // Makes the exchange if it leaves one cycle. Its removed edges must all be in the tour.
  bool Apply(const Exchange& exchange);

  struct Subtour {
    Node member;
    uint32_t size;
  };

  // The cycles that the exchange would leave.
  void FindSubtours(const Exchange& exchange, std::vector<Subtour>& subtours);

  // Changes the links alone, to look at subtours. Undo it before any other call.
  void Relink(const Exchange& exchange);

  // The work of the calls that take an exchange, since this was last asked.
  Ticks TakeWork() { return std::exchange(work_, 0); }

 private:
  explicit Tour(Order order) : list_(std::move(order)) {}

  static constexpr uint32_t kHead = UINT32_MAX;

  // Whether the links, the positions and the length all describe the same one cycle.
  bool IsConsistent() const;

  void CutAndPair(const Exchange& exchange);
  uint32_t StretchLength(uint32_t rank) const;

  TwoLevelList list_;
  Buffer<Links> links_;
  Cost length_ = 0;
  Ticks work_ = 0;

  // Scratch for Apply.
  std::vector<Node> ends_;
  std::vector<uint32_t> mate_;
  std::vector<uint64_t> cuts_;
  std::vector<uint32_t> across_;
  std::vector<uint32_t> tail_rank_;  // For the last end of a stretch, its place in cuts_.
  std::vector<TwoLevelList::Stretch> stretches_;
};

}  // namespace harmonium::tour
