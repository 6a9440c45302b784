#include "server/service/pool_call.h"

#include <algorithm>
#include <utility>

#include "core/base/text.h"

namespace harmonium::service {
namespace {

// The answer needs time to travel before the deadline. A longer deadline can spare more.
constexpr double kTravelShare = 0.05;
constexpr Seconds kLeastTravel{0.025};
constexpr Seconds kMostTravel{0.25};
constexpr double kWireRounding = 0.01;  // gRPC rounds a timeout up by as much as this share.
constexpr double kMostKeptBack = 0.4;   // Even a very short deadline leaves the search the most.

Instant AnswerBy(Instant deadline) {
  if (deadline == kNever) return kNever;
  const Seconds left = deadline - Clock::Real().Now();
  const Seconds travel = std::clamp(left * kTravelShare, kLeastTravel, kMostTravel);
  return deadline - std::min(left * kMostKeptBack, travel + left * kWireRounding);
}

}  // namespace

absl::StatusOr<jobs::JobSpec> PoolCall::NewSpec(RunOptions options) {
  if (options.limits.time > backend().max_time) {
    return Invalid("options.time_limit: passes the limit of ",
                   NumberText(backend().max_time.count()), " s (--max-time)");
  }
  // More threads than workers gain nothing, but a work limit promises the same run anywhere.
  if (!options.limits.work)
    options.threads = std::min(options.threads, backend().pool.worker_count());
  return jobs::JobSpec{.options = std::move(options),
                       .deadline = AnswerBy(deadline()),
                       .most_time = backend().max_time,
                       .caller = caller(),
                       .bytes = request().size()};
}

absl::Status PoolCall::Submit(jobs::Pool& pool, std::shared_ptr<jobs::Job> job) {
  const std::lock_guard lock(mutex_);
  if (cancelled_) return absl::CancelledError();
  pool_ = &pool;
  job_ = job;
  return pool.Submit(std::move(job));
}

absl::Status PoolCall::SubmitTask(std::shared_ptr<jobs::TaskJob::Handler> handler,
                                  std::optional<Seconds> time_limit, size_t other_bytes) {
  ASSIGN_OR_RETURN(jobs::JobSpec spec, NewSpec({.limits = {.time = time_limit}}));
  spec.other_bytes = other_bytes;
  return Submit(backend().pool,
                std::make_shared<jobs::TaskJob>(std::move(spec), std::move(handler)));
}

void PoolCall::Abandon() {
  std::unique_lock lock(mutex_);
  cancelled_ = true;
  const std::shared_ptr<jobs::Job> job = job_.lock();
  lock.unlock();
  if (job != nullptr) pool_->Cancel(*job);
}

absl::Status PoolCall::Interrupted(const absl::StatusOr<StopReason>& why) {
  if (!why.ok()) return why.status();
  switch (*why) {
    case StopReason::kShutdown:
      return absl::UnavailableError("the server is shutting down");
    case StopReason::kTimeLimit:
      return absl::DeadlineExceededError("the time limit ran out");
    case StopReason::kDeadline:
      return absl::DeadlineExceededError("the deadline passed");
    case StopReason::kPreempted:
      return jobs::Preempted();
    default:
      return absl::CancelledError();
  }
}

}  // namespace harmonium::service
