#pragma once

#include "server/service/backend.h"
#include "server/telemetry/log.h"
#include "server/telemetry/metrics.h"

namespace harmonium::service {

// Puts what the calls do into the metrics and the log, both of which must outlive it.
class TelemetryMonitor final : public Monitor {
 public:
  TelemetryMonitor(telemetry::Metrics& metrics, const telemetry::Log& log)
      : metrics_(metrics), log_(log) {}

  void OnWaited(Seconds queue_time) override { metrics_.CountQueueWait(queue_time.count()); }
  void OnSolved(const std::string& caller, const Outcome& outcome, uint64_t seed,
                Seconds queue_time) override;
  void OnRows(size_t exact, size_t sampled) override { metrics_.CountRows(exact, sampled); }
  void OnRefused(const std::string& caller, absl::StatusCode code) override;

 private:
  telemetry::Metrics& metrics_;
  const telemetry::Log& log_;
};

}  // namespace harmonium::service
