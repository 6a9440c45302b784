#include "server/store/job_table.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"

namespace harmonium::store {
namespace {

constexpr const char* kColumns =
    "number, id, state, attempt, created_ms, started_ms, ended_ms, error_code, error_message, "
    "description, progress";

JobRecord ToRecord(Row& row) {
  return {row[0].number,
          std::move(row[1].text),
          static_cast<JobState>(row[2].number),
          row[3].number,
          row[4].number,
          row[5].number,
          row[6].number,
          absl::Status(static_cast<absl::StatusCode>(row[7].number), row[8].text),
          std::move(row[9].text),
          std::move(row[10].text)};
}

absl::StatusOr<JobRecord> Find(Database& database, const std::string& owner, const std::string& id,
                               const char* lock) {
  std::vector<Row> rows;
  // PostgreSQL's text can't hold a NUL.
  if (id.size() < 100 && !id.contains('\0')) {
    rows = database.Query(absl::StrCat("SELECT ", kColumns,
                                       " FROM harmonium_jobs WHERE id = $1 AND owner = $2 ", lock),
                          {id, owner});
  }
  if (rows.empty()) return absl::NotFoundError("there is no such job");
  return ToRecord(rows[0]);
}

std::optional<absl::StatusOr<JobRecord>> FindRepeat(Database& database, const NewJob& job) {
  if (job.request_id.empty()) return std::nullopt;
  const std::vector<Row> rows = database.Query(
      "SELECT id, digest FROM harmonium_jobs WHERE owner = $1 AND request_id = $2 AND request_id "
      "<> ''",
      {job.owner, job.request_id});
  if (rows.empty()) return std::nullopt;
  if (rows[0][1].text == job.digest) return GetJob(database, job.owner, rows[0][0].text);
  return absl::AlreadyExistsError(absl::StrCat("request_id: was used for job ", rows[0][0].text,
                                               ", whose content is different"));
}

}  // namespace

absl::StatusOr<JobRecord> CreateJob(Database& database, const NewJob& job,
                                    const absl::Status& admit) {
  std::vector<Row> rows;
  if (admit.ok()) {
    database.LeaveReserve();
    rows = database.Query(
        absl::StrCat(
            "INSERT INTO harmonium_jobs (id, owner, caller, request_id, digest, priority, short, "
            "seed, description, created_ms)"
            " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, {now}) ON CONFLICT DO NOTHING RETURNING ",
            kColumns),
        {job.id, job.owner, job.caller, job.request_id, Blob{job.digest}, job.priority,
         job.is_short ? 1 : 0, static_cast<int64_t>(job.seed), Blob{job.description}});
  }
  if (rows.empty()) {
    if (auto repeat = FindRepeat(database, job)) return *std::move(repeat);
    return admit.ok() ? GetJob(database, job.owner, job.id) : admit;
  }
  const int64_t number = rows[0][0].number;
  database.Query("INSERT INTO harmonium_requests VALUES ($1, $2)", {number, Blob{job.request}});
  for (const auto& [name, value] : job.labels)
    database.Query("INSERT INTO harmonium_labels VALUES ($1, $2, $3)", {number, name, value});
  database.Notify(std::string(kQueuedNotice));
  return ToRecord(rows[0]);
}

absl::StatusOr<JobRecord> GetJob(Database& database, const std::string& owner,
                                 const std::string& id) {
  return Find(database, owner, id, "");
}

size_t ResultSize(Database& database, const JobRecord& job) {
  const std::vector<Row> rows = database.Query(
      "SELECT CAST(length(result) AS BIGINT) FROM harmonium_results WHERE job = $1", {job.number});
  return rows.empty() ? 0 : rows[0][0].number;
}

std::string ReadResult(Database& database, const JobRecord& job) {
  std::vector<Row> rows =
      database.Query("SELECT result FROM harmonium_results WHERE job = $1", {job.number});
  return rows.empty() ? "" : std::move(rows[0][0].text);
}

std::vector<JobRecord> ListJobs(Database& database, const std::string& owner,
                                const JobFilter& filter) {
  int64_t states = filter.states.empty() ? -1 : 0;
  for (const JobState state : filter.states) states |= 1 << static_cast<int>(state);
  std::vector<Parameter> parameters = {owner, filter.below, states, filter.most};
  std::string sql = absl::StrCat("SELECT ", kColumns,
                                 " FROM harmonium_jobs WHERE owner = $1 AND number < $2 AND ($3 >> "
                                 "CAST(state AS INTEGER)) & 1 = 1");
  for (const auto& [name, value] : filter.labels) {
    parameters.insert(parameters.end(), {name, value});
    absl::StrAppend(&sql, " AND number IN (SELECT job FROM harmonium_labels WHERE name = $",
                    parameters.size() - 1, " AND value = $", parameters.size(), ")");
  }
  std::vector<JobRecord> records;
  for (Row& row : database.Query(sql + " ORDER BY number DESC LIMIT $4", parameters))
    records.push_back(ToRecord(row));
  return records;
}

absl::StatusOr<JobRecord> CancelJob(Database& database, const std::string& owner,
                                    const std::string& id) {
  ASSIGN_OR_RETURN(const JobRecord record, Find(database, owner, id, "{lock}"));
  if (record.state == JobState::kQueued) {
    database.Query("UPDATE harmonium_jobs SET state = 4, ended_ms = {now} WHERE number = $1",
                   {record.number});
    AfterEnd(database, record.number, id);
  } else if (record.state == JobState::kRunning) {
    database.Query("UPDATE harmonium_jobs SET cancelling = 1 WHERE number = $1", {record.number});
    database.Notify(std::string(kCancelNotice) + id);
  }
  return GetJob(database, owner, id);
}

absl::Status DeleteJob(Database& database, const std::string& owner, const std::string& id) {
  ASSIGN_OR_RETURN(const JobRecord record, Find(database, owner, id, "{lock}"));
  if (!record.ended())
    return absl::FailedPreconditionError("the job has not ended; cancel it first");
  database.Query("DELETE FROM harmonium_jobs WHERE number = $1", {record.number});
  return absl::OkStatus();
}

bool PurgeJobs(Database& database, int64_t keep_ms, int64_t most) {
  const std::vector<Row> rows = database.Query(
      "DELETE FROM harmonium_jobs WHERE number IN (SELECT number FROM harmonium_jobs"
      " WHERE state > 2 AND ended_ms < {now} - $1 LIMIT $2 {skip_locked}) RETURNING number",
      {keep_ms, most});
  return std::ssize(rows) == most;
}

std::map<std::string, int64_t> CountQueuedByCaller(Database& database) {
  std::map<std::string, int64_t> counts;
  for (const Row& row : database.Query(
           "SELECT caller, count(*) FROM harmonium_jobs WHERE state = 1 GROUP BY short, caller"))
    counts[row[0].text] += row[1].number;
  return counts;
}

void AfterEnd(Database& database, int64_t number, const std::string& id) {
  database.Query("DELETE FROM harmonium_requests WHERE job = $1", {number});
  database.Notify(std::string(kChangedNotice) + id);
}

}  // namespace harmonium::store
