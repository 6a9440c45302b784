#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>

#include "harmonium/v1/job.pb.h"
#include "server/convert/options.h"
#include "server/jobs/search_job.h"
#include "server/store/leases.h"

namespace harmonium::durable {

// One run of a durable job on a worker. It goes on from the saved solution, with what is left of
// the limits, and its news counts the earlier attempts' time and work too.
class Attempt final : public jobs::SearchJob::Handler {
 public:
  struct Update {
    v1::Progress progress;
    store::Snapshot snapshot;  // Empty between saves.
  };

  struct End {
    store::JobState state = store::JobState::kQueued;
    store::Snapshot snapshot;
    jobs::SharedGrant grant;  // For the snapshot, until it is written.
    absl::Status error;
    bool server_is_busy = false;
    std::string family;  // This and the rest are set if it ran.
    StopReason stop_reason = StopReason::kFinished;
    Seconds queue_time{};
  };

  // They are called on a worker. After an update, no other comes until UpdateTaken.
  struct Listener {
    std::function<void(Update)> on_update;
    std::function<void(End)> on_end;
  };

  Attempt(store::Claimed claimed, Listener listener);

  absl::StatusOr<jobs::JobSpec> Spec(Seconds most_time, uint32_t workers);
  void UpdateTaken() { update_pending_ = false; }

  // For one that never reached a worker.
  void Refuse(const absl::Status& why, Seconds queue_time = {}) const;

 private:
  absl::StatusOr<Loaded> Load(Checkpoint& checkpoint) override;
  void OnProgress(const Model& model, const Progress& progress) override;
  void OnEnd(const absl::StatusOr<Outcome>& outcome, Seconds queue_time,
             jobs::Grant& grant) override;
  bool wants_cancelled_result() const override { return true; }

  v1::Progress Continued(const Model& model, const Progress& progress);
  v1::Result Continued(v1::Result result) const;
  bool IsHeadway(const Progress& progress) const;

  store::Claimed claimed_;
  Listener listener_;
  convert::Options options_;
  Seconds whole_time_{kInfinity};  // That all its attempts may take.
  v1::Progress earlier_;
  uint64_t sequence_;
  std::atomic<bool> update_pending_ = false;
  Seconds next_save_{0.04};
  Seconds next_solution_{0};
  SharedSolution saved_;
};

}  // namespace harmonium::durable
