#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "server/durable/dispatcher.h"
#include "server/durable/model_cache.h"
#include "server/durable/watch_hub.h"
#include "server/store/store.h"

namespace harmonium::durable {

// All that outlives a call: the store, and what runs on its thread. Thread-safe.
class JobStore {
 public:
  struct Options {
    std::string location;
    bool required = true;  // If not, the server starts even where the store can never be opened.
    Dispatcher::Options dispatch;
    Seconds keep_jobs{7 * 24 * 3600};
    int64_t max_queued = 100'000;  // For each caller.
    size_t model_cache_bytes = size_t{256} << 20;
  };

  template <typename T>
  using Done = std::function<void(absl::StatusOr<T>)>;

  JobStore(const Options& options, jobs::Pool& pool, jobs::MemoryBudget& memory,
           telemetry::Metrics& metrics, const telemetry::Log& log);
  ~JobStore() { store_.Stop(); }

  // Fails only where waiting would not help.
  absl::Status Open();

  // Starts the store's thread, and with it the taking of jobs.
  void Serve();

  // Takes no more jobs, and ends the watches.
  void Close();

  // Call once the pool and all calls have ended. Writes what is still to be written.
  void Stop() { store_.Stop(); }

  // Runs work for a caller, unless too much is waiting.
  template <typename T>
  void Run(std::function<absl::StatusOr<T>(store::Database&)> work, Done<T> done) {
    if (store_.backlog() < kMostBacklog) {
      store_.Run<T>(std::move(work), std::move(done));
    } else {
      done(Backlogged());
    }
  }

  // Gives a Job in wire format. A repeated request's may have a result, which `grant` is for.
  void CreateJob(std::shared_ptr<const store::NewJob> job, jobs::SharedGrant grant,
                 Done<jobs::SharedParcel> done);
  void Watch(const std::string& owner, const std::string& id,
             const std::shared_ptr<Watcher>& watcher);
  void Unwatch(const std::string& id, const std::shared_ptr<Watcher>& watcher);

  ModelCache& models() { return models_; }
  std::vector<telemetry::Reading> Readings() const;

 private:
  static constexpr size_t kMostBacklog = 20'000;

  static absl::Status Backlogged() {
    return jobs::Busy("too many calls are waiting for the store");
  }
  void Tick();
  void OnNotice(std::string_view notice);
  void Purge(int64_t at_once);
  void CheckModels();

  const Options options_;
  const telemetry::Log& log_;
  store::Store store_;
  WatchHub hub_;
  Dispatcher dispatcher_;
  ModelCache models_;
  std::string models_fingerprint_;
  uint64_t ticks_ = 0;
  // Counted now and then, and added to in between. Other replicas may add more meanwhile.
  std::map<std::string, int64_t> queued_;
  Instant next_count_;
  std::atomic<int64_t> all_queued_ = 0;
};

}  // namespace harmonium::durable
