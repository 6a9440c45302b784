#include <fcntl.h>
#include <sqlite3.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <map>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "core/base/clock.h"
#include "core/base/status_macros.h"
#include "server/store/database.h"
#include "server/store/disk_room.h"

namespace harmonium::store {
namespace {

constexpr mode_t kPrivate = 0600;
constexpr int kBusyMs = 5000;

// With less room than this, the log is emptied before each transaction and each insertion is
// weighed. It is several times what the log usually holds.
constexpr int64_t kTight = 64 << 20;

constexpr int64_t kShareInReserve = 8;     // An eighth of a small disk is kept for results.
constexpr int64_t kBytesPerRow = 8 << 10;  // A page of its table, and one of an index.

absl::Status FileFailure(const std::string& path, int error) {
  const std::string message = absl::StrCat("can't open ", path, ": ", std::strerror(error));
  return error == ENOSPC || error == EDQUOT ? absl::UnavailableError(message)
                                            : absl::FailedPreconditionError(message);
}

class Sqlite final : public Database {
 public:
  explicit Sqlite(std::string path) : path_(std::move(path)) {}

  ~Sqlite() override {
    for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
    sqlite3_close(handle_);
    if (presence_ >= 0) close(presence_);
  }

  absl::Status Open() {
    if (std::error_code ignored;
        std::filesystem::create_directories(std::filesystem::path(path_).parent_path(), ignored)) {
      chmod(std::filesystem::path(path_).parent_path().c_str(), 0700);
    }
    // SQLite would create the file readable by all. Its journals take the file's own mode.
    const int file = open(path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, kPrivate);
    if (file >= 0) close(file);
    if ((file < 0 && errno != EEXIST) || access(path_.c_str(), W_OK) != 0)
      return FileFailure(path_, errno);
    RETURN_IF_ERROR(Check(sqlite3_open_v2(path_.c_str(), &handle_,
                                          SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr)));
    sqlite3_busy_timeout(handle_, kBusyMs);
    // Only a new file can be made able to give its free pages back to the disk.
    if (file >= 0) Setting("auto_vacuum = INCREMENTAL");
    room_ = DiskRoom(sqlite3_db_filename(handle_, "main"));
    room_.DropBallastIfFull(room_.Read());
    return Check(sqlite3_exec(handle_,
                              "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA "
                              "journal_size_limit = 16777216; PRAGMA temp_store = MEMORY",
                              nullptr, nullptr, nullptr));
  }

  void Begin() override {
    if (presence_ >= 0) MakeRoom();
    inserted_ = 0;
    reserve_ = 0;
    Query("BEGIN IMMEDIATE");
  }
  void LeaveReserve() override {
    reserve_ =
        std::min(kTight, std::min(disk_.file + disk_.free, disk_.largest_file) / kShareInReserve);
  }
  bool HasTable(const std::string& name) override {
    return !Query("SELECT name FROM sqlite_master WHERE name = $1", {name}).empty();
  }
  absl::Status CopyTo(const std::string& path) {
    std::vector<Row> none;
    return Step("VACUUM INTO $1", std::array<Parameter, 1>{path}, none);
  }
  void Notify(const std::string& notice) override { notices_.insert(notice); }
  std::set<std::string> TakeNotices() override { return std::exchange(notices_, {}); }

  bool Settle() override {
    chmod(path_.c_str(), kPrivate);
    // Where a file system can't share memory, the rollback journal stays, which is as safe.
    Setting("journal_mode = WAL");
    // Each server holds a shared lock for its life. It is on a file of its own, because closing any
    // descriptor of the database would drop SQLite's locks.
    std::error_code ignored;
    presence_ = open((std::filesystem::canonical(path_, ignored).string() + "-servers").c_str(),
                     O_RDWR | O_CREAT | O_CLOEXEC, kPrivate);
    const bool alone = flock(presence_, LOCK_EX | LOCK_NB) == 0;
    flock(presence_, LOCK_SH);
    return alone;
  }

