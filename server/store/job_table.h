#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "server/store/database.h"

// What callers do with jobs. Each function runs inside a transaction.
namespace harmonium::store {

// These numbers are stored.
enum class JobState : uint8_t {
  kQueued = 1,
  kRunning = 2,
  kSucceeded = 3,
  kCancelled = 4,
  kFailed = 5
};

// Notices. The last two are followed by a job's id.
inline constexpr std::string_view kQueuedNotice = "queued";
inline constexpr std::string_view kChangedNotice = "changed ";
inline constexpr std::string_view kCancelNotice = "cancel ";

using Labels = std::map<std::string, std::string>;

struct NewJob {
  std::string id;
  std::string owner;   // Who may see it.
  std::string caller;  // Whose turn it takes.
  std::string request_id;
  std::string digest;
  int64_t priority = 0;
  bool is_short = false;
  uint64_t seed = 0;
  Labels labels;
  std::string description;  // This and the request are opaque.
  std::string request;
};

struct JobRecord {
  bool ended() const { return state > JobState::kRunning; }

  int64_t number = 0;
  std::string id;
  JobState state = JobState::kQueued;
  int64_t attempt = 0;
  int64_t created_ms = 0;
  int64_t started_ms = 0;
  int64_t ended_ms = 0;
  absl::Status error;
  std::string description;
  std::string progress;
};

struct JobFilter {
  int64_t below = INT64_MAX;  // A job's number.
  int64_t most = 0;
  std::vector<JobState> states;
  Labels labels;
};

// Returns the earlier job if the request is a repeat. `admit` may refuse a new one.
absl::StatusOr<JobRecord> CreateJob(Database& database, const NewJob& job,
                                    const absl::Status& admit = {});
absl::StatusOr<JobRecord> GetJob(Database& database, const std::string& owner,
                                 const std::string& id);

// A job's last saved result, which may be large, or empty.
size_t ResultSize(Database& database, const JobRecord& job);
std::string ReadResult(Database& database, const JobRecord& job);

std::vector<JobRecord> ListJobs(Database& database, const std::string& owner,
                                const JobFilter& filter);

// Ends a queued job, and asks the server of a running one to.
absl::StatusOr<JobRecord> CancelJob(Database& database, const std::string& owner,
                                    const std::string& id);
absl::Status DeleteJob(Database& database, const std::string& owner, const std::string& id);

// Deletes up to `most` of the jobs that ended longer ago, and returns whether there may be more.
bool PurgeJobs(Database& database, int64_t keep_ms, int64_t most);

std::map<std::string, int64_t> CountQueuedByCaller(Database& database);

// Drops the request of a job that has just ended, and tells its watchers.
void AfterEnd(Database& database, int64_t number, const std::string& id);

}  // namespace harmonium::store
