#include "server/convert/options.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "core/base/status_macros.h"

namespace harmonium::convert {
namespace {

constexpr uint32_t kMostThreads = 64;
constexpr uint32_t kMostSolutions = 1000;
constexpr uint32_t kMostSamples = 1'000'000;

absl::StatusOr<std::optional<Seconds>> ToSeconds(const char* field, bool given,
                                                 const google::protobuf::Duration& duration) {
  if (!given) return std::nullopt;
  const Seconds seconds(static_cast<double>(duration.seconds()) + duration.nanos() / 1e9);
  if (seconds <= Seconds(0)) return Invalid(field, ": must be above zero");
  return seconds;
}

absl::StatusOr<uint32_t> ToCount(const char* field, uint32_t given, uint32_t usual, uint32_t most) {
  if (given > most) return Invalid(field, ": ", given, " passes the limit of ", most);
  return given == 0 ? usual : given;
}

absl::StatusOr<Limits> ToLimits(const v1::SolveOptions& proto) {
  Limits limits;
  ASSIGN_OR_RETURN(limits.time,
                   ToSeconds("time_limit", proto.has_time_limit(), proto.time_limit()));
  ASSIGN_OR_RETURN(limits.stall,
                   ToSeconds("stall_limit", proto.has_stall_limit(), proto.stall_limit()));
  if (proto.has_work_limit()) {
    if (proto.work_limit() == 0) return Invalid("work_limit: must be above zero");
    limits.work = proto.work_limit();
  }
  if (proto.has_target()) {
    if (!std::isfinite(proto.target())) return Invalid("target: is not a finite number");
    limits.target = proto.target();
  }
  if (proto.has_gap_limit()) {
    if (std::isnan(proto.gap_limit()) || proto.gap_limit() < 0 || proto.gap_limit() >= 1)
      return Invalid("gap_limit: must be a share from 0 to below 1, such as 0.01 for 1%");
    limits.gap = proto.gap_limit();
  }
  return limits;
}

absl::StatusOr<Method> ToMethod(v1::Method method) {
  switch (method) {
    case v1::METHOD_UNSPECIFIED:
      return Method::kAutomatic;
    case v1::METHOD_DESCENT:
      return Method::kDescent;
    case v1::METHOD_SYNCHRONOUS:
      return Method::kSynchronous;
    case v1::METHOD_BOLTZMANN:
      return Method::kBoltzmann;
    case v1::METHOD_SAMPLING:
      return Method::kSampling;
    case v1::METHOD_EDGE_NEURONS:
      return Method::kEdgeNeurons;
    case v1::METHOD_TWO_LAYER:
      return Method::kTwoLayer;
    default:
      return Invalid("method: ", method, " is unknown");
  }
}

absl::StatusOr<ScheduleShape> ToShape(v1::Dynamics::Schedule schedule) {
  switch (schedule) {
    case v1::Dynamics::SCHEDULE_UNSPECIFIED:
    case v1::Dynamics::SCHEDULE_GEOMETRIC:
      return ScheduleShape::kGeometric;
    case v1::Dynamics::SCHEDULE_LINEAR:
      return ScheduleShape::kLinear;
    case v1::Dynamics::SCHEDULE_LOGARITHMIC:
      return ScheduleShape::kLogarithmic;
    case v1::Dynamics::SCHEDULE_PIECEWISE:
      return ScheduleShape::kPiecewise;
    default:
      return Invalid("schedule: ", schedule, " is unknown");
  }
}

absl::Status CheckTemperatures(const Dynamics& dynamics, Method method) {
  const size_t count = dynamics.temperatures.size();
  const bool piecewise = dynamics.schedule == ScheduleShape::kPiecewise;
  if (method == Method::kSampling) {
    if (count != 1) return Invalid("temperatures: sampling needs exactly one");
  } else if (piecewise ? count < 2 : count != 0 && count != 2) {
    return Invalid(piecewise ? "temperatures: a piecewise schedule needs two or more"
                             : "temperatures: give the first and the last, or none");
  }
  const bool may_be_zero =
      method == Method::kBoltzmann && (piecewise || dynamics.schedule == ScheduleShape::kLinear);
  for (size_t k = 0; k < count; ++k) {
    const double temperature = dynamics.temperatures[k];
    if (!std::isfinite(temperature) || temperature < 0 || (temperature == 0 && !may_be_zero)) {
      return Invalid("temperatures[", k, "]: must be a finite number above zero");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Dynamics> ToDynamics(const v1::Dynamics& proto, Method method) {
  Dynamics dynamics;
  if (!v1::Dynamics::Rule_IsValid(proto.rule()))
    return Invalid("rule: ", proto.rule(), " is unknown");
  if (proto.rule() == v1::Dynamics::RULE_METROPOLIS) dynamics.rule = AcceptanceRule::kMetropolis;
  ASSIGN_OR_RETURN(dynamics.schedule, ToShape(proto.schedule()));
  dynamics.temperatures.assign(proto.temperatures().begin(), proto.temperatures().end());
  RETURN_IF_ERROR(CheckTemperatures(dynamics, method));
  if (proto.has_sweeps()) {
    if (proto.sweeps() == 0) return Invalid("sweeps: must be above zero");
    dynamics.sweeps = proto.sweeps();
  }
  ASSIGN_OR_RETURN(dynamics.sample_count, ToCount("sample_count", proto.sample_count(),
                                                  dynamics.sample_count, kMostSamples));
  return dynamics;
}

}  // namespace

absl::StatusOr<CompleteOptions> ToOptions(const v1::CompleteOptions& proto) {
  CompleteOptions options{.seed = proto.seed()};
  ASSIGN_OR_RETURN(options.time_limit,
                   ToSeconds("time_limit", proto.has_time_limit(), proto.time_limit()));
  completion::QueryOptions& query_options = options.query_options;
  ASSIGN_OR_RETURN(query_options.completion_count,
                   ToCount("completion_count", proto.completion_count(), 1, kMostSolutions));
  ASSIGN_OR_RETURN(
      query_options.support_count,
      ToCount("support_count", proto.support_count(),
              proto.has_support_count() ? 0 : query_options.support_count, kMostSolutions));
  return options;
}

absl::StatusOr<Options> ToOptions(const v1::SolveOptions& proto) {
  Options options;
  RunOptions& run = options.run;
  ASSIGN_OR_RETURN(run.limits, ToLimits(proto));
  // 32 bits are short to type, and survive any JSON reader.
  run.seed = proto.has_seed() ? proto.seed() : std::random_device()();
  ASSIGN_OR_RETURN(run.threads, ToCount("threads", proto.threads(), 1, kMostThreads));
  ASSIGN_OR_RETURN(run.solution_count,
                   ToCount("solution_count", proto.solution_count(), 1, kMostSolutions));
  ASSIGN_OR_RETURN(run.method, ToMethod(proto.method()));
  if (run.method == Method::kBoltzmann || run.method == Method::kSampling ||
      run.method == Method::kTwoLayer) {
    ASSIGN_OR_RETURN(run.dynamics, Prefixed("dynamics.", ToDynamics(proto.dynamics(), run.method)));
  } else if (proto.dynamics().ByteSizeLong() > 0) {
    return Invalid("dynamics: applies only to the methods boltzmann, sampling and two-layer");
  }
  ASSIGN_OR_RETURN(
      const std::optional<Seconds> interval,
      ToSeconds("progress_interval", proto.has_progress_interval(), proto.progress_interval()));
  options.progress_interval = std::max(Seconds(0.001), interval.value_or(Seconds(0.05)));
  options.progress_solutions = proto.progress_solutions();
  options.with_coordinates = proto.with_coordinates();
  return options;
}

}  // namespace harmonium::convert