 private:
  // Settings take effect as they are prepared, so their statements can't be kept.
  void Setting(const std::string& text) {
    sqlite3_exec(handle_, ("PRAGMA " + text).c_str(), nullptr, nullptr, nullptr);
  }

  // The first number that it gives, if any.
  int64_t Pragma(const std::string& text) {
    std::vector<Row> rows;
    Step("PRAGMA " + text, {}, rows).IgnoreError();
    return rows.empty() || rows[0].empty() ? 0 : rows[0][0].number;
  }

  void MakeRoom() {
    disk_ = room_.Read();
    room_.DropBallastIfFull(disk_);
    room_.TakeOnBallast(disk_);
    // Overwriting what is deleted sends all of it through the log.
    const bool may_overwrite = std::min(disk_.free, disk_.largest_file) > disk_.file + kTight;
    if (std::exchange(overwrites_, may_overwrite) != may_overwrite)
      Setting(may_overwrite ? "secure_delete = ON" : "secure_delete = FAST");
    if (std::min(disk_.free, disk_.largest_file - disk_.file) >=
        kTight + DiskRoom::HeadroomFor(disk_.file))
      return;
    // A backup that is reading would otherwise hold up every transaction.
    sqlite3_busy_timeout(handle_, 0);
    const Instant until = Clock::Real().Now() + Seconds(0.05);
    for (int64_t before = INT64_MAX;
         Pragma("wal_checkpoint(TRUNCATE)") == 0 && Clock::Real().Now() < until;) {
      const int64_t free_pages = Pragma("freelist_count");
      if (free_pages == 0 || free_pages >= std::exchange(before, free_pages)) break;
      Pragma("incremental_vacuum(32)");  // So few that their log fits in the headroom.
    }
    sqlite3_busy_timeout(handle_, kBusyMs);
    disk_ = room_.Read();
  }

  // What is inserted goes to the log first, and from there to free pages or to the file's end.
  absl::Status CheckRoomFor(std::span<const Parameter> parameters) {
    int64_t bytes = kBytesPerRow;
    for (const Parameter& parameter : parameters) {
      // Pages and the log's frames have heads, which add about 1%.
      if (const auto* blob = std::get_if<Blob>(&parameter))
        bytes += std::ssize(blob->bytes) * 51 / 50;
    }
    const int64_t logged = inserted_ + bytes + reserve_ + DiskRoom::HeadroomFor(disk_.file + bytes);
    if (std::min(disk_.free, disk_.largest_file - disk_.file) < 2 * logged + disk_.log) {
      const int64_t page = Pragma("page_size");
      const int64_t size = page * Pragma("page_count") +
                           std::max<int64_t>(0, bytes - page * Pragma("freelist_count"));
      const bool fits = logged + std::max<int64_t>(0, size - disk_.file) <= disk_.free &&
                        std::max(size + reserve_ + kBytesPerRow, logged) <= disk_.largest_file;
      if (!fits) return absl::UnavailableError("its disk is full");
    }
    inserted_ += bytes;
    return absl::OkStatus();
  }

  absl::Status Check(int code) const {
    if (code == SQLITE_OK || code == SQLITE_DONE) return absl::OkStatus();
    const std::string message = sqlite3_errmsg(handle_);
    const bool hopeless = code == SQLITE_NOTADB || code == SQLITE_CORRUPT ||
                          code == SQLITE_CANTOPEN || code == SQLITE_READONLY ||
                          code == SQLITE_TOOBIG;
    return hopeless ? absl::FailedPreconditionError(message) : absl::UnavailableError(message);
  }

  static int Bind(sqlite3_stmt* statement, size_t number, const Parameter& parameter) {
    // To SQLite these are names, which it numbers in their order of appearance.
    const int index = sqlite3_bind_parameter_index(statement, absl::StrCat("$", number).c_str());
    if (const auto* integer = std::get_if<int64_t>(&parameter))
      return sqlite3_bind_int64(statement, index, *integer);
    const auto* blob = std::get_if<Blob>(&parameter);
    const std::string_view bytes =
        blob != nullptr ? blob->bytes : std::get<std::string_view>(parameter);
    const char* data = bytes.empty() ? "" : bytes.data();  // A null pointer would bind NULL.
    return blob != nullptr
               ? sqlite3_bind_blob64(statement, index, data, bytes.size(), SQLITE_STATIC)
               : sqlite3_bind_text64(statement, index, data, bytes.size(), SQLITE_STATIC,
                                     SQLITE_UTF8);
  }

