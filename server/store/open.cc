#include "absl/strings/match.h"
#include "server/store/database.h"

namespace harmonium::store {

bool IsPostgres(const std::string& location) {
  return location.starts_with("postgresql://") || location.starts_with("postgres://");
}

absl::StatusOr<std::unique_ptr<Database>> Database::Open(const std::string& location) {
  if (IsPostgres(location)) return OpenPostgres(location);
  // A mistyped URL may hold a password, which must not become a file's name.
  if (absl::StrContains(location, "://") || absl::StrContains(location, "password=") ||
      absl::StrContains(location, "host="))
    return absl::FailedPreconditionError(
        "the store must be a file, or a URL that starts with postgresql://");
  return OpenSqlite(location);
}

}  // namespace harmonium::store
