#pragma once

#include "core/constraints/local/state.h"

namespace harmonium::constraints {

// Finds the two-valued variables whose best value follows from others', such as "this depot is
// open": implications force them one way, and everything else prefers the other. A search never
// moves them for their own sake, which removes the barrier of two moves that must go together.
class Followers {
 public:
  Task<> Find(const State& state, Pace& pace);

  bool follows(uint32_t variable) const { return !causes_[variable].empty(); }

  // Adds to the proposed move what follows from it.
  void Complete(State& state) const {
    if (count_ > 0) CompleteAny(state);
  }

  // A variable that holds the follower where it is, or else any that it follows.
  uint32_t AnyCause(uint32_t follower, const Assignment& assignment, Random& random) const;

  // Proposes the follower's right value.
  void Settle(uint32_t follower, State& state) const;

 private:
  struct Implication {
    Term cause;
    uint32_t follower;
    int32_t forced;
  };

  static bool ListCauses(uint32_t variable, int32_t forced, const State& state,
                         std::vector<Implication>& found);
  void CompleteAny(State& state) const;

  Grouped<Implication> causes_;   // By follower.
  Grouped<Implication> effects_;  // By the cause's variable.
  size_t count_ = 0;
};

}  // namespace harmonium::constraints
