#include <chrono>

#include "client/cli/commands/remote_command.h"

namespace harmonium::cli {

void AddHealthCommand(flags::Command app, Action& action) {
  AddRemoteCommand(
      app, "health", "Exit with 0 if the server is serving", action, [](const Remote& remote) {
        absl::Status status = remote.client.CheckHealth({.timeout = std::chrono::seconds(3)});
        if (status.ok()) std::cout << (remote.json ? R"({"status":"SERVING"})" : "SERVING") << "\n";
        return status;
      });
}

}  // namespace harmonium::cli
