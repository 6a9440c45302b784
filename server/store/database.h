#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"

namespace harmonium::store {

struct Blob {
  std::string_view bytes;
};

using Parameter = std::variant<int64_t, std::string_view, Blob>;

// A null reads as 0, or as empty.
struct Cell {
  int64_t number = 0;
  std::string text;
};
using Row = std::vector<Cell>;

// One connection, for one thread.
//
// Statements are the same for every database, with parameters $1, $2 and so on, and with {now} for
// its clock in milliseconds, {blob} and {serial} for types, and {lock} and {skip_locked} to lock
// the selected rows. The first failure sticks: later statements do nothing and give no rows, until
// the transaction ends. So the store's logic need not check each one.
class Database {
 public:
  // A path, or a postgresql:// URL. Here and in a transaction, FAILED_PRECONDITION means that
  // trying again won't help.
  static absl::StatusOr<std::unique_ptr<Database>> Open(const std::string& location);

  virtual ~Database() = default;

  std::vector<Row> Query(const std::string& sql, std::initializer_list<Parameter> parameters = {}) {
    return Query(sql, std::span(parameters.begin(), parameters.end()));
  }
  std::vector<Row> Query(const std::string& sql, std::span<const Parameter> parameters);

  virtual void Begin() = 0;

  // Rolls back instead if anything has failed, and returns that failure.
  absl::Status Commit();
  bool failed() const { return !status_.ok(); }
  size_t bytes_read() const { return bytes_read_; }
  void Fail(const absl::Status& why) { status_.Update(why); }

  // Tells every server of the store, this one too, once the transaction is committed. A notice may
  // be lost, so it is only ever a reason to look.
  virtual void Notify(const std::string& notice) = 0;
  virtual std::set<std::string> TakeNotices() = 0;
  virtual int notice_descriptor() const { return -1; }

  // Says that the transaction adds new work, which must leave room for the results of the old.
  virtual void LeaveReserve() {}

  virtual bool HasTable(const std::string& name) = 0;

  // Keeps other servers from changing the schema, until the transaction ends.
  virtual void LockSchema() {}

  // Called once the schema is known to be ours. Returns whether no other server can be alive.
  virtual bool Settle() = 0;

  virtual bool connected() const { return true; }

  // Whether the connection holds much memory that only closing it gives back.
  virtual bool bloated() const { return false; }

 protected:
  virtual absl::Status Execute(const std::string& sql, std::span<const Parameter> parameters,
                               std::vector<Row>& rows) = 0;

 private:
  absl::Status status_;
  size_t bytes_read_ = 0;
};

bool IsPostgres(const std::string& location);
absl::StatusOr<std::unique_ptr<Database>> OpenSqlite(const std::string& path);
absl::StatusOr<std::unique_ptr<Database>> OpenPostgres(const std::string& url);

// Copies a SQLite store, which may be in use, as it stands at one moment. It overwrites nothing.
absl::Status BackUp(const std::string& location, const std::string& copy);

}  // namespace harmonium::store
