#pragma once

#include <optional>
#include <vector>

#include "core/anneal/random.h"
#include "core/constraints/model/model.h"

namespace harmonium::constraints {

// The values that each variable may still take. A search stays within them, but still checks every
// constraint, so a value that should have gone does no harm.
class Domains {
 public:
  // A wider domain shrinks only at its ends.
  static constexpr int64_t kWidestWithHoles = 4096;

  // Everything but what the clamps rule out.
  static Task<Domains> Create(const ConstraintModel& model, Pace& pace);

  static Task<Domains> Unclamped(const ConstraintModel& model, Pace& pace);

  // Lets the hard constraints remove values, for a bounded time. False if they can't all hold.
  Task<bool> Propagate(const ConstraintModel& model, Pace& pace) {
    return Propagate(model, model.constraints(), pace, nullptr);
  }

  // The same for some of the model's constraints. It marks in `pruners` those that had any effect.
  Task<bool> Propagate(const ConstraintModel& model, const std::deque<Constraint>& constraints,
                       Pace& pace, std::vector<bool>* pruners);

  size_t bytes() const { return entries_.size() * sizeof(Entry) + holes_.size(); }

  int32_t low(uint32_t variable) const { return entries_[variable].low; }
  int32_t high(uint32_t variable) const { return entries_[variable].high; }
  int64_t span(uint32_t variable) const { return int64_t{high(variable)} - low(variable) + 1; }
  bool fixed(uint32_t variable) const { return low(variable) == high(variable); }

  bool Allows(uint32_t variable, int64_t value) const {
    const Entry& entry = entries_[variable];
    return value >= entry.low && value <= entry.high &&
           (entry.origin == kNoHoles || holes_[entry.origin + value] == 0);
  }

  bool AllowsAll(const Scope& scope, std::span<const int32_t> values) const;

  template <typename Visit>
  void ForEach(uint32_t variable, Visit visit) const {
    for (int32_t value = low(variable); value <= high(variable); ++value) {
      if (Allows(variable, value)) visit(value);
    }
  }

  // The nearest allowed value, looking upwards.
  int32_t Nearest(uint32_t variable, int64_t value) const;

  // Another allowed value of a variable that isn't fixed.
  int32_t DrawOther(uint32_t variable, int32_t held, Random& random) const {
    const Entry& entry = entries_[variable];
    for (;;) {
      const int32_t drawn = entry.low + static_cast<int32_t>(random.Below(entry.high - entry.low));
      const int32_t value = drawn + (drawn >= held ? 1 : 0);
      if (entry.origin == kNoHoles || holes_[entry.origin + value] == 0) return value;
    }
  }

  // Whether the test holds, where that is settled.
  std::optional<bool> Truth(const Term& term) const;

  void Demand(const Term& term);
  void Remove(uint32_t variable, int32_t value);
  void Restrict(uint32_t variable, double least, double most);
  void Fail() { failed_ = true; }

 private:
  static constexpr int64_t kNoHoles = INT64_MIN;

  struct Entry {
    int32_t low;
    int32_t high;
    int64_t origin = kNoHoles;  // Where the value 0 would lie in holes_.
  };

  std::vector<Entry> entries_;
  std::vector<uint8_t> holes_;
  uint64_t changes_ = 0;
  bool failed_ = false;
};

}  // namespace harmonium::constraints
