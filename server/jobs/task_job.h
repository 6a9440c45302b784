#pragma once

#include <memory>
#include <utility>

#include "core/base/context.h"
#include "core/base/forecast.h"
#include "server/jobs/job.h"

namespace harmonium::jobs {

// Work with an end of its own, such as a batch of rows or the learning of a model.
class TaskJob final : public Job {
 public:
  // Calls never overlap.
  class Handler {
   public:
    virtual ~Handler() = default;
    virtual absl::Status Load(Checkpoint& checkpoint) = 0;
    virtual Task<> Run(Context& /*context*/) { co_return; }
    virtual void AfterSlice() {}

    // The last call, made exactly once for a job that the pool has accepted. The reason is
    // kFinished if Run came to its end. What isn't handed over from `grant` is released afterwards.
    virtual void OnEnd(const absl::StatusOr<StopReason>& why, Seconds queue_time, Grant& grant) = 0;
  };

  TaskJob(JobSpec spec, std::shared_ptr<Handler> handler, const Clock& clock = Clock::Real());

  bool may_be_short() const override { return spec().bytes <= size_t{256} << 10; }

 private:
  absl::Status Load(const Driver::Timing& timing, Checkpoint& checkpoint) override;
  Step Run(uint32_t rank) override;
  void EndEarly(const absl::StatusOr<StopReason>& why) override;
  bool stopping() const override { return clock().Now() >= spec().deadline; }
  void OnResume(Seconds waited) override;
  bool keeps_input() const override { return true; }

  // The same question gets the same answer, whatever else the server is doing.
  bool must_have_memory(const absl::Status& refusal) const override { return IsBusy(refusal); }
  double work() const override { return context_.pace.spent() / kTicksPerUnit; }

  const std::shared_ptr<Handler> handler_;
  Context context_;
  Task<> task_;
  Driver::Timing timing_;
  Instant limit_ = kNever;
  Instant last_slice_end_;
  Ticks horizon_ = kInfinity;
  Forecast forecast_{0.97, 5 * kTicksPerUnit};
};

}  // namespace harmonium::jobs
