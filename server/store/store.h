#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "core/base/clock.h"
#include "server/store/database.h"

namespace harmonium::store {

// The one thread that talks to the database. It commits all the work that is waiting in one
// transaction, and reconnects when it must. Every callback runs on it, so whatever only they touch
// needs no lock. Thread-safe.
class Store {
 public:
  static constexpr Seconds kTick{0.25};

  struct Events {
    std::function<void()> on_tick;
    std::function<void(const std::string&)> on_notice;
    std::function<void(const absl::Status&)> on_health;  // When it changes.
  };

  // The opener is an argument, so that a program which makes no store links no database's library.
  using Opener = absl::StatusOr<std::unique_ptr<Database>> (*)(const std::string& location);
  explicit Store(std::string location, Opener open = Database::Open);
  ~Store();

  // Connects and migrates. After a failure it keeps trying once started.
  absl::Status Connect();
  void Start(Events events);

  // Finishes what is waiting. Nothing may be added after it.
  void Stop();

  // `work` may run more than once, and counts only if `done` gets its result. If the database
  // fails, `done` gets UNAVAILABLE, and the work may or may not have been committed. If it
  // will never take the work, `done` gets FAILED_PRECONDITION.
  template <typename T>
  void Run(std::function<absl::StatusOr<T>(Database&)> work,
           std::function<void(absl::StatusOr<T>)> done) {
    const auto result = std::make_shared<absl::StatusOr<T>>();
    Add({[result, work = std::move(work)](Database& database) { *result = work(database); },
         [result, done = std::move(done)](const absl::Status& status) {
           done(status.ok() ? std::move(*result) : absl::StatusOr<T>(status));
         }});
  }

  void Post(std::function<void()> call) {
    Add({nullptr, [call = std::move(call)](const absl::Status&) { call(); }});
  }

  size_t backlog() const { return backlog_; }
  bool healthy() const { return healthy_; }
  uint64_t commits() const { return commits_; }
  double busy_seconds() const { return busy_seconds_; }

 private:
  struct Operation {
    std::function<void(Database&)> work;
    std::function<void(const absl::Status&)> done;
  };

  void Add(Operation operation);
  void Loop();
  void Serve(std::span<Operation> waiting);
  absl::Status Transact(std::span<Operation>& batch);
  void Note(const absl::Status& status);

  const std::string location_;
  const Opener open_;
  const int wake_;
  Events events_;
  std::unique_ptr<Database> database_;
  absl::Status last_failure_;
  Instant failed_at_;
  std::atomic<bool> healthy_ = true;
  std::atomic<size_t> backlog_ = 0;
  std::atomic<uint64_t> commits_ = 0;
  std::atomic<double> busy_seconds_ = 0;
  bool began_ = false;  // The last transaction.
  bool stopping_ = false;
  std::thread thread_;

  std::mutex mutex_;
  std::vector<Operation> waiting_;
};

}  // namespace harmonium::store
