#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "core/anneal/random.h"
#include "core/anneal/solution.h"
#include "core/base/borrow.h"
#include "core/base/pace.h"

namespace harmonium::completion {

inline constexpr uint32_t kMostTies = 32;  // Listed without being asked for.

// Sampling stops early at this mean error.
inline constexpr double kErrorWanted = 0.002;

// A row with no gaps.
struct Whole {
  Values values;
  double harmony = 0;
};

// Whether two harmonies differ by no more than the rounding of their sums, where that is known,
// and in any case by a tiny share.
inline bool Tied(double a, double b, double rounding = kInfinity) {
  return std::abs(a - b) <= std::min(rounding, 1e-11 * std::max(std::abs(a), std::abs(b)));
}

// An active trace.
struct Support {
  std::string name;
  double strength = 0;
  std::vector<std::pair<uint32_t, int32_t>> values;  // Features, and the trace's values for them.
};

struct QueryOptions {
  uint32_t completion_count = 1;
  uint32_t support_count = 5;
  bool probabilities = true;
};

struct Answer {
  absl::Status status;
  std::vector<Whole> wholes;  // Best first.
  uint32_t tie_count = 1;     // How many of them are as good as the first.
  bool more_ties = false;
  std::vector<uint32_t> features;     // Those that were asked for.
  std::vector<double> probabilities;  // Of all their values, in order.
  std::vector<double> numbers;        // For each of them that is numeric, its estimate. Or empty.
  bool exact = false;
  double error = 0;  // The expected total-variation distance, averaged over the features.
  std::vector<Support> supports;
};

// The work, the random numbers and the memory that one row may use.
class Budget {
 public:
  struct Moment {
    double temperature;
    double harmony;
    double acceptance_rate;
    const Values* best;  // Null unless it is new.
  };

  // `horizon` tells the work that can still be done before a limit ends everything.
  Budget(Pace& own_pace, Random& own_random, Ticks cap, std::function<Ticks()> horizon = nullptr)
      : pace(own_pace),
        random(own_random),
        end_(pace.spent() + cap),
        horizon_(std::move(horizon)) {}

  Ticks left() const { return std::min(end_ - pace.spent(), horizon_ ? horizon_() : kInfinity); }

  Pace& pace;
  Random& random;
  std::function<void(const Moment&)> observe;
  Borrow borrow = BorrowFreely;

 private:
  Ticks end_;
  std::function<Ticks()> horizon_;
};

}  // namespace harmonium::completion
