#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/anneal/driver.h"
#include "core/base/checkpoint.h"
#include "server/jobs/memory.h"

namespace harmonium::jobs {

// All that is known about a job before its problem is parsed.
struct JobSpec {
  // Whether its limits alone make it short.
  bool surely_short() const;

  RunOptions options;
  Seconds progress_interval{0.05};
  Instant deadline = kNever;     // When the answer must be ready to send.
  Seconds most_time{kInfinity};  // On a worker, whatever its limits say.
  bool may_start_short = true;   // If it has no limits, though it may prove to be long.
  std::string caller;
  size_t bytes = 0;        // Of the request, which is held until it is loaded.
  size_t other_bytes = 0;  // Of a stored model that comes with it.
};

// One job, from the queue to its result:
//
//   queued -> loading -> running -> done
//                        running <-> paused
//
// It may also end from the queue (Refuse), or while loading (bad input, a limit, Stop).
// Several workers may step it at once. The first loads it, and the others help to run it.
class Job {
 public:
  enum class Step : uint8_t { kWorked, kBlocked, kOver };

  virtual ~Job() = default;

  // Takes the memory of its request from the budget, which later gives it more.
  absl::Status Admit(MemoryBudget& budget);

  // Runs one slice, or the whole load. During the load it calls `meanwhile` every millisecond.
  // `rank` is 0 for the worker that took the job from the queue, and counts its helpers from 1.
  Step Advance(uint32_t rank, const std::function<void()>& meanwhile);

  // For a loaded job that gives up its worker. The time between the two counts as time in the
  // queue, and against no limit but the deadline. Resume does nothing to one that isn't paused.
  void Pause();
  void Resume();

  // Ends a job that no worker has.
  void Refuse(const absl::Status& why) { EndEarly(why); }

  // Makes a running job end at its next step.
  void Stop(StopReason reason);

  // The work done since the last call.
  double TakeWork();

  // Whether it is worth starting as a short job, though it may prove not to be one.
  virtual bool may_be_short() const = 0;

  bool loaded() const { return loaded_; }

  // Whether its next step will end it, if it hasn't ended.
  bool due() const { return done_ || (loaded_ && (stop_reason() || stopping())); }
  Seconds running_time() const;
  Seconds time_left() const;                         // At most, as far as its limits tell.
  double most_bytes() const { return most_bytes_; }  // That it was ever granted.
  const JobSpec& spec() const { return spec_; }

 protected:
  Job(JobSpec spec, const Clock& clock);

  virtual absl::Status Load(const Driver::Timing& timing, Checkpoint& checkpoint) = 0;
  virtual Step Run(uint32_t rank) = 0;
  virtual void EndEarly(const absl::StatusOr<StopReason>& why) = 0;
  virtual bool stopping() const = 0;
  virtual double work() const = 0;
  virtual void OnPause() {}
  virtual void OnResume(Seconds waited) = 0;

  // Whether what was parsed is still there after the load.
  virtual bool keeps_input() const = 0;

  // Whether to fail, rather than give another answer, when memory is refused for this reason.
  virtual bool must_have_memory(const absl::Status& refusal) const = 0;

  // Call once, just before the job's end is announced. Returns its time in the queue.
  Seconds MarkDone();

  // Asks for all that a purpose now needs, on top of the model and the other purposes.
  absl::Status Require(std::string_view purpose, double bytes);

  // The same, for what the job may do without. A refusal leaves a note, or fails the job.
  bool Borrow(std::string_view purpose, double bytes);

  Grant& grant() { return *grant_; }
  absl::Status failure() const;  // It stops the job, as a cancellation does.
  std::vector<std::string> notes() const;

  std::optional<StopReason> stop_reason() const;
  const Clock& clock() const { return clock_; }

 private:
  Step LoadOrEnd(const std::function<void()>& meanwhile);
  absl::Status Reserve(const Checkpoint::Needs& needs);
  absl::Status GrowTo(double bytes);

  const JobSpec spec_;
  const Clock& clock_;
  const Instant submitted_;
  SharedGrant grant_;
  std::atomic<double> most_bytes_ = 0;

  mutable std::mutex mutex_;
  std::optional<Instant> started_;
  std::optional<Instant> paused_at_;
  std::optional<StopReason> stop_reason_;
  absl::Status failure_;
  std::vector<std::string> notes_;
  double lasting_bytes_ = 0;  // What the load leaves in use.
  std::map<std::string, double, std::less<>> loans_;
  std::atomic<bool> loaded_ = false;
  std::atomic<bool> done_ = false;
  double work_taken_ = 0;
};

}  // namespace harmonium::jobs
