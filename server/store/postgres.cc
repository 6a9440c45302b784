#include <endian.h>
#include <libpq-fe.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <map>
#include <numeric>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "core/base/address.h"
#include "core/base/status_macros.h"
#include "server/store/database.h"

namespace harmonium::store {
namespace {

// The numbers of built-in types, which never change.
constexpr Oid kBytea = 17;
constexpr Oid kBigint = 20;
constexpr Oid kText = 25;

using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

using Settings = std::map<std::string, std::string>;

// Takes over the array.
Settings ToSettings(PQconninfoOption* options) {
  Settings settings;
  for (const PQconninfoOption* at = options; at != nullptr && at->keyword != nullptr; ++at)
    settings[at->keyword] = at->val != nullptr ? at->val : "";
  PQconninfoFree(options);
  return settings;
}

// The library's own messages would quote a URL that it can't parse, and any part of a password that
// it has taken for a host or a port.
bool IsWellFormed(const Settings& url) {
  return !url.empty() && url.at("port").find_first_not_of("0123456789,") == std::string::npos &&
         !absl::StrContains(url.at("host") + url.at("dbname"), '@');
}

bool StaysOnThisMachine(const Settings& url) {
  const Settings defaults = ToSettings(PQconndefaults());
  for (const char* key : {"host", "hostaddr"}) {
    const std::string hosts = url.at(key).empty() ? defaults.at(key) : url.at(key);
    for (const absl::string_view host : absl::StrSplit(hosts, ',', absl::SkipEmpty())) {
      if (host[0] != '/' && !IsLoopback(absl::StrCat(host, ":"))) return false;
    }
  }
  return true;
}

// What the URL may override. By its own default, libpq would give the password to any host that
// answers, in the clear if asked.
Settings DefaultsFor(const Settings& url) {
  Settings settings = {{"connect_timeout", "3"},
                       {"tcp_user_timeout", "8000"},
                       {"keepalives_idle", "3"},
                       {"keepalives_interval", "1"},
                       {"application_name", "harmonium"},
                       {"client_encoding", "UTF8"},
                       {"target_session_attrs", "read-write"}};
  const bool chosen = !url.at("sslmode").empty() || !url.at("service").empty() ||
                      std::getenv("PGSSLMODE") != nullptr;
  if (chosen || StaysOnThisMachine(url)) return settings;
  settings["sslmode"] = "verify-full";
  if (std::getenv("PGSSLROOTCERT") == nullptr)
    settings["sslrootcert"] = "/etc/ssl/certs/ca-certificates.crt";
  return settings;
}

// By its SQLSTATE's class: a feature that isn't supported, data that doesn't fit, a missing right
// or table, or a fixed limit.
bool IsPermanent(const char* state) {
  static constexpr auto kClasses = std::to_array<std::string_view>({"0A", "22", "42", "54"});
  return state != nullptr && std::ranges::contains(kClasses, std::string_view(state).substr(0, 2));
}

class Postgres final : public Database {
 public:
  explicit Postgres(PGconn* connection) : connection_(connection) {
    PQsetNoticeProcessor(connection, [](void*, const char*) {}, nullptr);
  }
  ~Postgres() override { PQfinish(connection_); }

  // A server that freezes inside a transaction must not keep its rows locked.
  absl::Status Configure() {
    if (!connected()) return Check(nullptr);
    return Run(
        "SET idle_in_transaction_session_timeout = '5s'; SET lock_timeout = '8s';"
        "SET statement_timeout = '60s'; SET synchronous_commit = on;"
        "SET default_transaction_isolation = 'read committed'; LISTEN harmonium");
  }

  void Begin() override { Query("BEGIN"); }
  void Notify(const std::string& notice) override {
    Query("SELECT pg_notify('harmonium', $1)", {notice});
  }

  std::set<std::string> TakeNotices() override {
    std::set<std::string> notices;
    PQconsumeInput(connection_);
    while (PGnotify* notice = PQnotifies(connection_)) {
      notices.insert(notice->extra);
      PQfreemem(notice);
    }
    return notices;
  }

  int notice_descriptor() const override { return PQsocket(connection_); }
  void LockSchema() override {
    Query("SELECT pg_advisory_xact_lock(hashtext('harmonium_schema'))");
  }
  bool HasTable(const std::string& name) override {
    const std::vector<Row> rows = Query("SELECT count(to_regclass($1))", {name});
    return !rows.empty() && rows[0][0].number > 0;
  }
  bool bloated() const override { return bloated_; }
  bool Settle() override { return false; }
  bool connected() const override { return PQstatus(connection_) == CONNECTION_OK; }

 private:
  // Only the primary message is kept, since the detail may quote a row.
  absl::Status Check(const PGresult* result) const {
    const ExecStatusType status = PQresultStatus(result);
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK) return absl::OkStatus();
    const char* primary = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    std::string message = primary != nullptr ? primary : PQerrorMessage(connection_);
    absl::RemoveExtraAsciiWhitespace(&message);
    return IsPermanent(PQresultErrorField(result, PG_DIAG_SQLSTATE))
               ? absl::FailedPreconditionError(message)
               : absl::UnavailableError(message);
  }

