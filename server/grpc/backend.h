#pragma once

#include "server/durable/job_store.h"
#include "server/grpc/access.h"
#include "server/grpc/intake.h"
#include "server/jobs/pool.h"
#include "server/telemetry/log.h"
#include "server/telemetry/metrics.h"

namespace harmonium::rpc {

// What the handlers share. It outlives every call.
struct Backend {
  jobs::Pool& pool;
  // Of new durable jobs, which must not wait for a worker. Null with no store.
  jobs::Pool* checkers;
  jobs::MemoryBudget& memory;
  durable::JobStore* job_store;  // Null with no store.
  Access& access;
  Intake& intake;
  telemetry::Metrics& metrics;
  const telemetry::Log& log;
  Seconds max_time;
};

}  // namespace harmonium::rpc
