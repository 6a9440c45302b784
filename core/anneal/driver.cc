#include "core/anneal/driver.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/base/status_macros.h"

namespace harmonium {
namespace {

// Under a work limit, threads hear of each other's solutions this often.
constexpr Ticks kEpoch = 16 * kTicksPerUnit;
// A forecast of a thread's pace keeps this share of the past at each slice, so it follows a change
// of load within about ten.
constexpr double kForecastMemory = 0.9;

constexpr size_t kMostResultValues = size_t{1} << 25;

// A late answer is no answer, so the estimates of packing count this many times before a deadline.
constexpr double kDeadlineCaution = 3;

// The share of the time to a deadline that alternatives may take from the search. Those that don't
// fit in it are left out.
constexpr double kMostReserved = 0.4;

absl::Status CheckResultSize(const Model& model, const RunOptions& options) {
  const bool sampling = options.method == Method::kSampling;
  const size_t count = options.solution_count + (sampling ? options.dynamics.sample_count : 0);
  if (count * model.size() <= kMostResultValues) return absl::OkStatus();
  return Invalid(sampling ? "options.dynamics.sample_count: " : "options.solution_count: ", count,
                 " solutions of ", model.size(), " values pass the limit of ", kMostResultValues,
                 " values in a result");
}

StopReason ReasonFor(Ending ending) {
  if (ending == Ending::kFinished) return StopReason::kFinished;
  return ending == Ending::kLimitCycle ? StopReason::kLimitCycle : StopReason::kProof;
}

}  // namespace

Driver::Thread::Thread(const Model& model, const RunOptions& options, uint32_t index,
                       uint32_t count)
    : strand(model, options, index, count), forecast(kForecastMemory, kTicksPerUnit) {}

Driver::Driver(std::shared_ptr<const Model> model, RunOptions options, const Timing& timing)
    : model_(std::move(model)),
      options_(std::move(options)),
      delivery_(*model_),
      timing_(timing),
      load_time_(timing.clock->Now() - timing.start),
      elite_(options_.solution_count),
      stall_(options_.limits, timing.start + load_time_) {
  SetStopTime();
}

absl::StatusOr<std::unique_ptr<Driver>> Driver::Create(std::shared_ptr<const Model> model,
                                                       RunOptions options, const Timing& timing) {
  RETURN_IF_ERROR(CheckResultSize(*model, options));
  if (!options.warm_start.empty()) {
    RETURN_IF_ERROR(Prefixed("warm_start.", model->CheckStart(options.warm_start)));
  }
  std::unique_ptr<Driver> driver(new Driver(std::move(model), std::move(options), timing));
  const RunOptions& kept = driver->options_;
  ASSIGN_OR_RETURN(driver->search_, driver->model_->NewSearch(kept));
  const uint32_t count = driver->search_->parallel() ? kept.threads : 1;
  for (uint32_t i = 0; i < count; ++i)
    driver->threads_.emplace_back(*driver->model_, kept, i, count);

  Thread& first = driver->threads_.front();
  if (!kept.warm_start.empty() && driver->model_->IsComplete(kept.warm_start)) {
    Solution start{kept.warm_start, {}};
    driver->model_->Normalize(start.values);
    driver->warm_start_ = std::make_shared<Solution>(driver->Rescored(start));
    first.strand.has_news_ = first.strand.elite_.Add(driver->warm_start_);
  }
  first.task = driver->search_->Prepare(first.strand);
  return driver;
}

Driver::Step Driver::Advance() {
  std::unique_lock lock(mutex_);
  const Instant began = timing_.clock->Now();
  // Even a run that is already out of time gets the one slice that gives it an answer.
  const bool has_run = std::ranges::any_of(
      threads_, [](const Thread& thread) { return thread.last_slice_end.has_value(); });
  if (has_run && !stop_reason_ && began >= stop_time_.when) stop_reason_ = stop_time_.reason;
  if (has_run && stop_reason_) {
    if (std::ranges::any_of(threads_, &Thread::running)) return Step::kOver;
    return std::exchange(stop_announced_, true) ? Step::kOver : Step::kStopped;
  }
  Thread* thread = PickThread();
  if (thread == nullptr) return Step::kBlocked;
  BeginSlice(*thread, began);
  const Ticks before = thread->strand.spent();
  lock.unlock();
  thread->strand.Advance(thread->task);
  lock.lock();
  EndSlice(*thread, thread->strand.spent() - before, began, timing_.clock->Now());
  return Step::kWorked;
}

Driver::Thread* Driver::PickThread() {
  if (!prepared_) return threads_.front().running ? nullptr : &threads_.front();
  Thread* longest_idle = nullptr;
  for (Thread& thread : threads_) {
    if (thread.running || AtRest(thread)) continue;
    if (longest_idle == nullptr || thread.last_slice_end < longest_idle->last_slice_end) {
      longest_idle = &thread;
    }
  }
  return longest_idle;
}

bool Driver::AtRest(const Thread& thread) const {
  if (thread.running) return false;
  const Strand& strand = thread.strand;
  return strand.meeting_ || strand.spent() >= thread.epoch_end || strand.ending_ != Ending::kNone ||
         strand.ReachesTarget(strand.best_score());
}

Ticks Driver::WorkLeftPerThread() const {
  if (!options_.limits.work) return kInfinity;
  return (static_cast<Ticks>(*options_.limits.work) * kTicksPerUnit - work_) / threads();
}

void Driver::BeginSlice(Thread& thread, Instant now) {
  assert(!thread.running && !paused_at_);
  thread.running = true;
  if (thread.mail) thread.strand.mail_ = std::exchange(thread.mail, nullptr);
  if (options_.limits.work) {
    thread.strand.horizon_ = thread.counted + WorkLeftPerThread();
  } else if (stop_time_.when != kNever) {
    thread.strand.horizon_ = thread.strand.spent() + thread.forecast.WorkIn(stop_time_.when - now);
  }
}

void Driver::EndSlice(Thread& thread, Ticks work, Instant began, Instant now) {
  thread.running = false;
  thread.forecast.Note(work, now - thread.last_slice_end.value_or(began));
  thread.last_slice_end = now;
  Strand& strand = thread.strand;
  if (prepared_ && thread.task.done() && strand.ending_ == Ending::kNone) {
    strand.End(Ending::kFinished);
  }

  if (prepared_ && options_.limits.work) {
    if (!std::ranges::all_of(threads_, [&](const Thread& t) { return AtRest(t); })) return;
    for (Thread& each : threads_) Collect(each, now);
  } else {
    Collect(thread, now);
  }
  if (!prepared_ && thread.task.done()) {
    prepared_ = true;
    stall_.NoteImprovement(now, work_);
    for (Thread& each : threads_) each.task = search_->Explore(each.strand);
  }
  const auto has_come = [](const Thread& t) { return !t.running && t.strand.meeting_; };
  if (std::ranges::all_of(threads_, has_come)) {
    for (Thread& each : threads_) each.strand.meeting_ = false;
  }
  ReserveTimeToAnswer();
  ApplyStopRules(now);
  if (prepared_ && options_.limits.work) BeginEpoch();
}

void Driver::SetStopTime() {
  stop_time_ = paused_at_ ? StopTime{timing_.deadline, StopReason::kDeadline}
                          : StopTime::For(options_.limits, timing_.start, timing_.end());
  answer_by_ = stop_time_.when;
  ReserveTimeToAnswer();
}

// Rescoring and packing come after the stop, and must still be on time. So must sending, but only
// before a deadline, which may therefore bind though a time limit comes first.
void Driver::ReserveTimeToAnswer() {
  const std::vector<SharedSolution>& found = elite_.solutions();
  const auto count = static_cast<double>(found.size() + recorded_count_);
  if (count == 0) return;
  const auto unscored = std::ranges::count(found, false, &Solution::rescored);
  const Seconds packing = count * delivery_.packing +
                          Seconds(1e-9 * model_->evaluation_cost() * static_cast<Ticks>(unscored));
  const Seconds whole = kDeadlineCaution * packing + count * delivery_.sending;
  const Seconds before_deadline =
      std::max(whole / count, std::min(whole, kMostReserved * (timing_.deadline - timing_.start)));
  stop_time_.when = answer_by_ - packing;
  if (timing_.deadline - before_deadline < stop_time_.when)
    stop_time_ = {timing_.deadline - before_deadline, StopReason::kDeadline};
}

void Driver::Pause() {
  const std::lock_guard lock(mutex_);
  paused_at_ = timing_.clock->Now();
  SetStopTime();
}

void Driver::Resume() {
  const std::lock_guard lock(mutex_);
  const Instant now = timing_.clock->Now();
  const Seconds waited = now - std::exchange(paused_at_, std::nullopt).value_or(now);
  timing_.start += waited;
  stall_.Postpone(waited);
  for (Thread& thread : threads_) {
    if (thread.last_slice_end) *thread.last_slice_end += waited;
  }
  SetStopTime();
}

void Driver::BeginEpoch() {
  const Ticks length = threads() == 1 ? 1 : std::clamp(WorkLeftPerThread(), 1.0, kEpoch);
  for (Thread& thread : threads_) thread.epoch_end = thread.strand.spent() + length;
}

void Driver::Collect(Thread& thread, Instant now) {
  Strand& strand = thread.strand;
  work_ += strand.spent() - std::exchange(thread.counted, strand.spent());
  if (strand.index() == 0) {
    reading_ = strand.reading_;
    recorded_count_ = strand.recorded_.size();
  }
  if (ending_ == Ending::kNone) ending_ = strand.ending_;
  // A proof that there is no solution, and each smaller conflict, count as progress.
  if (strand.conflict_ || (strand.lower_bound_ == kInfinity && lower_bound_ < kInfinity))
    stall_.NoteImprovement(now, work_);
  lower_bound_ = std::max(lower_bound_, strand.lower_bound_);
  if (std::optional<Conflict> news = std::exchange(strand.conflict_, std::nullopt))
    conflict_ = *std::move(news);
  if (!std::exchange(strand.has_news_, false)) return;

  const std::vector<SharedSolution>& found = strand.elite_.solutions();
  if (found.front()->score < elite_.best_score()) stall_.NoteImprovement(now, work_);
  on_target_ |= strand.ReachesTarget(found.front()->score);
  for (const SharedSolution& solution : std::views::reverse(found)) {
    if (std::ranges::count(elite_.solutions(), solution) == 0) elite_.Add(solution);
  }
  for (Thread& other : threads_) {
    if (&other == &thread || (other.mail && other.mail->score < found.front()->score)) continue;
    other.mail = found.front();
  }
}

void Driver::ApplyStopRules(Instant now) {
  if (stop_reason_) return;
  if (ending_ != Ending::kNone) {
    stop_reason_ = ReasonFor(ending_);
  } else if (on_target_) {
    stop_reason_ = StopReason::kTarget;
  } else if (const Score best = elite_.best_score();
             options_.limits.gap && best.feasible() &&
             Gap(best.energy, lower_bound_) <= *options_.limits.gap) {
    stop_reason_ = StopReason::kGap;
  } else if (WorkLeftPerThread() <= 0) {
    stop_reason_ = StopReason::kWorkLimit;
  } else if (prepared_ && stall_.Stalled(now, work_, search_->patience() * threads())) {
    stop_reason_ = StopReason::kStall;
  }
}

void Driver::Stop(StopReason reason) {
  const std::lock_guard lock(mutex_);
  if (!stop_reason_) stop_reason_ = reason;
}

bool Driver::stopping() const {
  const std::lock_guard lock(mutex_);
  return stop_reason_.has_value() || timing_.clock->Now() >= stop_time_.when;
}

Progress Driver::Snapshot() const {
  const std::lock_guard lock(mutex_);
  return CurrentProgress();
}

Progress Driver::CurrentProgress() const {
  const Score best = elite_.best_score();
  // A bound that is a sum of fractions may round to just above the energy that it bounds.
  double lower_bound = best.feasible() ? std::min(lower_bound_, best.energy) : lower_bound_;
  if (best.feasible() && ending_ == Ending::kOptimal) lower_bound = best.energy;
  return {.elapsed = timing_.clock->Now() - timing_.start,
          .work = work_ / kTicksPerUnit,
          .temperature = reading_.temperature,
          .energy = reading_.energy.value_or(best.energy),
          .acceptance_rate = reading_.acceptance_rate,
          .best = elite_.solutions().empty() ? nullptr : elite_.solutions().front(),
          .lower_bound = lower_bound};
}

Solution Driver::Rescored(const Solution& solution) const {
  return {solution.values, solution.rescored ? solution.score : model_->Evaluate(solution.values),
          true};
}

void Driver::RescoreElite(std::vector<std::string>& notes) {
  const Instant began = timing_.clock->Now();
  std::vector<SharedSolution> rescored;
  for (const SharedSolution& solution : elite_.solutions()) {
    // Packing and sending need the other half of the time.
    if (!rescored.empty() && timing_.clock->Now() > began + (timing_.deadline - began) / 2) {
      notes.push_back(absl::StrCat("the deadline left time to check only ", rescored.size(),
                                   " of the solutions that were found"));
      break;
    }
    rescored.push_back(solution->rescored ? solution
                                          : std::make_shared<Solution>(Rescored(*solution)));
  }
  // The warm start competes again, in case a search's drifting score pushed it out.
  elite_ = Elite(options_.solution_count);
  if (warm_start_) elite_.Add(warm_start_);
  for (SharedSolution& solution : std::views::reverse(rescored)) elite_.Add(std::move(solution));
}

Outcome Driver::Finish() {
  const std::lock_guard lock(mutex_);
  for (Thread& thread : threads_) Collect(thread, timing_.clock->Now());
  Outcome outcome;
  RescoreElite(outcome.notes);
  outcome.deadline = timing_.deadline;
  outcome.model = model_;
  for (const SharedSolution& solution : elite_.solutions()) outcome.solutions.push_back(*solution);
  outcome.recorded = std::move(threads_.front().strand.recorded_);
  if (elite_.best_score().feasible()) {
    outcome.verdict = ending_ == Ending::kOptimal ? Verdict::kOptimal : Verdict::kFeasible;
  } else if (ending_ == Ending::kInfeasible || lower_bound_ == kInfinity) {
    outcome.verdict = Verdict::kInfeasible;
    outcome.conflict = std::move(conflict_);
  }
  outcome.stop_reason = stop_reason_.value_or(StopReason::kCancelled);
  outcome.last = CurrentProgress();
  outcome.work = outcome.last.work;
  outcome.load_time = load_time_;
  outcome.solve_time = outcome.last.elapsed;
  return outcome;
}

}  // namespace harmonium
