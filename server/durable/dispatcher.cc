#include "server/durable/dispatcher.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "server/convert/result.h"

namespace harmonium::durable {
namespace {

const char* OutcomeOf(store::JobState state) {
  switch (state) {
    case store::JobState::kSucceeded:
      return "succeeded";
    case store::JobState::kCancelled:
      return "cancelled";
    case store::JobState::kFailed:
      return "failed";
    default:
      return "handed_back";
  }
}

}  // namespace

void Dispatcher::Tick() {
  const Instant now = Clock::Real().Now();
  // Renewals go first, so that after an outage a server doesn't reap its own jobs.
  for (const RunPointer& run : runs_) {
    if (now >= run->renewed + options_.lease / 4) Renew(run);
    if (run->end || !run->unsaved.progress.empty()) Write(run);
  }
  Fill();
  if (now < next_reaping_ || closed_) return;
  next_reaping_ = now + Seconds(0.9);
  store_.Run<size_t>([](store::Database& database) { return store::Reap(database, /*all=*/false); },
                     [this](const absl::StatusOr<size_t>& count) {
                       for (size_t k = 0; k < count.value_or(0); ++k)
                         metrics_.CountAttempt("reaped");
                       others_had_their_chance_ = true;
                       OnQueued();
                       others_had_their_chance_ = false;
                     });
}

void Dispatcher::Close() {
  closed_ = true;
  for (const RunPointer& run : runs_) {
    if (run->end) Write(run);
  }
}

void Dispatcher::OnQueued() {
  ++wakings_;
  for (Lane& lane : lanes_) lane.empty = false;
  Fill();
}

void Dispatcher::OnCancel(const std::string& id) {
  for (const RunPointer& run : runs_) {
    if (run->lease.id == id) Heed(*run, store::Standing::kCancelling);
  }
}

void Dispatcher::Heed(Run& run, store::Standing standing) {
  run.cancelling = run.cancelling || standing == store::Standing::kCancelling;
  if (standing != store::Standing::kHeld) Stop(run, StopReason::kCancelled);
}

bool Dispatcher::AnyRun(bool Run::* flag) const {
  return std::ranges::any_of(runs_,
                             [&](const RunPointer& run) { return !run->end && (*run).*flag; });
}

void Dispatcher::OnCounted(const std::map<std::string, int64_t>& queued) {
  if (closed_ || lanes_[0].claiming || AnyRun(&Run::suspect) || Clock::Real().Now() < rest_until_)
    return;
  std::map<std::string, size_t> held;
  size_t all = 0;
  size_t most = 0;
  for (const RunPointer& run : runs_) {
    if (run->end || run->is_short) continue;
    most = std::max(most, ++held[run->caller]);
    ++all;
  }
  // Each job that is held takes memory, and is kept from other replicas.
  if (all < pool_.worker_count() || all >= 2 * pool_.worker_count()) return;
  std::vector<std::string> short_of_seats;
  for (const auto& [caller, count] : queued) {
    if (count > 0 && (held[caller] == 0 || held[caller] + 1 < most))
      short_of_seats.push_back(caller);
  }
  // Some may have only short jobs queued, so they are tried in turn.
  if (!short_of_seats.empty())
    Claim({.caller = short_of_seats[++countings_ % short_of_seats.size()], .only_caller = true});
}

// One that is still in the pool's queue ends as handed back, and the store knows what that means.
void Dispatcher::Stop(const Run& run, StopReason reason) {
  if (const auto job = run.job.lock()) pool_.Cancel(*job, reason);
}

void Dispatcher::Fill() {
  const auto is_active = [](const RunPointer& run) { return !run->end && run->attempt == nullptr; };
  const auto is_suspect = [](const RunPointer& run) { return !run->end && run->suspect; };
  if (const auto suspect = std::ranges::find_if(runs_, is_suspect); suspect != runs_.end()) {
    if ((*suspect)->attempt == nullptr) return;
    for (const RunPointer& run : runs_) Stop(*run, StopReason::kShutdown);
    if (std::ranges::none_of(runs_, is_active)) Start(*suspect);
    return;
  }
  if (closed_ || Clock::Real().Now() < rest_until_) return;
  // Results that can't be written hold their places, so that they don't pile up.
  if (runs_.size() >= 4 * pool_.worker_count()) return;
  for (const bool is_short : {true, false}) {
    const Lane& lane = lanes_[is_short];
    const size_t active = std::ranges::count_if(
        runs_, [&](const RunPointer& run) { return !run->end && run->is_short == is_short; });
    if (lane.empty || lane.claiming || active >= pool_.worker_count()) continue;
    // Where calls fill the workers, a job is left for a while to any replica that is idle.
    if (is_short || pool_.stats().long_jobs < pool_.worker_count() || others_had_their_chance_)
      Claim({.is_short = is_short, .caller = lane.last_caller});
  }
}

void Dispatcher::Claim(store::Wanted wanted) {
  Lane& lane = lanes_[wanted.is_short];
  wanted.suspects = !AnyRun(&Run::on_trial);
  lane.claiming = true;
  store_.Run<std::optional<store::Claimed>>(
      [=, this](store::Database& database) { return store::Claim(database, wanted, lease_ms()); },
      [this, &lane, wakings = wakings_,
       of_all = !wanted.only_caller](absl::StatusOr<std::optional<store::Claimed>> found) {
        lane.claiming = false;
        std::optional<store::Claimed> claimed = std::move(found).value_or(std::nullopt);
        lane.empty = of_all && !claimed && wakings == wakings_;
        if (claimed) {
          lane.last_caller = claimed->caller;
          Adopt(*std::move(claimed));
        }
        Fill();
      });
}

void Dispatcher::Adopt(store::Claimed claimed) {
  const bool beside_suspect = AnyRun(claimed.suspect ? &Run::on_trial : &Run::suspect);
  const auto run = std::make_shared<Run>(Run{.lease = claimed.lease,
                                             .is_short = claimed.is_short,
                                             .caller = claimed.caller,
                                             .suspect = claimed.suspect,
                                             .on_trial = claimed.suspect,
                                             .renewed = Clock::Real().Now()});
  runs_.push_back(run);
  ++running_;
  if (beside_suspect) {
    OnEnd(run, {});
    return;
  }
  // The list owns the run until its attempt has ended.
  const std::weak_ptr<Run> weak = run;
  const auto on_update = [this, weak](Attempt::Update update) {
    store_.Post([this, run = weak.lock(), update = std::move(update)] mutable {
      OnUpdate(run, std::move(update));
    });
  };
  const auto on_end = [this, weak](Attempt::End end) {
    store_.Post(
        [this, run = weak.lock(), end = std::move(end)] mutable { OnEnd(run, std::move(end)); });
  };
  run->attempt =
      std::make_shared<Attempt>(std::move(claimed), Attempt::Listener{on_update, on_end});
  if (!run->suspect) Start(run);
}

void Dispatcher::Start(const RunPointer& run) {
  const std::shared_ptr<Attempt> attempt = std::move(run->attempt);
  run->started = attempt;
  absl::StatusOr<jobs::JobSpec> spec = attempt->Spec(options_.most_time, pool_.worker_count());
  absl::Status status = spec.status();
  if (spec.ok()) {
    auto job = std::make_shared<jobs::SearchJob>(*std::move(spec), attempt);
    run->job = job;
    status = pool_.Submit(std::move(job));
  }
  if (!status.ok()) attempt->Refuse(status);
}

void Dispatcher::OnUpdate(const RunPointer& run, Attempt::Update update) {
  if (const auto attempt = run->started.lock()) attempt->UpdateTaken();
  hub_.Publish(run->lease.id, update.progress);
  if (update.snapshot.progress.empty()) return;
  run->unsaved.progress = std::move(update.snapshot.progress);
  run->unsaved.is_headway = update.snapshot.is_headway;
  if (!update.snapshot.result.empty()) run->unsaved.result = std::move(update.snapshot.result);
  Write(run);
}

void Dispatcher::OnEnd(const RunPointer& run, Attempt::End end) {
  --running_;
  if (end.server_is_busy) rest_until_ = Clock::Real().Now() + Seconds(0.5);
  if (!end.family.empty()) {
    metrics_.CountQueueWait(end.queue_time.count());
    metrics_.CountJob(end.family, convert::Label(end.stop_reason));
  }
  run->end = std::move(end);
  Write(run);
  Fill();
}

void Dispatcher::Write(const RunPointer& run) {
  if (std::exchange(run->writing, true)) return;
  if (const std::optional<Attempt::End>& end = run->end) {
    Release(run, *end);
  } else {
    Save(run);
  }
}

// Apart from the saves, since a full disk may still take so small a write.
void Dispatcher::Renew(const RunPointer& run) {
  run->renewed = Clock::Real().Now();
  store_.Run<store::Standing>(
      [=, this](store::Database& database) {
        return store::Save(database, run->lease, {}, lease_ms());
      },
      [=, this](const absl::StatusOr<store::Standing>& standing) {
        if (!standing.ok()) run->renewed = Instant();
        if (standing.ok()) Heed(*run, *standing);
      });
}

void Dispatcher::Save(const RunPointer& run) {
  const auto snapshot = std::make_shared<store::Snapshot>(std::exchange(run->unsaved, {}));
  store_.Run<store::Standing>(
      [=, this](store::Database& database) {
        return store::Save(database, run->lease, *snapshot, lease_ms());
      },
      [=, this](const absl::StatusOr<store::Standing>& standing) {
        run->writing = false;
        if (!standing.ok()) {
          if (run->unsaved.progress.empty()) run->unsaved.progress = std::move(snapshot->progress);
          if (run->unsaved.result.empty()) run->unsaved.result = std::move(snapshot->result);
          // Its last write will be refused too, and that fails the job.
          if (absl::IsFailedPrecondition(standing.status())) Stop(*run, StopReason::kShutdown);
        } else {
          run->renewed = Clock::Real().Now();
          Heed(*run, *standing);
          if (snapshot->is_headway) run->on_trial = false;
          if (!snapshot->progress.empty() && std::exchange(run->suspect, false)) Fill();
        }
        if (run->end) Write(run);
      });
}

void Dispatcher::Release(const RunPointer& run, const Attempt::End& end) {
  store_.Run<bool>(
      [run, &end](store::Database& database) {
        return store::Release(database, run->lease, end.snapshot, end.state, end.error);
      },
      [this, run, &end](const absl::StatusOr<bool>& held) {
        if (held.ok()) {
          Forget(run, *held ? OutcomeOf(end.state) : "lease_lost");
        } else if (run->cancelling) {
          ReleaseBare(run, store::JobState::kCancelled, {});
        } else if (absl::IsFailedPrecondition(held.status())) {
          ReleaseBare(run, store::JobState::kFailed, held.status());
        } else if (closed_) {
          // Or the next server would count this attempt as a crash.
          ReleaseBare(run, store::JobState::kQueued, {});
        } else {
          run->writing = false;
        }
      });
}

// Lets go of a job whose result the store won't take. It keeps whatever was saved before.
void Dispatcher::ReleaseBare(const RunPointer& run, store::JobState state,
                             const absl::Status& error) {
  // In ASCII, since the trouble may be the database's encoding.
  const absl::Status plain(
      error.code(), absl::StrReplaceAll(absl::CHexEscape(error.message()), {{"\\\"", "\""}}));
  store_.Run<bool>(
      [=](store::Database& database) {
        return store::Release(database, run->lease, {}, state, plain);
      },
      [=, this](const absl::StatusOr<bool>& held) {
        run->writing = false;
        if (held.ok()) Forget(run, *held ? OutcomeOf(state) : "lease_lost");
      });
}

void Dispatcher::Forget(const RunPointer& run, const char* outcome) {
  metrics_.CountAttempt(outcome);
  log_.Info("attempt_ended", {{"job", run->lease.id},
                              {"attempt", static_cast<double>(run->lease.attempt)},
                              {"outcome", outcome}});
  // Its watchers are about to need the memory, and callbacks may still hold the run.
  run->end.emplace();
  runs_.remove(run);
  Fill();
}

}  // namespace harmonium::durable
