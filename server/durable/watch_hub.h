#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "harmonium/v1/job.pb.h"
#include "server/jobs/memory.h"
#include "server/store/job_table.h"
#include "server/store/store.h"

namespace harmonium::durable {

// A Progress or a Job in wire format, which all of a job's watchers share.
using Message = jobs::SharedParcel;

class Watcher {
 public:
  virtual ~Watcher() = default;

  // Returns whether it took the update. It must not wait.
  virtual bool OnUpdate(const Message& update) = 0;

  // The last call: with the job as it ended, or as it is at `patience`.
  virtual void OnLast(const absl::StatusOr<Message>& job) = 0;

  std::string charged_to;  // The caller whose share of the memory its messages count in.
  uint64_t seen = 0;       // A sequence number.
  Instant patience = kNever;

 private:
  friend class WatchHub;
  bool ended_ = false;
};

// Passes each job's news to its watchers, with one read of the store however many they are. Only
// for the store's thread.
class WatchHub {
 public:
  WatchHub(store::Store& store, jobs::MemoryBudget& memory) : store_(store), memory_(memory) {}

  // Thread-safe, unlike the rest.
  void Add(const std::string& owner, const std::string& id,
           const std::shared_ptr<Watcher>& watcher);
  void Remove(const std::string& id, const std::shared_ptr<Watcher>& watcher,
              const absl::Status& why);

  void Publish(const std::string& id, const v1::Progress& progress);
  void Refresh(const std::string& id);
  void Tick();

  // Ends every watch with UNAVAILABLE, now and from now on.
  void Close();

  size_t count() const { return count_; }  // Thread-safe.

 private:
  struct Topic {
    std::string owner;
    std::vector<std::shared_ptr<Watcher>> watchers;
    uint64_t sequence = 0;
    Message latest;
    Instant next_delivery;
    Instant next_refresh;
    bool refreshing = false;
    bool stale = false;
  };

  // A job as it stands, and once it has ended, the message that says so.
  struct Sighting {
    store::JobRecord record;
    absl::StatusOr<Message> last;
  };

  absl::StatusOr<Sighting> Look(store::Database& database, const std::string& owner,
                                const std::string& id, const std::string& caller);
  void Receive(const std::string& id, const absl::StatusOr<Sighting>& seen);
  void Deliver(Topic& topic) const;
  static void End(Watcher& watcher, const absl::StatusOr<Message>& last);
  void DropEnded(const std::string& id);

  store::Store& store_;
  jobs::MemoryBudget& memory_;
  std::map<std::string, Topic> topics_;
  std::atomic<size_t> count_ = 0;
  bool closed_ = false;
};

}  // namespace harmonium::durable
