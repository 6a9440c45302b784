#include "server/durable/attempt.h"

#include <algorithm>
#include <utility>

#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "server/convert/details.h"
#include "server/convert/load.h"
#include "server/convert/result.h"
#include "server/convert/wire.h"
#include "server/durable/records.h"

namespace harmonium::durable {
namespace {

constexpr Seconds kSaveInterval{0.25};

// An attempt clears the job's strikes once it has used this share of the job's limit, which at most
// four can. For the longest jobs some minutes do, so that rare crashes from other causes never add
// up.
constexpr double kShareForHeadway = 0.25;
constexpr Seconds kAlwaysHeadway{600};

}  // namespace

// Each attempt numbers its updates above any that an earlier one can have sent.
Attempt::Attempt(store::Claimed claimed, Listener listener)
    : claimed_(std::move(claimed)),
      listener_(std::move(listener)),
      sequence_(static_cast<uint64_t>(claimed_.lease.attempt - 1) << 32) {
  earlier_.ParseFromString(claimed_.progress);
}

absl::StatusOr<jobs::JobSpec> Attempt::Spec(Seconds most_time, uint32_t workers) {
  google::protobuf::io::ArrayInputStream stream(claimed_.request.data(),
                                                static_cast<int>(claimed_.request.size()));
  v1::SolveOptions given;
  RETURN_IF_ERROR(convert::PeekOptions(stream, given));
  given.set_seed(claimed_.seed);
  ASSIGN_OR_RETURN(options_, convert::ToOptions(given));
  RunOptions run = options_.run;
  Limits& limits = run.limits;
  whole_time_ = std::min(most_time, StopTime::For(limits, Instant(), kNever).when - Instant());
  const Seconds used(earlier_.elapsed_seconds());
  const Seconds least(0.001);
  if (limits.time) limits.time = std::max(least, *limits.time - used);
  if (limits.work) limits.work = std::max(1.0, static_cast<double>(*limits.work) - earlier_.work());
  if (!limits.work) run.threads = std::min(run.threads, workers);
  if (!limits.time && !limits.work && !limits.stall && used > Seconds(0))
    most_time = std::min(most_time, Seconds(10));
  return jobs::JobSpec{
      .options = std::move(run),
      .progress_interval = std::clamp(options_.progress_interval, Seconds(0.01), Seconds(0.05)),
      .most_time = std::max(least, most_time - used),
      .may_start_short = false,
      .caller = claimed_.caller,
      .bytes = claimed_.request.size()};
}

absl::StatusOr<Attempt::Loaded> Attempt::Load(Checkpoint& checkpoint) {
  v1::CreateJobRequest request;
  RETURN_IF_ERROR(convert::Parse(std::exchange(claimed_.request, {}), request, checkpoint));
  ASSIGN_OR_RETURN(Loaded loaded, convert::Load(request, options_.run, kStoredCopies, checkpoint));
  // Only the values are parsed, since the labels may be many times their size.
  const std::string_view solution =
      convert::FindField(claimed_.result, v1::Result::kSolutionFieldNumber);
  const std::string_view packed = convert::FindField(solution, v1::Solution::kValuesFieldNumber);
  v1::Solution saved;
  saved.ParseFromString(
      convert::FieldHead(v1::Solution::kValuesFieldNumber, packed.size()).append(packed));
  Values best(saved.values().begin(), saved.values().end());
  // One that breaks a hard rule may not be fit to start from.
  if (!best.empty() && loaded.model->CheckStart(best).ok()) {
    loaded.warm_start = std::move(best);
    std::string().swap(claimed_.result);
  }

  return loaded;
}

v1::Progress Attempt::Continued(const Model& model, const Progress& progress) {
  v1::Progress proto = convert::ToProto(model, progress);
  proto.set_sequence(++sequence_);
  proto.set_seed(claimed_.seed);
  proto.set_elapsed_seconds(proto.elapsed_seconds() + earlier_.elapsed_seconds());
  proto.set_work(proto.work() + earlier_.work());
  return proto;
}

v1::Result Attempt::Continued(v1::Result result) const {
  result.set_seed(claimed_.seed);
  result.set_queue_seconds(result.queue_seconds() + 1e-3 * claimed_.waited_ms);
  result.set_solve_seconds(result.solve_seconds() + earlier_.elapsed_seconds());
  result.set_work(result.work() + earlier_.work());
  return result;
}

bool Attempt::IsHeadway(const Progress& progress) const {
  const std::optional<uint64_t> work = options_.run.limits.work;
  return progress.elapsed >= std::min(kAlwaysHeadway, kShareForHeadway * whole_time_) ||
         (work && progress.work >= kShareForHeadway * static_cast<double>(*work));
}

void Attempt::OnProgress(const Model& model, const Progress& progress) {
  if (update_pending_.exchange(true)) return;
  Update update{Continued(model, progress)};
  if (progress.elapsed >= next_save_) {
    next_save_ = progress.elapsed + kSaveInterval;
    update.snapshot.progress = update.progress.SerializeAsString();
    update.snapshot.is_headway = IsHeadway(progress);
    if (progress.best != saved_ && progress.elapsed >= next_solution_) {
      // Saving solutions may take only a small share of the worker's time, and of the disk's.
      next_solution_ = progress.elapsed +
                       30 * Seconds(1e-9 * (model.evaluation_cost() + model.listing_cost() +
                                            100.0 * model.size() + 10.0 * model.label_bytes()));
      saved_ = progress.best;
      v1::Result result = convert::About(model, /*with_coordinates=*/false);
      *result.mutable_solution() = convert::ToProto(model, *saved_);
      result.set_objective(result.solution().objective());
      result.set_status(saved_->score.feasible() ? v1::STATUS_FEASIBLE
                                                 : v1::STATUS_NO_SOLUTION_FOUND);
      result.set_solve_seconds(progress.elapsed.count());
      result.set_work(progress.work);
      if (options_.progress_solutions) *update.progress.mutable_solution() = result.solution();
      update.snapshot.result = Continued(std::move(result)).SerializeAsString();
    }
  }
  listener_.on_update(std::move(update));
}

void Attempt::Refuse(const absl::Status& why, Seconds queue_time) const {
  End end{.server_is_busy = jobs::IsBusy(why), .queue_time = queue_time};
  const bool may_yet_run = end.server_is_busy || absl::IsUnavailable(why) || absl::IsCancelled(why);
  if (!may_yet_run) end = {.state = store::JobState::kFailed, .error = why};
  listener_.on_end(std::move(end));
}

void Attempt::OnEnd(const absl::StatusOr<Outcome>& outcome, Seconds queue_time,
                    jobs::Grant& grant) {
  using enum store::JobState;
  if (!outcome.ok()) {
    Refuse(outcome.status(), queue_time);
    return;
  }
  End end{.server_is_busy = outcome->stop_reason == StopReason::kPreempted,
          .queue_time = queue_time};
  end.family = outcome->model != nullptr ? outcome->model->family() : "unknown";
  end.stop_reason = outcome->stop_reason;
  end.state = end.stop_reason == StopReason::kShutdown || end.server_is_busy ? kQueued
              : end.stop_reason == StopReason::kCancelled                    ? kCancelled
                                                                             : kSucceeded;
  v1::Result summary =
      convert::Summary(*outcome, options_.with_coordinates && end.state != kQueued);
  summary.set_queue_seconds(queue_time.count());
  const bool keeps_saved = outcome->solutions.empty() && !claimed_.result.empty();
  // A field that is left out here keeps its value from the saved result before it.
  if (keeps_saved) summary.clear_status();
  if (end.state != kQueued || !outcome->solutions.empty()) {
    const auto room = [&, made = grant.bytes()](double more) {
      return grant.GrowTo(made + kStoredCopies * more).ok();
    };
    // The next attempt goes on from the best solution alone.
    Outcome best{.model = outcome->model};
    if (end.state == kQueued) best.solutions = {outcome->solutions.front()};
    end.snapshot.result =
        convert::Pack(end.state == kQueued ? best : *outcome, Continued(std::move(summary)), room);
    if (keeps_saved) end.snapshot.result.insert(0, claimed_.result);
    end.grant = grant.HandOver(kStoredCopies * end.snapshot.result.size());
  }
  if (outcome->last.best != nullptr)
    end.snapshot.progress = Continued(*outcome->model, outcome->last).SerializeAsString();
  listener_.on_end(std::move(end));
}

}  // namespace harmonium::durable
