#include "server/jobs/job.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace harmonium::jobs {
namespace {

// A reader holds the request, its message, and the numbers taken from that, and only then knows
// enough to ask for more.
constexpr double kLeastParsingGrowth = 5;

// Threads share the model, and each has the rest of the estimate to itself.
constexpr double kSharedPart = 0.4;

}  // namespace

bool JobSpec::surely_short() const {
  const Limits& limits = options.limits;
  // A work limit doesn't bound the parsing.
  return (limits.time && *limits.time <= Seconds(0.1)) ||
         (limits.work && *limits.work <= 100 && bytes <= size_t{4} << 20);
}

Job::Job(JobSpec spec, const Clock& clock)
    : spec_(std::move(spec)), clock_(clock), submitted_(clock.Now()) {}

absl::Status Job::Admit(MemoryBudget& budget) {
  grant_ = budget.NewGrant(spec_.caller);
  return GrowTo(static_cast<double>(spec_.bytes + spec_.other_bytes));
}

absl::Status Job::GrowTo(double bytes) {
  RETURN_IF_ERROR(grant_->GrowTo(bytes));
  most_bytes_ = grant_->bytes();
  return absl::OkStatus();
}

absl::Status Job::Reserve(const Checkpoint::Needs& needs) {
  const auto input = static_cast<double>(spec_.bytes + spec_.other_bytes);
  const double model = needs.model * (kSharedPart + (1 - kSharedPart) * spec_.options.threads);
  const double all = std::max(kLeastParsingGrowth * input, input + needs.reading + model);
  lasting_bytes_ = keeps_input() ? all : model;
  return GrowTo(all);
}

Job::Step Job::Advance(uint32_t rank, const std::function<void()>& meanwhile) {
  if (done_) return Step::kOver;
  if (loaded_) return Run(rank);
  return rank > 0 ? Step::kBlocked : LoadOrEnd(meanwhile);
}

Job::Step Job::LoadOrEnd(const std::function<void()>& meanwhile) {
  const Driver::Timing timing{
      .clock = &clock_, .deadline = spec_.deadline, .most_time = spec_.most_time};
  {
    const std::lock_guard lock(mutex_);
    started_ = timing.start;
  }
  const StopTime cutoff = StopTime::For(spec_.options.limits, timing.start, timing.end());
  std::optional<StopReason> interruption;
  const auto poll = [&] {
    meanwhile();
    interruption = clock_.Now() >= cutoff.when ? cutoff.reason : stop_reason();
    return interruption ? absl::CancelledError() : absl::OkStatus();
  };
  Checkpoint checkpoint(poll, [this](const Checkpoint::Needs& needs) { return Reserve(needs); });
  checkpoint.spare_work = 0.6e9 * (cutoff.when - timing.start).count();

  grant_->AllowRevoking(0);
  absl::Status status = Reserve({});
  if (status.ok()) status = Load(timing, checkpoint);
  if (interruption == StopReason::kPreempted) {
    interruption.reset();
    status = Preempted();
  }
  if (interruption || !status.ok()) {
    EndEarly(interruption ? absl::StatusOr<StopReason>(*interruption) : status);
    return Step::kOver;
  }
  notes_ = checkpoint.notes();
  loaded_ = true;
  return Step::kWorked;
}

Seconds Job::MarkDone() {
  done_ = true;
  Resume();
  const std::lock_guard lock(mutex_);
  return started_.value_or(clock_.Now()) - submitted_;
}

absl::Status Job::Require(std::string_view purpose, double bytes) {
  std::unique_lock lock(mutex_);
  double& loan = loans_[std::string(purpose)];
  if (bytes <= loan) return absl::OkStatus();
  const double total = std::ranges::fold_left(loans_ | std::views::values,
                                              lasting_bytes_ + bytes - loan, std::plus());
  lock.unlock();
  RETURN_IF_ERROR(GrowTo(total));
  lock.lock();
  loan = std::max(loan, bytes);
  return absl::OkStatus();
}

bool Job::Borrow(std::string_view purpose, double bytes) {
  const absl::Status status = Require(purpose, bytes);
  if (status.ok() || grant_->revoked()) return status.ok();
  const std::lock_guard lock(mutex_);
  const std::string note = absl::StrCat("there was too little memory for ", std::string(purpose),
                                        ", so the answer may be worse");
  if (must_have_memory(status)) {
    failure_.Update(absl::ResourceExhaustedError(
        absl::StrCat("for ", std::string(purpose), ", ", status.message())));
  } else if (!std::ranges::contains(notes_, note)) {
    notes_.push_back(note);
  }
  return false;
}

absl::Status Job::failure() const {
  const std::lock_guard lock(mutex_);
  return failure_;
}

std::vector<std::string> Job::notes() const {
  const std::lock_guard lock(mutex_);
  return notes_;
}

void Job::Pause() {
  OnPause();
  const std::lock_guard lock(mutex_);
  paused_at_ = clock_.Now();
}

void Job::Resume() {
  std::unique_lock lock(mutex_);
  if (!paused_at_ || !started_) return;
  const Seconds waited = clock_.Now() - *paused_at_;
  *started_ += waited;
  paused_at_.reset();
  lock.unlock();
  OnResume(waited);
}

Seconds Job::time_left() const {
  const Limits& limits = spec_.options.limits;
  Seconds length = StopTime::For(limits, Instant(), kNever).when - Instant();
  if (limits.work) length = std::min(length, Seconds(1e-9 * kTicksPerUnit * *limits.work));
  return std::min(std::min(length, spec_.most_time) - running_time(),
                  spec_.deadline - clock_.Now());
}

void Job::Stop(StopReason reason) {
  const std::lock_guard lock(mutex_);
  if (!stop_reason_) stop_reason_ = reason;
}

double Job::TakeWork() {
  const std::lock_guard lock(mutex_);
  const double total = loaded_ ? work() : 0;
  return total - std::exchange(work_taken_, total);
}

Seconds Job::running_time() const {
  const std::lock_guard lock(mutex_);
  return started_ ? clock_.Now() - *started_ : Seconds(0);
}

std::optional<StopReason> Job::stop_reason() const {
  const std::lock_guard lock(mutex_);
  if (!failure_.ok()) return StopReason::kCancelled;
  return !stop_reason_ && grant_->revoked() ? StopReason::kPreempted : stop_reason_;
}

}  // namespace harmonium::jobs
