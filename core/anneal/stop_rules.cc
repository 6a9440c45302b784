#include "core/anneal/stop_rules.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"

namespace harmonium {
namespace {

struct Tuning {
  static constexpr const char* kName = "stall";

  // A run with no limits stops once it has gone this many times as long without a better answer as
  // it took to find its best. Rounds grow, so that lets one longer round finish.
  OURS(double, fruitless_ratio, 1.5);
};
const Tuning kTuning;

constexpr Seconds kCapWithoutBudget{9.9};

}  // namespace

double Gap(double energy, double lower_bound) {
  if (energy <= lower_bound) return 0;
  if (!std::isfinite(lower_bound)) return kInfinity;
  return (energy - lower_bound) / std::max(std::abs(energy), std::abs(lower_bound));
}

StopTime StopTime::For(const Limits& limits, Instant start, Instant deadline) {
  Instant limit = kNever;
  if (limits.time) {
    limit = start + *limits.time;
  } else if (!limits.work && !limits.stall) {
    limit = start + kCapWithoutBudget;
  }
  if (deadline < limit) return {deadline, StopReason::kDeadline};
  return {limit, StopReason::kTimeLimit};
}

StallWatch::StallWatch(const Limits& limits, Instant start)
    : limit_(limits.stall),
      automatic_(!limits.time && !limits.work && !limits.target),
      improved_at_(start) {}

bool StallWatch::Stalled(Instant now, Ticks work, Ticks patience) const {
  if (limit_) return now - improved_at_ >= *limit_;
  return automatic_ &&
         work - improved_work_ >= std::max(patience, kTuning.fruitless_ratio * improved_work_);
}

}  // namespace harmonium
