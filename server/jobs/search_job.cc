#include "server/jobs/search_job.h"

#include <algorithm>

namespace harmonium::jobs {

bool SearchJob::may_be_short() const {
  const Limits& limits = spec().options.limits;
  // A limit of time or of a stall deserves a whole core from the start.
  return spec().may_start_short && !limits.time && !limits.work && !limits.stall &&
         spec().bytes <= size_t{64} << 10 && spec().options.threads == 1;
}

absl::Status SearchJob::Load(const Driver::Timing& timing, Checkpoint& checkpoint) {
  ASSIGN_OR_RETURN(Handler::Loaded loaded, handler_->Load(checkpoint));
  RunOptions options = spec().options;
  options.warm_start = std::move(loaded.warm_start);
  options.borrow = [this](std::string_view purpose, double bytes) {
    return Borrow(purpose, bytes);
  };
  ASSIGN_OR_RETURN(driver_, Driver::Create(std::move(loaded.model), std::move(options), timing));
  RETURN_IF_ERROR(Require("the answer", loaded.answer_bytes));
  // A job that is preempted still hands in its best solution.
  grant().AllowRevoking(loaded.answer_bytes / spec().options.solution_count);
  return absl::OkStatus();
}

Job::Step SearchJob::Run(uint32_t rank) {
  if (rank >= driver_->threads()) return Step::kOver;
  const std::optional<StopReason> stop = stop_reason();
  if (stop) driver_->Stop(*stop);
  switch (driver_->Advance()) {
    case Driver::Step::kWorked:
      ReportProgress();
      return Step::kWorked;
    case Driver::Step::kBlocked:
      return Step::kBlocked;
    case Driver::Step::kStopped:
      if (const absl::Status failed = failure(); !failed.ok()) {
        EndEarly(failed);
      } else if (stop == StopReason::kCancelled && !handler_->wants_cancelled_result()) {
        EndEarly(StopReason::kCancelled);
      } else {
        Finish(Conclude());
      }
      break;
    case Driver::Step::kOver:
      break;
  }
  return Step::kOver;
}

Outcome SearchJob::Conclude() {
  Outcome outcome = driver_->Finish();
  outcome.notes.insert_range(outcome.notes.begin(), notes());
  if (grant().revoked() && outcome.solutions.size() + outcome.recorded.size() > 1) {
    outcome.solutions.resize(std::min<size_t>(outcome.solutions.size(), 1));
    outcome.recorded.clear();
    outcome.notes.emplace_back(
        "another caller needed the memory, so only the best solution is given");
  }
  return outcome;
}

void SearchJob::EndEarly(const absl::StatusOr<StopReason>& why) {
  // Its caller may send the next job as soon as it hears of this one's end.
  grant().Release();
  if (!why.ok()) {
    Finish(why.status());
    return;
  }
  Outcome nothing;
  if (driver_ != nullptr) nothing.model = driver_->model();
  nothing.stop_reason = *why;
  nothing.load_time = nothing.solve_time = running_time();
  Finish(nothing);
}

void SearchJob::ReportProgress() {
  const std::unique_lock lock(handler_mutex_, std::try_to_lock);
  if (!lock || clock().Now() < next_progress_ || driver_->stopping()) return;
  const Progress progress = driver_->Snapshot();
  if (progress.best == nullptr) return;
  next_progress_ = clock().Now() + spec().progress_interval;
  handler_->OnProgress(*driver_->model(), progress);
}

void SearchJob::Finish(const absl::StatusOr<Outcome>& outcome) {
  const Seconds queue_time = MarkDone();
  const std::lock_guard lock(handler_mutex_);
  handler_->OnEnd(outcome, queue_time, grant());
  grant().Release();
}

}  // namespace harmonium::jobs
