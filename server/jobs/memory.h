#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "core/base/clock.h"

namespace harmonium::jobs {

class Grant;
using SharedGrant = std::shared_ptr<Grant>;

// Shares out memory by estimates, before it is taken. Thread-safe.
//
// A caller may have all of it while nobody else wants any. When it runs out, those who hold it or
// ask for it each have a right to an equal share, and the newest grants above a share are revoked.
class MemoryBudget {
 public:
  MemoryBudget(size_t total, size_t per_job);

  // An empty grant, which may outlive the budget.
  SharedGrant NewGrant(std::string caller);

  // Refuses what no job could ever be granted.
  absl::Status CheckOneJob(double bytes) const;

  size_t total() const;
  double granted() const;

 private:
  friend class Grant;
  struct Ledger;

  std::shared_ptr<Ledger> ledger_;
};

// One job's or one answer's part of a budget. Thread-safe.
class Grant {
 public:
  Grant(std::shared_ptr<MemoryBudget::Ledger> ledger, std::string caller);
  Grant(const Grant&) = delete;
  ~Grant() { Release(); }

  // RESOURCE_EXHAUSTED leaves it as it was.
  absl::Status GrowTo(double bytes);
  void Release();

  // Releases it but for an answer that has been made, which gets a grant of its own. That one may
  // be revoked only once its reader has had ample time.
  SharedGrant HandOver(double bytes);

  // Lets the budget take back all but `kept` for another caller. That counts as free at once, so
  // its holder must soon let go: by watching revoked(), or in `on_revoked`.
  void AllowRevoking(double kept, std::function<void()> on_revoked = nullptr);
  bool revoked() const { return revoked_; }

  double bytes() const { return bytes_; }

 private:
  friend struct MemoryBudget::Ledger;

  const std::shared_ptr<MemoryBudget::Ledger> ledger_;
  const std::string caller_;
  std::atomic<double> bytes_ = 0;
  std::atomic<bool> revoked_ = false;

  // Under the ledger's lock.
  uint64_t age_rank_ = 0;  // Among the revocable grants, or 0 if it is none.
  double kept_ = 0;
  Instant safe_until_;
  std::vector<std::function<void()>> on_revoked_;
};

// Bytes on their way to a reader, with the grant that covers them if they are many.
struct Parcel {
  std::string bytes;
  SharedGrant grant;
};
using SharedParcel = std::shared_ptr<const Parcel>;

// Wraps the bytes, and hands the grant over to them if there is one.
SharedParcel Wrap(std::string bytes, Grant* made_under = nullptr);

// RESOURCE_EXHAUSTED, for something that other work's end will cure.
absl::Status Busy(const std::string& what);
bool IsBusy(const absl::Status& status);

// For work that had nothing to show when its grant was revoked.
absl::Status Preempted();

}  // namespace harmonium::jobs