  static Row ReadRow(sqlite3_stmt* statement) {
    Row row(sqlite3_column_count(statement));
    for (int k = 0; std::cmp_less(k, row.size()); ++k) {
      if (sqlite3_column_type(statement, k) == SQLITE_INTEGER) {
        row[k].number = sqlite3_column_int64(statement, k);
      } else if (const void* bytes = sqlite3_column_blob(statement, k)) {
        row[k].text.assign(static_cast<const char*>(bytes), sqlite3_column_bytes(statement, k));
      }
    }
    return row;
  }

  absl::Status Execute(const std::string& sql, std::span<const Parameter> parameters,
                       std::vector<Row>& rows) override {
    if (presence_ >= 0 && sql.starts_with("INSERT")) RETURN_IF_ERROR(CheckRoomFor(parameters));
    return Step(sql, parameters, rows);
  }

  absl::Status Step(const std::string& sql, std::span<const Parameter> parameters,
                    std::vector<Row>& rows) {
    sqlite3_stmt*& statement = statements_[sql];
    if (statement == nullptr) {
      const std::string own = absl::StrReplaceAll(
          sql, {{"{now}", "CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)"},
                {"{blob}", "BLOB"},
                {"{serial}", "INTEGER PRIMARY KEY AUTOINCREMENT"},
                {"{lock}", ""},
                {"{skip_locked}", ""}});
      RETURN_IF_ERROR(Check(sqlite3_prepare_v3(handle_, own.c_str(), -1, SQLITE_PREPARE_PERSISTENT,
                                               &statement, nullptr)));
    }
    int code = SQLITE_OK;
    for (size_t k = 0; k < parameters.size() && code == SQLITE_OK; ++k)
      code = Bind(statement, k + 1, parameters[k]);
    while (code == SQLITE_OK || code == SQLITE_ROW) {
      code = sqlite3_step(statement);
      if (code == SQLITE_ROW) rows.push_back(ReadRow(statement));
    }
    const absl::Status status = Check(code);
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    return status;
  }

  std::string path_;
  sqlite3* handle_ = nullptr;
  int presence_ = -1;  // Open once the store is settled.
  DiskRoom room_{""};
  DiskRoom::Reading disk_{};  // As the transaction began.
  int64_t inserted_ = 0;      // By the transaction.
  int64_t reserve_ = 0;       // That it must leave.
  std::optional<bool> overwrites_;
  std::map<std::string, sqlite3_stmt*> statements_;
  std::set<std::string> notices_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Database>> OpenSqlite(const std::string& path) {
  // Made absolute, so that no name is special to SQLite, as ":memory:" is.
  std::error_code ignored;
  auto database = std::make_unique<Sqlite>(std::filesystem::absolute(path, ignored));
  RETURN_IF_ERROR(database->Open());
  return database;
}

absl::Status BackUp(const std::string& location, const std::string& copy) {
  if (location.empty() || location.contains("://") || location.contains("password="))
    return absl::FailedPreconditionError(
        "only a SQLite store can be copied; use pg_dump for PostgreSQL");
  std::error_code ignored;
  const std::string from = std::filesystem::absolute(location, ignored);
  const std::string to = std::filesystem::absolute(copy, ignored);
  if (access(from.c_str(), W_OK) != 0) return FileFailure(from, errno);
  const int file = open(to.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kPrivate);
  if (file < 0) return FileFailure(to, errno);
  Sqlite database(from);
  absl::Status status = database.Open();
  if (status.ok()) status = database.CopyTo(to);
  if (status.ok() && fsync(file) != 0) status = FileFailure(to, errno);
  close(file);
  if (!status.ok()) unlink(to.c_str());
  return status;
}

}  // namespace harmonium::store
