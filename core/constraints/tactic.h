#pragma once

#include "core/constraints/claims.h"
#include "core/constraints/tally.h"

namespace harmonium::constraints {

// One of the methods that take turns at a problem. It sets itself up in its first turn.
class Tactic {
 public:
  virtual ~Tactic() = default;

  // Works for about `length`, and says whether it has made progress that the tally doesn't show.
  virtual Task<bool> Play(Ticks length) = 0;

  // Its present entry in kClaims, or zero if it has nothing to do.
  virtual double claim() const = 0;
};

// Runs a local search for `length`, offering what it keeps. step() does a little work and returns
// its ticks, and decode() turns a kept assignment into the model's values.
template <typename Assignment, typename Step, typename Decode>
Task<> Wander(Tally& tally, Keeper<Assignment>& keeper, Ticks length, Step step, Decode decode) {
  Strand& strand = tally.strand();
  const Ticks end = strand.spent() + length;
  for (bool ends = false; !ends && !tally.concluded();) {
    co_await strand.Spend(step());
    ends = strand.spent() >= end;
    if (!keeper.Ready(tally, ends)) continue;
    co_await tally.Offer(decode(keeper.kept()));
    keeper.Release(strand.bar());
  }
}

}  // namespace harmonium::constraints
