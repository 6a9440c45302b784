#include "client/cli/options/request_flags.h"

#include <utility>
#include <vector>

#include "client/cli/commands/command.h"
#include "client/cli/options/flags.h"
#include "core/base/status_macros.h"
#include "harmonium/problem_file.h"
#include "server/service/files/file_names.h"

namespace harmonium::cli {

void RequestFlags::Declare(flags::Command command) {
  AddText(command, "FILE", "", path_,
          "The problem; may be .gz, .xz or .bz2, or - for standard input")
      .Required();
  command.AddChoice(
      "--format", service::FormatNames(), [this](size_t k) { format_ = service::FormatNames()[k]; },
      "Needed where the extension doesn't tell it");
  DeclareLimits(command);
  AddCount(
      command, "--seed", 0, UINT64_MAX, [this](uint64_t n) { options_.set_seed(n); },
      "Picked at random if left out");
  AddCount(
      command, "--threads", 1, 64, [this](uint64_t n) { options_.set_threads(n); },
      "Workers that search together (1)");
  AddCount(
      command, "--solutions", 1, 1000, [this](uint64_t n) { options_.set_solution_count(n); },
      "Distinct best solutions to return (1)");
  AddText(command, "--warm-start", "FILE", warm_start_path_, "A solution from --json or --output");
  command.StartGroup("Tours");
  command.AddSwitch("--open", open_, "A path that doesn't return to its start");
  AddText(command, "--start", "STOP", start_,
          "The first stop: its name, or if there are none its number from 1");
  AddText(command, "--end", "STOP", end_, "The last stop; unless it is the start, implies --open");
  command.StartGroup("Classical methods");
  DeclareMethod(command);
  command.StartGroup("Options");
}

void RequestFlags::DeclareLimits(flags::Command command) {
  AddDuration(
      command, "--time-limit", [this] { return options_.mutable_time_limit(); },
      "Such as 500ms or 10s; without limits, it stops on a stall, within 10s");
  AddCount(
      command, "--work-limit", 1, UINT64_MAX, [this](uint64_t n) { options_.set_work_limit(n); },
      "Units of about 1 ms; with --seed, repeats a run exactly");
  command.Add("--target", "VALUE",
              flags::Number([this](double value) { options_.set_target(value); }),
              "Stop at an objective this good");
  command.Add("--gap-limit", "SHARE",
              flags::Number([this](double value) { options_.set_gap_limit(value); }),
              "Stop once the answer is proved this near the best, such as 0.01");
  AddDuration(
      command, "--stall-limit", [this] { return options_.mutable_stall_limit(); },
      "Stop after this long without a better solution");
}

void RequestFlags::DeclareMethod(flags::Command command) {
  const auto dynamics = [this] { return options_.mutable_dynamics(); };
  AddChoice<v1::Method>(
      command, "--method", [this](v1::Method m) { options_.set_method(m); },
      "Instead of the default, which gives the best answers");
  AddChoice<v1::Dynamics::Rule>(
      command, "--rule", [=](auto rule) { dynamics()->set_rule(rule); },
      "The acceptance rule (logistic)");
  AddChoice<v1::Dynamics::Schedule>(
      command, "--schedule", [=](auto shape) { dynamics()->set_schedule(shape); },
      "How the temperature falls (geometric)");
  command
      .Add("--temperature", "T",
           flags::Number([=](double value) { dynamics()->add_temperatures(value); }),
           "One for sampling; HOT,COLD for annealing")
      .CommaSeparated();
  AddCount(
      command, "--sweeps", 1, UINT64_MAX, [=](uint64_t n) { dynamics()->set_sweeps(n); },
      "Of a single anneal, or between samples (10)");
  AddCount(
      command, "--samples", 1, 1'000'000, [=](uint64_t n) { dynamics()->set_sample_count(n); },
      "Samples to draw (100)");
}

absl::Status RequestFlags::Settle() {
  if (!format_.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(format_, Prefixed("--format: ", service::FormatOfName(path_)));
  return absl::OkStatus();
}

absl::Status RequestFlags::AboutFiles(const absl::Status& status) const {
  return AboutFile(AboutFile(status, "problem.file", path_), "warm_start_file", warm_start_path_);
}

absl::StatusOr<v1::SolveRequest> RequestFlags::ToRequest() const {
  v1::SolveRequest request;
  *request.mutable_options() = options_;
  absl::StatusOr<v1::Problem> problem = ReadProblemFile(path_, format_);
  if (!problem.ok()) return problem.status();
  *request.mutable_problem() = *std::move(problem);
  v1::ProblemFile& file = *request.mutable_problem()->mutable_file();
  file.set_open(open_);
  file.set_start(start_);
  file.set_end(end_);
  if (!warm_start_path_.empty()) {
    ASSIGN_OR_RETURN(*request.mutable_warm_start_file(), ReadFile(warm_start_path_));
    if (request.warm_start_file().empty()) return Invalid(warm_start_path_, ": holds no solution");
  }
  return request;
}

}  // namespace harmonium::cli
