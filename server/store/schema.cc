#include "server/store/schema.h"

#include "absl/strings/str_cat.h"

namespace harmonium::store {

std::span<const Migration> Migrations() {
  static const std::vector<Migration> kMigrations = {{
      R"(CREATE TABLE harmonium_jobs (
           number {serial},
           id TEXT NOT NULL UNIQUE,
           owner TEXT NOT NULL,
           caller TEXT NOT NULL,
           request_id TEXT NOT NULL,
           digest {blob} NOT NULL,
           priority BIGINT NOT NULL,
           short BIGINT NOT NULL,
           seed BIGINT NOT NULL,
           state BIGINT NOT NULL DEFAULT 1,
           attempt BIGINT NOT NULL DEFAULT 0,
           strikes BIGINT NOT NULL DEFAULT 0,
           cancelling BIGINT NOT NULL DEFAULT 0,
           created_ms BIGINT NOT NULL,
           started_ms BIGINT,
           ended_ms BIGINT,
           lease_ms BIGINT,
           error_code BIGINT,
           error_message TEXT,
           description {blob} NOT NULL,
           progress {blob}))",
      R"(CREATE UNIQUE INDEX harmonium_jobs_requested ON harmonium_jobs (owner, request_id)
           WHERE request_id <> '')",
      R"(CREATE INDEX harmonium_jobs_queued ON harmonium_jobs (short, caller, priority DESC, number)
           WHERE state = 1)",
      "CREATE INDEX harmonium_jobs_running ON harmonium_jobs (number) WHERE state = 2",
      "CREATE INDEX harmonium_jobs_ended ON harmonium_jobs (ended_ms) WHERE state > 2",
      "CREATE INDEX harmonium_jobs_owned ON harmonium_jobs (owner, number)",
      // Large values stand apart, since SQLite rewrites a whole row to change any part of it.
      R"(CREATE TABLE harmonium_requests (
           job BIGINT PRIMARY KEY REFERENCES harmonium_jobs ON DELETE CASCADE,
           request {blob} NOT NULL))",
      R"(CREATE TABLE harmonium_results (
           job BIGINT PRIMARY KEY REFERENCES harmonium_jobs ON DELETE CASCADE,
           result {blob} NOT NULL))",
      R"(CREATE TABLE harmonium_labels (
           job BIGINT NOT NULL REFERENCES harmonium_jobs ON DELETE CASCADE,
           name TEXT NOT NULL,
           value TEXT NOT NULL,
           PRIMARY KEY (job, name)))",
      "CREATE INDEX harmonium_labels_named ON harmonium_labels (name, value, job)",
      R"(CREATE TABLE harmonium_models (
           number {serial},
           owner TEXT NOT NULL,
           name TEXT NOT NULL,
           created_ms BIGINT NOT NULL,
           summary {blob} NOT NULL,
           content {blob} NOT NULL,
           UNIQUE (owner, name)))",
  }};
  return kMigrations;
}

absl::Status Migrate(Database& database, std::span<const Migration> migrations) {
  const auto latest = static_cast<int64_t>(migrations.size());
  database.Begin();
  database.LockSchema();
  // Even with IF NOT EXISTS, PostgreSQL would want the right to create tables.
  if (!database.HasTable("harmonium_schema"))
    database.Query("CREATE TABLE harmonium_schema (version BIGINT NOT NULL)");
  const std::vector<Row> rows = database.Query("SELECT max(version) FROM harmonium_schema");
  int64_t version = rows.empty() ? latest : rows[0][0].number;
  if (version > latest || version < 0) {
    database.Fail(absl::UnimplementedError(absl::StrCat("the store has version ", version,
                                                        ", and this server knows up to ", latest,
                                                        "; use a newer server")));
    version = latest;
  }
  while (version < latest) {
    for (const char* statement : migrations[version]) database.Query(statement);
    database.Query("INSERT INTO harmonium_schema VALUES ($1)", {++version});
  }
  return database.Commit();
}

}  // namespace harmonium::store
