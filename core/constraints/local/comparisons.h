#pragma once

#include <vector>

#include "core/base/grouped.h"
#include "core/constraints/local/assignment.h"

namespace harmonium::constraints {

// Tracks whether one variable equals another plus a shift.
class Comparisons {
 public:
  void Add(uint32_t first, uint32_t second, Meaning shift, bool equal, double weight,
           Assignment& assignment) {
    const bool same = assignment.MeaningNow(first) == assignment.MeaningNow(second) + shift;
    const uint32_t entry = assignment.violations.Open(Tracker::kComparisons, pairs_.size(), weight,
                                                      same == equal ? 0 : 1);
    pairs_.push_back({first, {second, entry, shift, equal}});
  }

  Task<> Index(const Assignment& assignment, Pace& pace) {
    const auto emit = [this](size_t k, auto add) {
      const auto& [first, side] = pairs_[k];
      add(first, side);
      add(side.other, {first, side.entry, -side.shift, side.equal});
    };
    return sides_.Build(assignment.now.size(), pairs_.size(), emit, pace);
  }

  bool Watches(uint32_t variable) const { return !sides_[variable].empty(); }

  template <bool kCommit>
  void Walk(Assignment& assignment, Delta& delta) {
    for (const uint32_t variable : assignment.moved) {
      const Meaning meaning = assignment.MeaningNext(variable);
      for (const Side& side : sides_[variable]) {
        if (assignment.moves(side.other) && side.other < variable) continue;
        const bool same = meaning == assignment.MeaningNext(side.other) + side.shift;
        assignment.violations.Post<kCommit>(side.entry, same == side.equal ? 0 : 1, delta);
      }
      assignment.ticks += 2.5 * static_cast<Ticks>(sides_[variable].size());
    }
  }

  Change RepairMove(uint32_t item, Assignment& assignment, Random& random) const {
    const auto& [first, side] = pairs_[item];
    const bool is_first = random.Coin();
    const uint32_t variable = is_first ? first : side.other;
    if (side.equal) {
      const std::optional<int32_t> match = assignment.variables[variable].Find(
          is_first ? assignment.MeaningNow(side.other) + side.shift
                   : assignment.MeaningNow(first) - side.shift);
      if (match && assignment.domains.Allows(variable, *match)) return {variable, *match};
    }
    return assignment.AnyChange(variable, random);
  }

 private:
  struct Side {
    uint32_t other;
    uint32_t entry;
    Meaning shift;
    bool equal;
  };

  std::vector<std::pair<uint32_t, Side>> pairs_;
  Grouped<Side> sides_;
};

}  // namespace harmonium::constraints
