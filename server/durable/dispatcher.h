#pragma once

#include <array>
#include <atomic>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "server/durable/attempt.h"
#include "server/durable/watch_hub.h"
#include "server/jobs/pool.h"
#include "server/store/store.h"
#include "server/telemetry/log.h"
#include "server/telemetry/metrics.h"

namespace harmonium::durable {

// Takes jobs from the store for the pool, no more than it can run, and keeps their leases. Only for
// the store's thread.
//
// A suspect must run alone until it saves progress, so the others are handed back first. They lose
// little, since they go on from their best solutions. It then stays on trial until it has made
// headway, and no other suspect runs meanwhile, so that none is failed for another's crashes.
class Dispatcher {
 public:
  struct Options {
    Seconds lease{10};
    Seconds most_time{kInfinity};
  };

  Dispatcher(const Options& options, store::Store& store, jobs::Pool& pool, WatchHub& hub,
             telemetry::Metrics& metrics, const telemetry::Log& log)
      : options_(options), store_(store), pool_(pool), hub_(hub), metrics_(metrics), log_(log) {}

  void Tick();
  void OnQueued();

  // With how many jobs each caller has queued. One who is short of seats here gets a job in, even
  // where the workers are full, and the pool then shares them out.
  void OnCounted(const std::map<std::string, int64_t>& queued);
  void OnCancel(const std::string& id);
  void Close();

  size_t running() const { return running_; }  // Thread-safe.

 private:
  struct Run {
    store::Lease lease;
    bool is_short = false;
    std::string caller;
    bool suspect = false;
    bool on_trial = false;
    bool cancelling = false;
    std::shared_ptr<Attempt> attempt;  // Until it starts.
    std::weak_ptr<Attempt> started;
    std::weak_ptr<jobs::Job> job;
    store::Snapshot unsaved;
    std::optional<Attempt::End> end;
    bool writing = false;
    Instant renewed;
  };
  using RunPointer = std::shared_ptr<Run>;

  struct Lane {
    std::string last_caller;
    bool claiming = false;
    bool empty = false;  // As far as is known.
  };

  void Fill();
  void Claim(store::Wanted wanted);
  bool AnyRun(bool Run::* flag) const;
  void Heed(Run& run, store::Standing standing);
  void Adopt(store::Claimed claimed);
  void Start(const RunPointer& run);
  void OnUpdate(const RunPointer& run, Attempt::Update update);
  void OnEnd(const RunPointer& run, Attempt::End end);
  void Write(const RunPointer& run);
  void Renew(const RunPointer& run);
  void Save(const RunPointer& run);
  void Release(const RunPointer& run, const Attempt::End& end);
  void ReleaseBare(const RunPointer& run, store::JobState state, const absl::Status& error);
  void Forget(const RunPointer& run, const char* outcome);
  void Stop(const Run& run, StopReason reason);
  int64_t lease_ms() const { return static_cast<int64_t>(1e3 * options_.lease.count()); }

  const Options options_;
  store::Store& store_;
  jobs::Pool& pool_;
  WatchHub& hub_;
  telemetry::Metrics& metrics_;
  const telemetry::Log& log_;
  std::list<RunPointer> runs_;
  std::array<Lane, 2> lanes_;
  uint64_t wakings_ = 0;
  uint64_t countings_ = 0;
  std::atomic<size_t> running_ = 0;
  Instant next_reaping_;
  Instant rest_until_;
  bool others_had_their_chance_ = false;
  bool closed_ = false;
};

}  // namespace harmonium::durable
