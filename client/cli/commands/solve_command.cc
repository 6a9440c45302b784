#include <filesystem>
#include <iostream>
#include <memory>
#include <string>

#include "client/cli/commands/command.h"
#include "client/cli/interrupt.h"
#include "client/cli/options/connection.h"
#include "client/cli/options/flags.h"
#include "client/cli/options/request_flags.h"
#include "client/cli/output/json_text.h"
#include "client/cli/output/output_file.h"
#include "client/cli/output/progress_view.h"
#include "client/cli/output/report.h"
#include "core/base/status_macros.h"
#include "server/service/files/plot.h"
#include "server/service/files/solution_file.h"

namespace harmonium::cli {
namespace {

struct SolveFlags {
  RequestFlags request;
  ServerFlags server;
  std::string output;
  std::string plot;
  bool json = false;
  bool quiet = false;
};

absl::Status Deliver(const v1::ProblemFile& file, const v1::Result& result,
                     const service::History& history, const SolveFlags& flags) {
  // It would have ignored the warm start, and its result says too little to write a route from.
  if (result.has_solution() && result.family().empty()) {
    return absl::FailedPreconditionError("the server is older than this program; upgrade it first");
  }
  std::cout << (flags.json ? JsonText(result) : ResultText(result));
  absl::Status status;
  if (!flags.output.empty() && result.has_solution()) {
    const absl::StatusOr<std::string> text = service::SolutionFile(file, result, flags.output);
    status = text.ok() ? WriteFile(flags.output, *text) : text.status();
  }
  if (!flags.plot.empty()) {
    const std::string name = std::filesystem::path(flags.request.path()).filename();
    status.Update(WriteFile(flags.plot, service::PlotRun(name, history, result)));
  }
  return status;
}

absl::Status Solve(const SolveFlags& flags) {
  ASSIGN_OR_RETURN(v1::SolveRequest request, flags.request.ToRequest());
  v1::SolveOptions& options = *request.mutable_options();
  options.set_progress_solutions(true);  // So that Ctrl-C has an answer to print.
  if (!flags.plot.empty()) {
    constexpr int kPlottedIntervalNanos = 2'000'000;
    options.mutable_progress_interval()->set_nanos(kPlottedIntervalNanos);
    options.set_with_coordinates(true);
  }

  service::History history;
  ProgressView view(std::cerr, ErrorTerminalColumns());
  CallOptions call;
  call.stop = StopOnInterrupt();
  call.on_progress = [&](const v1::Progress& progress) {
    history.Add(progress);
    if (!flags.quiet) view.Show(progress, history);
  };

  const absl::StatusOr<v1::Result> result = flags.server.Solve(request, call);
  view.Close();
  return result.ok() ? Deliver(request.problem().file(), *result, history, flags)
                     : flags.server.Explained(flags.request.AboutFiles(result.status()));
}

}  // namespace

void AddSolveCommand(flags::Command app, Action& action) {
  const flags::Command command =
      app.AddCommand("solve", "Solve a problem, and show the energy falling");
  const auto flags = std::make_shared<SolveFlags>();
  flags->request.Declare(command);
  command.AddSwitch("--json", flags->json, "Print the whole result as JSON");
  command.AddSwitch("--quiet", flags->quiet, "Show no progress");
  AddOutput(command, "--output", "FILE", flags->output, "Write the solution");
  AddOutput(command, "--plot", "FILE.svg", flags->plot,
            "Draw energy and temperature over time, and a route");
  flags->server.Declare(command, "the service runs in this process");
  command.OnParsed([flags, &action] {
    action = [flags] { return Solve(*flags); };
    RETURN_IF_ERROR(flags->request.Settle());
    return RefuseOverwriting({flags->request.path()}, {flags->output, flags->plot});
  });
}

}  // namespace harmonium::cli
