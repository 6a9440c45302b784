#pragma once

#include <memory>
#include <mutex>
#include <utility>

#include "server/jobs/job.h"
#include "server/jobs/loaded_problem.h"

namespace harmonium::jobs {

// A problem, solved by a Driver.
class SearchJob final : public Job {
 public:
  // Where the problem comes from, and where its news goes. Calls never overlap.
  class Handler {
   public:
    using Loaded = LoadedProblem;

    virtual ~Handler() = default;

    virtual absl::StatusOr<Loaded> Load(Checkpoint& checkpoint) = 0;

    // Runs on a worker, so it must never wait for a reader.
    virtual void OnProgress(const Model& model, const Progress& progress) = 0;

    // The last call, made exactly once for a job that the pool has accepted. The answer is
    // made under `grant`, and what isn't handed over from that is released afterwards.
    virtual void OnEnd(const absl::StatusOr<Outcome>& outcome, Seconds queue_time,
                       Grant& grant) = 0;

    // If not, a cancelled job skips the rescoring and frees its worker at once.
    virtual bool wants_cancelled_result() const { return false; }
  };

  SearchJob(JobSpec spec, std::shared_ptr<Handler> handler, const Clock& clock = Clock::Real())
      : Job(std::move(spec), clock), handler_(std::move(handler)) {}

  bool may_be_short() const override;

 private:
  absl::Status Load(const Driver::Timing& timing, Checkpoint& checkpoint) override;
  Step Run(uint32_t rank) override;
  void EndEarly(const absl::StatusOr<StopReason>& why) override;
  bool stopping() const override { return driver_->stopping(); }
  double work() const override { return driver_->Snapshot().work; }
  void OnPause() override { driver_->Pause(); }
  void OnResume(Seconds /*waited*/) override { driver_->Resume(); }
  bool keeps_input() const override { return false; }

  // A work limit promises the same answer every time.
  bool must_have_memory(const absl::Status& /*refusal*/) const override {
    return spec().options.limits.work.has_value();
  }

  void ReportProgress();
  Outcome Conclude();
  void Finish(const absl::StatusOr<Outcome>& outcome);

  const std::shared_ptr<Handler> handler_;
  std::unique_ptr<Driver> driver_;
  std::mutex handler_mutex_;
  Instant next_progress_;
};

}  // namespace harmonium::jobs
