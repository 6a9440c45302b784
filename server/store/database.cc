#include "server/store/database.h"

#include <utility>

namespace harmonium::store {

std::vector<Row> Database::Query(const std::string& sql, std::span<const Parameter> parameters) {
  std::vector<Row> rows;
  if (status_.ok()) status_ = Execute(sql, parameters, rows);
  if (!status_.ok()) rows.clear();
  for (const Row& row : rows) {
    for (const Cell& cell : row) bytes_read_ += cell.text.size();
  }
  return rows;
}

absl::Status Database::Commit() {
  Query("COMMIT");
  std::vector<Row> none;
  if (!status_.ok()) Execute("ROLLBACK", {}, none).IgnoreError();
  return std::exchange(status_, absl::OkStatus());
}

}  // namespace harmonium::store
