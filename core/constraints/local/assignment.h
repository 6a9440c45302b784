#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "core/base/index_set.h"
#include "core/constraints/propagation/domains.h"

namespace harmonium::constraints {

// What a move changes.
struct Delta {
  double total() const { return energy + penalty; }

  double energy = 0;
  double penalty = 0;  // The hard constraints' amounts, times the search's weights.
};

struct Change {
  uint32_t variable;
  int32_t value;
};

enum class Tracker : uint8_t { kSums, kComparisons, kCounts, kRuns, kRecounts };

// The present amount of everything that can be broken.
class Violations {
 public:
  struct Entry {
    double amount;
    double weight;  // A search may change a hard entry's.
    bool hard;
    Tracker tracker;
    uint32_t item;  // Among its tracker's.
    float unit;     // The usual size of a step in the amount.
  };

  // A hard entry starts with a weight of 1.
  uint32_t Open(Tracker tracker, size_t item, double weight, double amount, double unit = 1) {
    const auto id = static_cast<uint32_t>(entries_.size());
    const bool hard = weight == kHard;
    entries_.push_back({0, hard ? 1 : weight, hard, tracker, static_cast<uint32_t>(item),
                        static_cast<float>(unit)});
    (hard ? hard_ : soft_).push_back(id);
    broken_.Resize(entries_.size());
    Delta ignored;
    Post<true>(id, amount, ignored);
    return id;
  }

  template <bool kCommit>
  void Post(uint32_t id, double amount, Delta& delta) {
    Entry& entry = entries_[id];
    const double step = amount - entry.amount;
    const double hard_share = entry.hard;  // A branch here is mispredicted too often.
    delta.penalty += entry.weight * step * hard_share;
    delta.energy += entry.weight * step * (1 - hard_share);
    if (!kCommit || step == 0) return;
    entry.amount = amount;
    if (!entry.hard) return;
    if (amount > 0) {
      broken_.Insert(id);
    } else {
      broken_.Erase(id);
    }
    violation_ = broken_.empty() ? 0 : violation_ + step;
    penalty_ = broken_.empty() ? 0 : penalty_ + entry.weight * step;
  }

  void Reweigh(uint32_t id, double weight) {
    Entry& entry = entries_[id];
    penalty_ += (weight - entry.weight) * entry.amount;
    entry.weight = weight;
  }

  const Entry& operator[](uint32_t id) const { return entries_[id]; }
  const std::vector<uint32_t>& hard() const { return hard_; }
  const std::vector<uint32_t>& soft() const { return soft_; }
  const IndexSet& broken() const { return broken_; }  // Of the hard entries.

  // A tiny breach may be lost in the running total beside a large one, and must still count.
  double violation() const {
    return broken_.empty() ? 0 : std::max(violation_, std::numeric_limits<double>::min());
  }
  double penalty() const { return penalty_; }

 private:
  std::vector<Entry> entries_;
  std::vector<uint32_t> hard_;
  std::vector<uint32_t> soft_;
  IndexSet broken_;
  double violation_ = 0;
  double penalty_ = 0;
};

// What the trackers share. Each of them has:
//
//   Add(...)                       takes one more constraint, as it stands in `now`
//   Index(assignment, pace)             lists them by variable
//   Watches(variable)              whether a change of it can matter
//   Walk<kCommit>(assignment, delta)    adds what going from `now` to `next` costs, and may go
//   there RepairMove(item, assignment, random)     suggests a change that may mend one of its
//   entries in the violations
struct Assignment {
  bool moves(uint32_t variable) const { return now[variable] != next[variable]; }
  Meaning MeaningNow(uint32_t variable) const {
    return variables[variable].MeaningOf(now[variable]);
  }
  Meaning MeaningNext(uint32_t variable) const {
    return variables[variable].MeaningOf(next[variable]);
  }

  // A fixed variable keeps its value. One with many mostly takes a small step.
  Change AnyChange(uint32_t variable, Random& random) const {
    constexpr int64_t kFew = 64;
    const int32_t held = now[variable];
    const int64_t span = domains.span(variable);
    if (span == 1) return {variable, held};
    if (span <= kFew || !variables[variable].listed.empty() || random.Below(4) == 0) {
      return {variable, domains.DrawOther(variable, held, random)};
    }
    const auto scale = random.Below(std::bit_width(static_cast<uint64_t>(span)));
    const int64_t step = 1 + random.Below(uint64_t{1} << scale);
    return {variable, domains.Nearest(variable, held + (random.Coin() ? step : -step))};
  }

  const Variables& variables;
  const Domains& domains;
  Values now;
  Values next;                  // With the proposed move made.
  std::vector<uint32_t> moved;  // Where the two differ.
  Violations violations;
  Ticks ticks = 0;
};

}  // namespace harmonium::constraints
