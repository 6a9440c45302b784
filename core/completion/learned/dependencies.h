#pragma once

#include <vector>

#include "core/base/pace.h"
#include "core/completion/learned/examples.h"

namespace harmonium::completion {

// One column fixes another in every example, as a city fixes its state: a functional dependency.
// The traces only come near that, and least where other columns are nearly unique.
struct Dependency {
  // The value that the row's cause fixes, or kMissing.
  template <typename Row>
  int32_t EffectIn(const Row& row) const {
    return row[cause] < 0 ? kMissing : effects[row[cause]];
  }

  uint32_t cause = 0;
  uint32_t effect = 0;
  float confidence = 0;          // That a new row keeps it.
  std::vector<int16_t> effects;  // For each of the cause's values.
  std::vector<bool> repeated;    // Likewise, whether several examples show it. Only for learning.
};

// Those that chance can't explain, the surest first. It gives up on the rest after `budget`.
Task<std::vector<Dependency>> FindDependencies(const Sample& sample, Ticks budget, Pace& pace);

}  // namespace harmonium::completion
