#include "server/store/store.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "core/base/status_macros.h"
#include "server/store/leases.h"
#include "server/store/schema.h"

namespace harmonium::store {
namespace {

// A full disk still serves reads, so one success doesn't show that the trouble is over.
constexpr Seconds kCalm{3};

absl::Status ForCallers(const absl::Status& status, bool connected) {
  if (status.ok()) return status;
  if (connected && absl::IsFailedPrecondition(status)) {
    return absl::FailedPreconditionError(absl::StrCat("the store refuses it: ", status.message()));
  }
  // The reason for a failed connection names hosts and users, and is for the log alone.
  return absl::UnavailableError(absl::StrCat(
      "the store is unavailable (", connected ? status.message() : "it can't be reached or opened",
      "); try again later"));
}

}  // namespace

Store::Store(std::string location, Opener open)
    : location_(std::move(location)), open_(open), wake_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {}

Store::~Store() {
  Stop();
  close(wake_);
}

absl::Status Store::Connect() {
  database_ = nullptr;
  ASSIGN_OR_RETURN(std::unique_ptr<Database> database, open_(location_));
  RETURN_IF_ERROR(Migrate(*database));
  if (database->Settle()) {
    database->Begin();
    Reap(*database, /*all=*/true);
    // If this fails, the leases run out in their own time.
    database->Commit().IgnoreError();
  }
  database_ = std::move(database);
  return absl::OkStatus();
}

void Store::Start(Events events) {
  events_ = std::move(events);
  thread_ = std::thread([this] { Loop(); });
}

void Store::Stop() {
  if (!thread_.joinable()) return;
  Post([this] { stopping_ = true; });
  thread_.join();
  database_ = nullptr;
}

void Store::Add(Operation operation) {
  ++backlog_;
  const std::lock_guard lock(mutex_);
  waiting_.push_back(std::move(operation));
  if (waiting_.size() == 1) eventfd_write(wake_, 1);
}

void Store::Loop() {
  for (Instant next_tick; !stopping_ || backlog_ > 0;) {
    std::array<pollfd, 2> sources = {
        {{wake_, POLLIN}, {database_ != nullptr ? database_->notice_descriptor() : -1, POLLIN}}};
    poll(sources.data(), sources.size(),
         static_cast<int>(std::max(0.0, 1 + 1e3 * (next_tick - Clock::Real().Now()).count())));
    if (Clock::Real().Now() >= next_tick && !stopping_) {
      next_tick = Clock::Real().Now() + kTick;
      events_.on_tick();
    }
    std::vector<Operation> batch;
    {
      const std::lock_guard lock(mutex_);
      eventfd_t ignored = 0;
      eventfd_read(wake_, &ignored);
      batch.swap(waiting_);
    }
    Serve(batch);
    if (database_ == nullptr) continue;
    for (const std::string& notice : database_->TakeNotices()) events_.on_notice(notice);
    if (!database_->connected() || database_->bloated()) database_ = nullptr;
  }
}

void Store::Serve(std::span<Operation> waiting) {
  while (!waiting.empty()) {
    std::span<Operation> batch = waiting;
    const bool any_work = std::ranges::any_of(
        batch, [](const Operation& operation) { return operation.work != nullptr; });
    const absl::Status together = any_work ? Transact(batch) : absl::OkStatus();
    // One operation that can't be done, such as a large write to a full disk, fails no others.
    const bool retry = !together.ok() && batch.size() > 1;
    for (Operation& operation : batch) {
      std::span<Operation> alone(&operation, 1);
      const absl::Status status =
          retry && began_ && operation.work != nullptr ? Transact(alone) : together;
      operation.done(ForCallers(status, database_ != nullptr));
      operation = {};
      --backlog_;
    }
    waiting = waiting.subspan(batch.size());
  }
}

// Shortens the batch once it has read much, so that those results are passed on before more come.
absl::Status Store::Transact(std::span<Operation>& batch) {
  constexpr size_t kMuch = size_t{16} << 20;
  const Instant start = Clock::Real().Now();
  began_ = false;
  if (database_ == nullptr) {
    // While the database is away, callers get their refusals at once.
    if (start < failed_at_ + kTick) return last_failure_;
    if (const absl::Status status = Connect(); !status.ok()) {
      Note(status);
      return status;
    }
  }
  database_->Begin();
  began_ = !database_->failed();
  const size_t read_before = database_->bytes_read();
  for (size_t k = 0; k < batch.size(); ++k) {
    if (batch[k].work != nullptr) batch[k].work(*database_);
    if (database_->bytes_read() - read_before > kMuch) batch = batch.first(k + 1);
  }
  absl::Status status = database_->Commit();
  if (!database_->connected()) database_ = nullptr;
  ++commits_;
  busy_seconds_ += (Clock::Real().Now() - start).count();
  Note(status);
  return status;
}

void Store::Note(const absl::Status& status) {
  const Instant now = Clock::Real().Now();
  if (!status.ok()) {
    last_failure_ = status;
    failed_at_ = now;
  }
  const bool healthy = now > failed_at_ + kCalm || last_failure_.ok();
  if (healthy_.exchange(healthy) != healthy) events_.on_health(status);
}

}  // namespace harmonium::store