  // The last result of what was just `sent`. A database that is silent for longer than a statement
  // may take has stalled, which TCP doesn't notice, and its connection is closed.
  Result Await(bool sent) {
    constexpr int kLongestSilenceMs = 65'000;
    Result last(nullptr, PQclear);
    while (sent) {
      while (PQisBusy(connection_) != 0) {
        pollfd socket{.fd = PQsocket(connection_), .events = POLLIN};
        if (poll(&socket, 1, kLongestSilenceMs) == 0) shutdown(socket.fd, SHUT_RDWR);
        if (PQconsumeInput(connection_) == 0) return {nullptr, PQclear};
      }
      PGresult* next = PQgetResult(connection_);
      if (next == nullptr) break;
      last.reset(next);
    }
    return last;
  }

  absl::Status Run(const std::string& sql) {
    return Check(Await(PQsendQuery(connection_, sql.c_str())).get());
  }

  static Cell ReadCell(const PGresult* result, int row, int column) {
    const char* bytes = PQgetvalue(result, row, column);
    const int length = PQgetlength(result, row, column);
    if (PQftype(result, column) != kBigint || length == 0) return {0, std::string(bytes, length)};
    uint64_t number = 0;
    std::memcpy(&number, bytes, sizeof(number));
    return {static_cast<int64_t>(be64toh(number))};
  }

  absl::Status Execute(const std::string& sql, std::span<const Parameter> parameters,
                       std::vector<Row>& rows) override {
    const auto count = static_cast<int>(parameters.size());
    std::vector<uint64_t> integers(count);
    std::vector<Oid> types(count, kBigint);
    std::vector<const char*> values(count);
    std::vector<int> lengths(count);
    const std::vector<int> binary(count, 1);
    for (int k = 0; k < count; ++k) {
      std::string_view bytes(reinterpret_cast<const char*>(&integers[k]), sizeof(uint64_t));
      if (const auto* integer = std::get_if<int64_t>(&parameters[k])) {
        integers[k] = htobe64(*integer);
      } else {
        const auto* blob = std::get_if<Blob>(&parameters[k]);
        types[k] = blob != nullptr ? kBytea : kText;
        bytes = blob != nullptr ? blob->bytes : std::get<std::string_view>(parameters[k]);
      }
      values[k] = bytes.empty() ? "" : bytes.data();  // A null pointer would send NULL.
      lengths[k] = static_cast<int>(bytes.size());
    }
    if (!names_.contains(sql)) {
      const std::string name = absl::StrCat("s", names_.size());
      const std::string own = absl::StrReplaceAll(
          sql, {{"{now}", "CAST(extract(epoch FROM statement_timestamp()) * 1000 AS BIGINT)"},
                {"{blob}", "BYTEA"},
                {"{serial}", "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"},
                {"{lock}", "FOR UPDATE"},
                {"{skip_locked}", "FOR UPDATE SKIP LOCKED"}});
      RETURN_IF_ERROR(Check(
          Await(PQsendPrepare(connection_, name.c_str(), own.c_str(), count, types.data())).get()));
      names_[sql] = name;
    }
    // A session counts as idle while a statement is still arriving, so allow for a slow link.
    if (const int64_t megabytes = std::reduce(lengths.begin(), lengths.end(), int64_t{0}) >> 20;
        megabytes > 0)
      RETURN_IF_ERROR(Run(
          absl::StrCat("SET LOCAL idle_in_transaction_session_timeout = '", 5 + megabytes, "s'")));
    const Result result =
        Await(PQsendQueryPrepared(connection_, names_[sql].c_str(), count, values.data(),
                                  lengths.data(), binary.data(), /*resultFormat=*/1));
    // libpq's buffers never shrink.
    constexpr size_t kMostKept = size_t{16} << 20;
    bloated_ = bloated_ || std::reduce(lengths.begin(), lengths.end(),
                                       PQresultMemorySize(result.get())) > kMostKept;
    RETURN_IF_ERROR(Check(result.get()));
    for (int r = 0; r < PQntuples(result.get()); ++r) {
      Row& row = rows.emplace_back();
      for (int c = 0; c < PQnfields(result.get()); ++c) row.push_back(ReadCell(result.get(), r, c));
    }
    return absl::OkStatus();
  }

  PGconn* connection_;
  bool bloated_ = false;
  std::map<std::string, std::string> names_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Database>> OpenPostgres(const std::string& url) {
  const Settings given = ToSettings(PQconninfoParse(url.c_str(), nullptr));
  if (!IsWellFormed(given)) {
    return absl::FailedPreconditionError(
        "the store's URL is malformed; percent-encode any / or @ in its password");
  }
  const Settings defaults = DefaultsFor(given);
  std::vector<const char*> keys;
  std::vector<const char*> values;
  for (const auto& [key, value] : defaults) {
    keys.push_back(key.c_str());
    values.push_back(value.c_str());
  }
  // The URL comes last, so that it overrides the rest.
  keys.insert(keys.end(), {"dbname", nullptr});
  values.insert(values.end(), {url.c_str(), nullptr});
  auto database = std::make_unique<Postgres>(
      PQconnectdbParams(keys.data(), values.data(), /*expand_dbname=*/1));
  RETURN_IF_ERROR(database->Configure());
  return database;
}

}  // namespace harmonium::store
