#pragma once

#include <string>

#include "core/anneal/outcome.h"
#include "server/durable/job_store.h"
#include "server/jobs/pool.h"

namespace harmonium::service {

// Hears what the calls do, for metrics and logs. This one itself records nothing. Thread-safe.
class Monitor {
 public:
  virtual ~Monitor() = default;
  virtual void OnWaited(Seconds /*queue_time*/) {}
  virtual void OnSolved(const std::string& /*caller*/, const Outcome& /*outcome*/,
                        uint64_t /*seed*/, Seconds /*queue_time*/) {}
  virtual void OnRows(size_t /*exact*/, size_t /*sampled*/) {}
  virtual void OnRefused(const std::string& /*caller*/, absl::StatusCode /*code*/) {}
};

// What the calls share. It outlives every one of them.
struct Backend {
  jobs::Pool& pool;
  jobs::MemoryBudget& memory;
  Monitor& monitor;
  Seconds max_time{kInfinity};

  // Both are null with no store. New durable jobs are checked in a pool of their own, since they
  // must not wait for a worker.
  durable::JobStore* job_store = nullptr;
  jobs::Pool* checkers = nullptr;
};

}  // namespace harmonium::service
