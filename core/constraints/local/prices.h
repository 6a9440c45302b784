#pragma once

#include <vector>

#include "core/constraints/local/state.h"

namespace harmonium::constraints {

// An augmented Lagrangian for hard sums of unequal terms, such as capacities. With a penalty alone,
// filling a capacity looks free until the bound and steep after it, and a walk freezes early. A
// price on each unit cancels the pull of the costs, so a gentle penalty can hold the sum.
class Prices {
 public:
  explicit Prices(State& state) : state_(state) {}

  Task<> FindRows(Pace& pace);
  void Clear();

  // Moves each price a little towards where its row is broken part of the time, and sets the row's
  // penalty for this phase of the cooling. Returns the work done.
  Ticks Adjust(double temperature, double phase, double urgency);

  // The hard entries of the violations that have no price.
  const std::vector<uint32_t>& others() const { return others_; }

 private:
  State& state_;
  std::vector<uint32_t> rows_;
  std::vector<uint32_t> others_;
};

}  // namespace harmonium::constraints
