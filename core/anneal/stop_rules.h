#pragma once

#include <cstdint>
#include <optional>

#include "core/anneal/options.h"
#include "core/base/pace.h"

namespace harmonium {

enum class StopReason : uint8_t {
  kTimeLimit,
  kWorkLimit,
  kTarget,
  kStall,
  kProof,
  kCancelled,
  kDeadline,
  kShutdown,
  kFinished,
  kLimitCycle,
  kPreempted,
  kGap,
};

// How far an energy may still be from the best, as a share of the larger of the two in size.
double Gap(double energy, double lower_bound);

// The moment at which a clock ends a job, and the reason then given.
struct StopTime {
  // `start` is when a worker took the job; `deadline` is when the answer must be ready.
  static StopTime For(const Limits& limits, Instant start, Instant deadline);

  Instant when = kNever;
  StopReason reason = StopReason::kTimeLimit;
};

// Decides when a run has gone on too long without a better solution.
class StallWatch {
 public:
  StallWatch(const Limits& limits, Instant start);

  void NoteImprovement(Instant now, Ticks work) {
    improved_at_ = now;
    improved_work_ = work;
  }

  void Postpone(Seconds waited) { improved_at_ += waited; }

  bool Stalled(Instant now, Ticks work, Ticks patience) const;

 private:
  std::optional<Seconds> limit_;
  bool automatic_;
  Instant improved_at_;
  Ticks improved_work_ = 0;
};

}  // namespace harmonium
