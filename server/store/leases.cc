#include "server/store/leases.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

namespace harmonium::store {
namespace {

void Write(Database& database, const Lease& lease, const Snapshot& snapshot) {
  if (!snapshot.progress.empty()) {
    database.Query(
        "UPDATE harmonium_jobs SET progress = $2, strikes = strikes * $3 WHERE number = $1",
        {lease.number, Blob{snapshot.progress}, snapshot.is_headway ? 0 : 1});
  }
  if (!snapshot.result.empty()) {
    database.Query(
        "INSERT INTO harmonium_results VALUES ($1, $2) ON CONFLICT (job) DO UPDATE SET result = "
        "excluded.result",
        {lease.number, Blob{snapshot.result}});
  }
}

void MoveTo(Database& database, const Lease& lease, JobState state, const absl::Status& error) {
  if (state == JobState::kQueued) {
    database.Query("UPDATE harmonium_jobs SET state = 1 WHERE number = $1", {lease.number});
    database.Notify(std::string(kQueuedNotice));
    return;
  }
  database.Query(
      "UPDATE harmonium_jobs SET state = $2, ended_ms = {now}, error_code = $3, error_message = $4 "
      "WHERE number = $1",
      {lease.number, static_cast<int64_t>(state), static_cast<int64_t>(error.code()),
       std::string(error.message())});
  AfterEnd(database, lease.number, lease.id);
}

}  // namespace

std::optional<Claimed> Claim(Database& database, const Wanted& wanted, int64_t lease_ms) {
  std::vector<Row> rows;
  for (const char* side : {">", "<="}) {
    rows = database.Query(
        absl::StrCat(
            "UPDATE harmonium_jobs SET state = 2, attempt = attempt + 1, strikes = strikes + 1,"
            " lease_ms = {now} + $3, started_ms = coalesce(started_ms, {now})"
            " WHERE number = (SELECT number FROM harmonium_jobs WHERE state = 1 AND short = $1 AND "
            "strikes < $4 AND caller ",
            wanted.only_caller ? "=" : side,
            " $2 ORDER BY caller, priority DESC, number LIMIT 1 {skip_locked})"
            " RETURNING number, id, attempt, caller, strikes, seed, started_ms - created_ms, "
            "progress"),
        {wanted.is_short ? 1 : 0, wanted.caller, lease_ms,
         wanted.suspects ? INT64_MAX : kStrikesOfSuspect});
    if (!rows.empty() || wanted.only_caller) break;
  }
  if (rows.empty()) return std::nullopt;
  Row& job = rows[0];
  Claimed claimed{{job[0].number, job[1].text, job[2].number},
                  job[3].text,
                  wanted.is_short,
                  job[4].number > kStrikesOfSuspect,
                  static_cast<uint64_t>(job[5].number),
                  job[6].number};
  claimed.progress = std::move(job[7].text);
  for (Row& row : database.Query("SELECT request, result FROM harmonium_requests LEFT JOIN "
                                 "harmonium_results USING (job) WHERE job = $1",
                                 {claimed.lease.number})) {
    claimed.request = std::move(row[0].text);
    claimed.result = std::move(row[1].text);
  }
  return claimed;
}

Standing Save(Database& database, const Lease& lease, const Snapshot& snapshot, int64_t lease_ms) {
  const std::vector<Row> rows = database.Query(
      "UPDATE harmonium_jobs SET lease_ms = {now} + $3 WHERE number = $1 AND attempt = $2 AND "
      "state = 2 RETURNING cancelling",
      {lease.number, lease.attempt, lease_ms});
  if (rows.empty()) return Standing::kLost;
  Write(database, lease, snapshot);
  if (!snapshot.progress.empty()) database.Notify(std::string(kChangedNotice) + lease.id);
  return rows[0][0].number != 0 ? Standing::kCancelling : Standing::kHeld;
}

bool Release(Database& database, const Lease& lease, const Snapshot& snapshot, JobState state,
             const absl::Status& error) {
  const std::vector<Row> rows = database.Query(
      "UPDATE harmonium_jobs SET strikes = CASE WHEN strikes > 0 THEN strikes - 1 ELSE 0 END"
      " WHERE number = $1 AND attempt = $2 AND state = 2 RETURNING cancelling",
      {lease.number, lease.attempt});
  if (rows.empty()) return false;
  // The request goes first, so that the result can have its room.
  MoveTo(database, lease,
         state == JobState::kQueued && rows[0][0].number != 0 ? JobState::kCancelled : state,
         error);
  Write(database, lease, snapshot);
  return true;
}

size_t Reap(Database& database, bool all) {
  const std::vector<Row> rows = database.Query(
      "SELECT number, id, cancelling, strikes FROM harmonium_jobs WHERE state = 2 AND (lease_ms < "
      "{now} OR $1 = 1) {skip_locked}",
      {all ? 1 : 0});
  for (const Row& row : rows) {
    const Lease lease{row[0].number, row[1].text};
    if (row[2].number != 0) {
      MoveTo(database, lease, JobState::kCancelled, {});
    } else if (row[3].number >= kMostStrikes) {
      MoveTo(database, lease, JobState::kFailed,
             absl::AbortedError(absl::StrCat("its server died ", kMostStrikes,
                                             " times in a row before it made headway; it may need "
                                             "more memory than the server has")));
    } else {
      MoveTo(database, lease, JobState::kQueued, {});
    }
  }
  return rows.size();
}

}  // namespace harmonium::store
