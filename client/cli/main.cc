#include <iostream>

#include "client/cli/commands/command.h"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only a bug throws here.
  harmonium::flags::Program program(
      "harmonium", "Solves optimisation problems by annealing, and fills in gaps.");
  harmonium::cli::Action action;
  for (const auto add : {harmonium::cli::AddSolveCommand, harmonium::cli::AddCompleteCommand,
                         harmonium::cli::AddJobCommands, harmonium::cli::AddModelCommands,
                         harmonium::cli::AddHealthCommand})
    add(program.root(), action);
  if (const std::optional<int> status = program.Parse(argc, argv)) return *status;
  absl::Status status = action();
  if (status.ok() && !std::cout.flush()) status = absl::UnknownError("can't write the output");
  if (status.ok()) return 0;
  std::cerr << "harmonium: " << status.message() << "\n";
  return 1;
}
