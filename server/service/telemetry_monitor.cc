#include "server/service/telemetry_monitor.h"

#include "server/convert/result.h"

namespace harmonium::service {

void TelemetryMonitor::OnSolved(const std::string& caller, const Outcome& outcome, uint64_t seed,
                                Seconds queue_time) {
  const std::string family(outcome.model != nullptr ? outcome.model->family() : "unknown");
  const std::string reason = convert::Label(outcome.stop_reason);
  metrics_.CountJob(family, reason);
  log_.Info("solved", {{"caller", caller},
                       {"family", family},
                       {"stop_reason", reason},
                       {"seed", absl::StrCat(seed)},
                       {"queue_seconds", queue_time.count()},
                       {"solve_seconds", outcome.solve_time.count()},
                       {"work", outcome.work}});
}

void TelemetryMonitor::OnRefused(const std::string& caller, absl::StatusCode code) {
  log_.Info("refused", {{"caller", caller}, {"code", absl::StatusCodeToString(code)}});
}

}  // namespace harmonium::service
