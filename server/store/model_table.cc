#include "server/store/model_table.h"

#include <utility>

#include "absl/strings/str_cat.h"

namespace harmonium::store {
namespace {

constexpr const char* kModelColumns = "number, name, created_ms, summary";

ModelRecord ToModelRecord(Row& row) {
  return {row[0].number, std::move(row[1].text), row[2].number, std::move(row[3].text),
          row.size() > 4 ? std::move(row[4].text) : ""};
}

absl::Status NoSuchModel(const std::string& name) {
  return absl::NotFoundError(absl::StrCat("there is no model named ", name));
}

}  // namespace

absl::Status ModelExists() {
  return absl::AlreadyExistsError("name: a model has it already; delete that one first");
}

absl::StatusOr<ModelRecord> CreateModel(Database& database, const std::string& owner,
                                        const ModelRecord& model) {
  database.LeaveReserve();
  std::vector<Row> rows = database.Query(
      absl::StrCat("INSERT INTO harmonium_models (owner, name, created_ms, summary, content)"
                   " VALUES ($1, $2, {now}, $3, $4) ON CONFLICT DO NOTHING RETURNING ",
                   kModelColumns),
      {owner, model.name, Blob{model.summary}, Blob{model.content}});
  if (rows.empty()) return ModelExists();
  return ToModelRecord(rows[0]);
}

absl::StatusOr<ModelRecord> GetModel(Database& database, const std::string& owner,
                                     const std::string& name, bool with_content) {
  std::vector<Row> rows =
      database.Query(absl::StrCat("SELECT ", kModelColumns, with_content ? ", content" : "",
                                  " FROM harmonium_models WHERE owner = $1 AND name = $2"),
                     {owner, name});
  if (rows.empty()) return NoSuchModel(name);
  return ToModelRecord(rows[0]);
}

std::vector<ModelRecord> ListModels(Database& database, const std::string& owner,
                                    const std::string& after, int64_t most) {
  std::vector<ModelRecord> records;
  for (Row& row : database.Query(
           absl::StrCat(
               "SELECT ", kModelColumns,
               " FROM harmonium_models WHERE owner = $1 AND name > $2 ORDER BY name LIMIT $3"),
           {owner, after, most})) {
    records.push_back(ToModelRecord(row));
  }
  return records;
}

absl::Status DeleteModel(Database& database, const std::string& owner, const std::string& name) {
  if (database
          .Query("DELETE FROM harmonium_models WHERE owner = $1 AND name = $2 RETURNING number",
                 {owner, name})
          .empty())
    return NoSuchModel(name);
  database.Notify(std::string(kModelDeletedNotice));
  return absl::OkStatus();
}

std::string FingerprintModels(Database& database) {
  const std::vector<Row> rows =
      database.Query("SELECT count(*), max(number) FROM harmonium_models");
  return rows.empty() ? "" : absl::StrCat(rows[0][0].number, " ", rows[0][1].number);
}

bool HasModel(Database& database, int64_t number) {
  return !database.Query("SELECT number FROM harmonium_models WHERE number = $1", {number}).empty();
}

}  // namespace harmonium::store
