#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "absl/status/statusor.h"
#include "core/anneal/outcome.h"
#include "core/anneal/search.h"
#include "core/base/forecast.h"

namespace harmonium {

// Runs one search on one model: it owns the clock, the budget, the stop rules and the exchange
// between threads. It has no threads of its own. Any number may call Advance at once, and one is
// enough to finish a run of any thread count.
//
// Under a work limit the strands keep in step: they hear of each other, and the stop rules look
// at them, only when all have finished the same epoch. The answer then doesn't depend on timing.
class Driver {
 public:
  enum class Step : uint8_t {
    kWorked,
    kBlocked,  // Nothing can run until another caller's slice ends.
    kStopped,  // Returned to exactly one caller, who then calls Finish.
    kOver,     // Returned to all the others.
  };

  struct Timing {
    // When the job must end, whatever its own limits say.
    Instant end() const { return std::min(deadline, start + most_time); }

    const Clock* clock = &Clock::Real();
    Instant start = clock->Now();
    Instant deadline = kNever;
    Seconds most_time{kInfinity};
  };

  static absl::StatusOr<std::unique_ptr<Driver>> Create(std::shared_ptr<const Model> model,
                                                        RunOptions options, const Timing& timing);

  Step Advance();
  void Stop(StopReason reason);

  // Between the two, no slice may run, and no limit runs down but the deadline.
  void Pause();
  void Resume();

  Progress Snapshot() const;
  Outcome Finish();

  uint32_t threads() const { return static_cast<uint32_t>(threads_.size()); }

  bool stopping() const;
  const std::shared_ptr<const Model>& model() const { return model_; }

 private:
  struct Thread {
    Thread(const Model& model, const RunOptions& options, uint32_t index, uint32_t count);

    Strand strand;
    Task<> task;
    bool running = false;
    Ticks counted = 0;  // Its work that the driver has added to the total.
    Ticks epoch_end = kInfinity;
    SharedSolution mail;  // Delivered before its next slice.
    Forecast forecast;
    std::optional<Instant> last_slice_end;
  };

  Driver(std::shared_ptr<const Model> model, RunOptions options, const Timing& timing);

  Thread* PickThread();
  void BeginSlice(Thread& thread, Instant now);
  void EndSlice(Thread& thread, Ticks work, Instant began, Instant now);
  bool AtRest(const Thread& thread) const;
  void Collect(Thread& thread, Instant now);
  void ApplyStopRules(Instant now);
  void SetStopTime();
  void ReserveTimeToAnswer();
  void RescoreElite(std::vector<std::string>& notes);
  void BeginEpoch();
  Ticks WorkLeftPerThread() const;
  Progress CurrentProgress() const;
  Solution Rescored(const Solution& solution) const;

  const std::shared_ptr<const Model> model_;
  const RunOptions options_;
  const Delivery delivery_;
  Timing timing_;
  const Seconds load_time_;
  std::unique_ptr<Search> search_;
  std::deque<Thread> threads_;

  mutable std::mutex mutex_;
  bool prepared_ = false;
  Elite elite_;
  SharedSolution warm_start_;
  Ticks work_ = 0;
  double lower_bound_ = -kInfinity;
  Conflict conflict_;
  Reading reading_;
  StallWatch stall_;
  StopTime stop_time_;  // When the search stops, which leaves time to answer.
  Instant answer_by_;
  std::optional<Instant> paused_at_;
  size_t recorded_count_ = 0;
  Ending ending_ = Ending::kNone;
  bool on_target_ = false;
  std::optional<StopReason> stop_reason_;
  bool stop_announced_ = false;
};

}  // namespace harmonium
