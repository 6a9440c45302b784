#pragma once

#include "core/constraints/tactic/claims.h"
#include "core/constraints/tactic/incumbent.h"

namespace harmonium::constraints {

// One of the methods that take turns at a problem. It sets itself up in its first turn.
class Tactic {
 public:
  virtual ~Tactic() = default;

  // Works for about `length`, and says whether it has made progress that the incumbent doesn't
  // show.
  virtual Task<bool> Play(Ticks length) = 0;

  // Its present entry in kClaims, or zero if it has nothing to do.
  virtual double claim() const = 0;
};

using TacticPtr = std::unique_ptr<Tactic>;

// Runs a local search for `length`, offering what it keeps. step() does a little work and returns
// its ticks, and decode() turns a kept assignment into the model's values.
template <typename State, typename Step, typename Decode>
Task<> Wander(Incumbent& incumbent, BestSoFar<State>& best_so_far, Ticks length, Step step,
              Decode decode) {
  Strand& strand = incumbent.strand();
  const Ticks end = strand.spent() + length;
  for (bool ends = false; !ends && !incumbent.concluded();) {
    co_await strand.Spend(step());
    ends = strand.spent() >= end;
    if (!best_so_far.Ready(incumbent, ends)) continue;
    co_await incumbent.Offer(decode(best_so_far.kept()));
    best_so_far.Release(strand.cutoff());
  }
}

}  // namespace harmonium::constraints
