#include "server/durable/job_store.h"

#include <utility>

#include "server/durable/records.h"
#include "server/store/model_table.h"

namespace harmonium::durable {
namespace {

// A transaction of the first size takes some milliseconds, and one of the second logs so few pages
// that a full disk's headroom takes them.
constexpr int64_t kPurgedAtOnce = 500;
constexpr int64_t kPurgedOnAFullDisk = 5;

}  // namespace

JobStore::JobStore(const Options& options, jobs::Pool& pool, jobs::MemoryBudget& memory,
                   telemetry::Metrics& metrics, const telemetry::Log& log)
    : options_(options),
      log_(log),
      store_(options.location),
      hub_(store_, memory),
      dispatcher_(options.dispatch, store_, pool, hub_, metrics, log),
      models_(options.model_cache_bytes) {}

absl::Status JobStore::Open() {
  const absl::Status status = store_.Connect();
  if (absl::IsUnimplemented(status) || (absl::IsFailedPrecondition(status) && options_.required)) {
    return absl::FailedPreconditionError(absl::StrCat(status.message(), " (--store)"));
  }
  return absl::OkStatus();
}

void JobStore::Serve() {
  const auto on_health = [this](const absl::Status& health) {
    health.ok() ? log_.Info("store_recovered")
                : log_.Error("store_failed", {{"error", std::string(health.message())}});
  };
  store_.Start(
      {[this] { Tick(); }, [this](const std::string& notice) { OnNotice(notice); }, on_health});
}

void JobStore::Close() {
  store_.Post([this] {
    dispatcher_.Close();
    hub_.Close();
  });
}

void JobStore::Tick() {
  dispatcher_.Tick();
  hub_.Tick();
  if (ticks_++ % 4 != 0) return;
  store_.Run<int64_t>(
      [this](store::Database& database) {
        queued_ = store::CountQueuedByCaller(database);
        int64_t all = 0;
        for (const auto& [caller, count] : queued_) all += count;
        return all;
      },
      [this](const absl::StatusOr<int64_t>& all) {
        all_queued_ = all.value_or(all_queued_);
        if (all.ok()) dispatcher_.OnCounted(queued_);
      });
  Purge(kPurgedAtOnce);
  CheckModels();
}

void JobStore::OnNotice(std::string_view notice) {
  if (notice == store::kQueuedNotice) {
    dispatcher_.OnQueued();
  } else if (notice == store::kModelDeletedNotice) {
    CheckModels();
  } else if (notice.starts_with(store::kChangedNotice)) {
    hub_.Refresh(std::string(notice.substr(store::kChangedNotice.size())));
  } else if (notice.starts_with(store::kCancelNotice)) {
    dispatcher_.OnCancel(std::string(notice.substr(store::kCancelNotice.size())));
  }
}

void JobStore::Purge(int64_t at_once) {
  const auto keep_ms = static_cast<int64_t>(1e3 * options_.keep_jobs.count());
  store_.Run<bool>(
      [=](store::Database& database) { return store::PurgeJobs(database, keep_ms, at_once); },
      [=, this](const absl::StatusOr<bool>& more) {
        if (more.value_or(false)) Purge(at_once);
        if (!more.ok() && at_once > kPurgedOnAFullDisk) Purge(kPurgedOnAFullDisk);
      });
}

// Another server may have deleted a model.
void JobStore::CheckModels() {
  using Check = std::pair<std::string, std::vector<ModelCache::Key>>;
  const auto check = [this](store::Database& database) {
    Check found{store::FingerprintModels(database), {}};
    // A model may have come and gone between two looks, but not without a change to the cache.
    absl::StrAppend(&found.first, " ", models_.additions());
    if (found.first == models_fingerprint_) return found;
    for (const auto& [key, number] : models_.Numbers()) {
      if (!store::HasModel(database, number)) found.second.push_back(key);
    }
    return found;
  };
  store_.Run<Check>(check, [this](const absl::StatusOr<Check>& found) {
    if (!found.ok() || found->first == std::exchange(models_fingerprint_, found->first)) return;

    for (const ModelCache::Key& key : found->second) models_.Forget(key);
  });
}

void JobStore::CreateJob(std::shared_ptr<const store::NewJob> job, jobs::SharedGrant grant,
                         Done<jobs::SharedParcel> done) {
  const auto create = [this, job = std::move(job), grant = std::move(grant)](
                          store::Database& database) -> absl::StatusOr<jobs::SharedParcel> {
    // Counting is slow, so under a flood it is done only as often as takes a tenth of the time.
    if (const Instant start = Clock::Real().Now();
        queued_[job->caller] >= options_.max_queued && start >= next_count_) {
      queued_ = store::CountQueuedByCaller(database);
      next_count_ = start + 10 * (Clock::Real().Now() - start);
    }
    const bool full = queued_[job->caller] >= options_.max_queued;
    if (!full) ++queued_[job->caller];
    const absl::Status room = full
                                  ? jobs::Busy(absl::StrCat("this caller has ", options_.max_queued,
                                                            " jobs queued (--max-queued-jobs)"))
                                  : absl::OkStatus();
    ASSIGN_OR_RETURN(const store::JobRecord record, store::CreateJob(database, *job, room));
    return PackJob(database, record, *grant);
  };
  Run<jobs::SharedParcel>(create, std::move(done));
}

void JobStore::Watch(const std::string& owner, const std::string& id,
                     const std::shared_ptr<Watcher>& watcher) {
  if (store_.backlog() < kMostBacklog) {
    hub_.Add(owner, id, watcher);
  } else {
    store_.Post([=, this] { hub_.Remove(id, watcher, Backlogged()); });
  }
}

void JobStore::Unwatch(const std::string& id, const std::shared_ptr<Watcher>& watcher) {
  store_.Post([=, this] { hub_.Remove(id, watcher, absl::CancelledError()); });
}

std::vector<telemetry::Reading> JobStore::Readings() const {
  return {
      {"harmonium_store_up", "Whether the store has worked for the last few seconds.",
       store_.healthy() ? 1 : 0},
      {"harmonium_store_transactions_total", "Transactions tried.", store_.commits()},
      {"harmonium_store_busy_seconds_total", "Time spent in transactions.", store_.busy_seconds()},
      {"harmonium_durable_queued", "Durable jobs waiting in the store, for all replicas.",
       all_queued_.load()},
      {"harmonium_durable_running", "Durable jobs that this server holds.", dispatcher_.running()},
      {"harmonium_watchers", "Open watches of durable jobs.", hub_.count()},
      {"harmonium_model_cache_bytes", "Stored models held in memory.", models_.bytes()}};
}

}  // namespace harmonium::durable
