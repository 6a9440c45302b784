#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/base/audit.h"
#include "core/constraints/local/comparisons.h"
#include "core/constraints/local/cost_table.h"
#include "core/constraints/local/counts.h"
#include "core/constraints/local/recounts.h"
#include "core/constraints/local/runs.h"
#include "core/constraints/local/sums.h"

namespace harmonium::constraints {

constexpr uint8_t BitOf(Tracker tracker) { return 2 << std::to_underlying(tracker); }

// An assignment that knows what any move would cost. A move is a few calls of Propose, then perhaps
// Weigh, and then Commit or Drop.
class State {
 public:
  using Tracking = std::function<void(const Constraint&, State&)>;

  // `start` lies within the domains. Without `track`, each constraint's own rule adds it.
  static Task<std::unique_ptr<State>> Create(const ConstraintModel& model, const Domains& domains,
                                             Values start, Pace& pace, Tracking track = nullptr);

  // Does nothing if the move already changes the variable.
  void Propose(uint32_t variable, int32_t value) {
    assert(assignment.variables[variable].Holds(value));
    if (assignment.moves(variable) || value == assignment.now[variable]) return;
    assignment.next[variable] = value;
    assignment.moved.push_back(variable);
    watchers_ |= watchers_of_[variable];
  }

  // Where the total is sure to pass `limit`, it may stop early with any total that does.
  Delta Weigh(double limit = kInfinity) { return Walk<false>(limit); }
  void Commit();

  void Drop() {
    for (const uint32_t variable : assignment.moved)
      assignment.next[variable] = assignment.now[variable];
    assignment.moved.clear();
    watchers_ = 0;
  }

  // Goes to another assignment within the domains, which also clears the drift of the energy.
  Task<> MoveTo(const Values& values, Pace& pace);

  Change RepairMove(uint32_t entry, Random& random);

  Score score() const { return model_.Limited({assignment.violations.violation(), energy_}); }
  Ticks TakeTicks() {
    return 2 * std::exchange(assignment.ticks, 0);
  }  // Trackers count steps of 2 ns.

  bool Watched(uint32_t variable) const { return watchers_of_[variable] != 0; }
  bool OnlyInSumsAndOwnCost(uint32_t variable) const {
    return (watchers_of_[variable] & ~(kCosts | kSums)) == 0 && !costs.Linked(variable);
  }

  Assignment assignment;
  CostTable costs;
  Sums sums;
  Comparisons comparisons;
  Counts counts;
  Runs runs;
  Recounts recounts;
  std::vector<std::span<const Term>> sequences;  // Lists of variables whose order matters.

 private:
  // The trackers as bits, in the order in which a move is weighed. The cost table comes first.
  static constexpr uint8_t kCosts = 1;
  static constexpr uint8_t kSums = BitOf(Tracker::kSums);
  static constexpr uint8_t kComparisons = BitOf(Tracker::kComparisons);
  static constexpr uint8_t kCounts = BitOf(Tracker::kCounts);
  static constexpr uint8_t kRuns = BitOf(Tracker::kRuns);
  static constexpr uint8_t kRecounts = BitOf(Tracker::kRecounts);
  static_assert(kCosts < kSums && kSums < kComparisons && kComparisons < kCounts &&
                    kCounts < kRuns && kRuns < kRecounts,
                "Walk stops early by comparing bits, so it must visit them in this order");

  State(const ConstraintModel& model, const Domains& domains, const Values& start)
      : assignment{model.variables(), domains, start, start}, model_(model) {}

  template <bool kCommit>
  Delta Walk(double limit) {
    Delta delta;
    assignment.ticks += 10 + 4 * static_cast<Ticks>(assignment.moved.size());
    const auto walk = [&](uint8_t bit, auto& tracker) {
      if ((watchers_ & bit) == 0) return true;
      // Trackers of hard constraints alone can win back no more than the present penalty.
      const bool may_gain = bit <= last_with_costs_ || (bit == kSums && sums.priced());
      if (!may_gain && delta.total() - assignment.violations.penalty() > limit) return false;
      tracker.template Walk<kCommit>(assignment, delta);
      return true;
    };
    static_cast<void>(walk(kCosts, costs) && walk(kSums, sums) && walk(kComparisons, comparisons) &&
                      walk(kCounts, counts) && walk(kRuns, runs) && walk(kRecounts, recounts));
    return delta;
  }

  Task<> ReadEnergy(Pace& pace);

  const ConstraintModel& model_;
  std::vector<uint8_t> watchers_of_;
  uint8_t watchers_ = 0;
  uint8_t last_with_costs_ = kCosts;
  double energy_ = 0;
  bool follows_model_ = false;  // Its score is the model's, as no caller has changed the tracking.
};

}  // namespace harmonium::constraints
