#include "server/jobs/memory.h"

#include <cassert>
#include <cmath>
#include <map>
#include <mutex>
#include <ranges>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"

namespace harmonium::jobs {
namespace {

constexpr const char* kTryLater = "; try again later";

// A reader that takes longer than this, at 20 MB/s, is not reading.
constexpr Seconds kReadersPatience{2};
constexpr Seconds kPatiencePerByte{5e-8};

std::string Megabytes(double bytes) {
  return absl::StrCat(std::llround(std::ceil(bytes / 1e6)), " MB");
}

}  // namespace

absl::Status Busy(const std::string& what) {
  return absl::ResourceExhaustedError(what + kTryLater);
}

bool IsBusy(const absl::Status& status) {
  return absl::IsResourceExhausted(status) && absl::EndsWith(status.message(), kTryLater);
}

absl::Status Preempted() {
  return Busy("this caller holds more than its share of --max-memory, and another needs some");
}

struct MemoryBudget::Ledger {
  using Callbacks = std::vector<std::function<void()>>;

  absl::Status CheckOneJob(double bytes) const {
    if (bytes <= per_job) return absl::OkStatus();
    return absl::ResourceExhaustedError(absl::StrCat(
        "the problem and its answer need ", Megabytes(bytes), " or more, past the limit of ",
        Megabytes(per_job), " for one job (--max-job-memory)"));
  }

  // Sizes are whole numbers, so the sums are exact.
  void Resize(Grant& grant, double bytes) {
    const double change = bytes - grant.bytes_.exchange(bytes);
    if (change == 0) return;
    granted += change;
    const double of_caller = held[grant.caller_] += change;
    assert(of_caller >= 0 && granted >= of_caller);
    if (of_caller == 0) held.erase(grant.caller_);
  }

  // Frees enough for `more` bytes, or nothing at all.
  bool MakeRoom(const std::string& caller, double more, Callbacks& to_call) {
    double lacking = granted + more - total;
    if (lacking <= 0) return true;
    absl::flat_hash_map<std::string, double> after = held;
    const double wanted = after[caller] += more;
    const double share = total / static_cast<double>(after.size());
    if (wanted > share) return false;
    const Instant now = Clock::Real().Now();
    std::vector<Grant*> chosen;
    for (Grant* grant : revocable | std::views::values | std::views::reverse) {
      const double freed = grant->bytes_ - grant->kept_;
      if (lacking <= 0) break;
      if (after[grant->caller_] <= share || freed <= 0 || now < grant->safe_until_) continue;
      chosen.push_back(grant);
      after[grant->caller_] -= freed;
      lacking -= freed;
    }
    if (lacking > 0) return false;
    for (Grant* grant : chosen) {
      grant->revoked_ = true;
      Resize(*grant, grant->kept_);
      to_call.append_range(std::exchange(grant->on_revoked_, {}));
    }
    return true;
  }

  const double total;
  const double per_job;
  std::mutex mutex;
  std::atomic<double> granted = 0;
  absl::flat_hash_map<std::string, double> held;  // By caller.
  std::map<uint64_t, Grant*> revocable;           // Oldest first.
  uint64_t last_rank = 0;
};

MemoryBudget::MemoryBudget(size_t total, size_t per_job)
    : ledger_(new Ledger{static_cast<double>(total), static_cast<double>(per_job)}) {}

SharedGrant MemoryBudget::NewGrant(std::string caller) {
  return std::make_shared<Grant>(ledger_, std::move(caller));
}

absl::Status MemoryBudget::CheckOneJob(double bytes) const { return ledger_->CheckOneJob(bytes); }
size_t MemoryBudget::total() const { return static_cast<size_t>(ledger_->total); }
double MemoryBudget::granted() const { return ledger_->granted; }

Grant::Grant(std::shared_ptr<MemoryBudget::Ledger> ledger, std::string caller)
    : ledger_(std::move(ledger)), caller_(std::move(caller)) {}

absl::Status Grant::GrowTo(double bytes) {
  if (bytes <= bytes_) return absl::OkStatus();
  bytes = std::ceil(bytes);
  RETURN_IF_ERROR(ledger_->CheckOneJob(bytes));
  MemoryBudget::Ledger::Callbacks to_call;
  {
    const std::lock_guard lock(ledger_->mutex);
    if (revoked_) return Preempted();
    if (bytes <= bytes_) return absl::OkStatus();
    if (!ledger_->MakeRoom(caller_, bytes - bytes_, to_call)) {
      return Busy(absl::StrCat("the jobs and their answers would need more than ",
                               Megabytes(ledger_->total), " together (--max-memory)"));
    }
    ledger_->Resize(*this, bytes);
  }
  for (const auto& call : to_call) call();
  return absl::OkStatus();
}

void Grant::Release() {
  const std::lock_guard lock(ledger_->mutex);
  ledger_->Resize(*this, 0);
  ledger_->revocable.erase(std::exchange(age_rank_, 0));
}

SharedGrant Grant::HandOver(double bytes) {
  auto heir = std::make_shared<Grant>(ledger_, caller_);
  const std::lock_guard lock(ledger_->mutex);
  ledger_->Resize(*this, 0);
  ledger_->Resize(*heir, std::ceil(bytes));
  heir->safe_until_ = Clock::Real().Now() + kReadersPatience + bytes * kPatiencePerByte;
  return heir;
}

void Grant::AllowRevoking(double kept, std::function<void()> on_revoked) {
  const std::lock_guard lock(ledger_->mutex);
  kept_ = std::ceil(kept);
  if (on_revoked) on_revoked_.push_back(std::move(on_revoked));
  if (age_rank_ == 0) ledger_->revocable.emplace(age_rank_ = ++ledger_->last_rank, this);
}

SharedParcel Wrap(std::string bytes, Grant* made_under) {
  SharedGrant grant =
      made_under != nullptr ? made_under->HandOver(static_cast<double>(bytes.size())) : nullptr;
  return std::make_shared<Parcel>(std::move(bytes), std::move(grant));
}

}  // namespace harmonium::jobs
