#include "server/jobs/task_job.h"

#include <algorithm>

namespace harmonium::jobs {
namespace {

JobSpec WithoutDefaultCap(JobSpec spec) {
  if (!spec.options.limits.time) spec.options.limits.time = Seconds(kInfinity);
  return spec;
}

}  // namespace

TaskJob::TaskJob(JobSpec spec, std::shared_ptr<Handler> handler, const Clock& clock)
    : Job(WithoutDefaultCap(std::move(spec)), clock), handler_(std::move(handler)) {}

absl::Status TaskJob::Load(const Driver::Timing& timing, Checkpoint& checkpoint) {
  timing_ = timing;
  limit_ = StopTime::For(spec().options.limits, timing.start, kNever).when;
  RETURN_IF_ERROR(handler_->Load(checkpoint));
  context_.horizon = [this] { return horizon_ - context_.pace.spent(); };
  context_.borrow = [this](std::string_view purpose, double bytes) {
    return Borrow(purpose, bytes);
  };
  context_.elapsed = [this] { return running_time(); };
  task_ = handler_->Run(context_);
  last_slice_end_ = clock().Now();
  return absl::OkStatus();
}

Job::Step TaskJob::Run(uint32_t rank) {
  if (rank > 0) return Step::kOver;
  const Instant began = clock().Now();
  std::optional<StopReason> stop = stop_reason();
  if (!stop && began >= timing_.end()) stop = StopReason::kDeadline;
  if (!stop && began >= limit_) stop = StopReason::kTimeLimit;
  if (!stop) {
    const Ticks before = context_.pace.spent();
    // It aims a little early, since work that is cut off gives no answer.
    const Seconds left =
        std::min(limit_, timing_.end()) - began - 0.02 * running_time() - Seconds(0.002);
    horizon_ = before + forecast_.WorkIn(left);
    context_.pace.Advance(task_);
    const Instant now = clock().Now();
    forecast_.Note(context_.pace.spent() - before, now - std::exchange(last_slice_end_, now));
    if (!task_.done()) {
      handler_->AfterSlice();
      return Step::kWorked;
    }
  }
  if (const absl::Status failed = grant().revoked() ? Preempted() : failure(); !failed.ok()) {
    EndEarly(failed);
  } else {
    EndEarly(stop.value_or(StopReason::kFinished));
  }
  return Step::kOver;
}

void TaskJob::EndEarly(const absl::StatusOr<StopReason>& why) {
  // Its caller may send the next job as soon as it hears of this one's end.
  if (!why.ok()) grant().Release();
  handler_->OnEnd(why, MarkDone(), grant());
  grant().Release();
}

void TaskJob::OnResume(Seconds waited) {
  timing_.start += waited;
  limit_ += waited;
  last_slice_end_ += waited;
}

}  // namespace harmonium::jobs
