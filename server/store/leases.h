#pragma once

#include <optional>
#include <string>

#include "server/store/job_table.h"

// What servers do with jobs. Each function runs inside a transaction.
//
//   queued -Claim-> running -Release-> succeeded, cancelled, failed, or queued again
//                   running -Reap----> queued again, cancelled, or failed
//
// A claim is a strike against the job until its server lets go of it, or saves real headway. So
// strikes count the attempts in a row that died early, and a job that always dies at its end, where
// no headway is left to make, runs out of them.
namespace harmonium::store {

inline constexpr int64_t kStrikesOfSuspect = 2;
inline constexpr int64_t kMostStrikes = 5;

// The right to write to a job, which ends when it is reaped.
struct Lease {
  int64_t number = 0;
  std::string id;
  int64_t attempt = 0;
};

struct Claimed {
  Lease lease;
  std::string caller;
  bool is_short = false;
  bool suspect = false;  // It may be what killed its servers.
  uint64_t seed = 0;
  int64_t waited_ms = 0;  // Until its first attempt.
  std::string request;
  std::string progress;
  std::string result;
};

// An empty part leaves what is stored.
struct Snapshot {
  std::string progress;
  std::string result;
  bool is_headway = false;  // The attempt has come so far that only a few can.
};

// Which job to claim.
struct Wanted {
  bool is_short = false;
  std::string caller;        // The last one served.
  bool only_caller = false;  // Or else the one to serve.
  bool suspects = true;
};

enum class Standing : uint8_t { kHeld, kCancelling, kLost };

// Takes the first job of the next caller, in a circle.
std::optional<Claimed> Claim(Database& database, const Wanted& wanted, int64_t lease_ms);

// Also renews the lease.
Standing Save(Database& database, const Lease& lease, const Snapshot& snapshot, int64_t lease_ms);

// kQueued hands the job back. Returns false, and writes nothing, if the lease is lost.
bool Release(Database& database, const Lease& lease, const Snapshot& snapshot, JobState state,
             const absl::Status& error = {});

// Takes back the jobs whose leases have run out, or with `all` every running one. Returns how many.
size_t Reap(Database& database, bool all);

}  // namespace harmonium::store
