#pragma once

#include <functional>
#include <string>

#include "absl/status/status.h"
#include "flags/flags.h"

namespace harmonium::cli {

// What the chosen command does. Parsing the flags sets it, and reports wrong usage.
using Action = std::function<absl::Status()>;

void AddSolveCommand(flags::Command app, Action& action);
void AddCompleteCommand(flags::Command app, Action& action);
void AddJobCommands(flags::Command app, Action& action);
void AddModelCommands(flags::Command app, Action& action);
void AddHealthCommand(flags::Command app, Action& action);

// Puts a file, which the user knows, in place of the request's field that held it.
inline absl::Status AboutFile(const absl::Status& status, const std::string& field,
                              const std::string& path) {
  const std::string message(status.message());
  if (!message.starts_with(field + ": ")) return status;
  return {status.code(), path + message.substr(field.size())};
}

}  // namespace harmonium::cli
