#pragma once

#include <chrono>
#include <functional>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "client/cli/connection.h"
#include "client/cli/flags.h"
#include "client/cli/json_text.h"
#include "client/cli/report.h"
#include "core/base/status_macros.h"
#include "google/protobuf/util/time_util.h"

namespace harmonium::cli {

// A command's connection, and how it prints.
struct Remote {
  void Print(const google::protobuf::Message& message, const std::string& text) const {
    std::cout << (json ? JsonText(message) : text);
  }

  Client client;
  bool json;
  CallOptions call;
};

// Adds a command that calls a server, with --json and the server's flags.
inline CLI::App& AddRemoteCommand(CLI::App& parent, const char* name, const char* help,
                                  Action& action, std::function<absl::Status(const Remote&)> run,
                                  std::function<void()> settle = nullptr) {
  CLI::App& command = *parent.add_subcommand(name, help);
  struct Flags {
    ServerFlags server;
    bool json = false;
    std::optional<google::protobuf::Duration> retry_for;
  };
  const auto flags = std::make_shared<Flags>();
  flags->server.Declare(command);
  command.add_flag("--json", flags->json, "Print JSON");
  AddDuration(
      command, "--retry-for", [=] { return &flags->retry_for.emplace(); },
      "How long to try again while the server is away (10s)")
      ->group("Server");
  command.callback([flags, &action, run = std::move(run), settle = std::move(settle)] {
    if (settle) settle();
    action = [=] -> absl::Status {
      ASSIGN_OR_RETURN(const Connection connection, flags->server.Remote());
      Remote remote{connection.client, flags->json};
      if (const auto& time = flags->retry_for)
        remote.call.retry_for = std::chrono::milliseconds(
            google::protobuf::util::TimeUtil::DurationToMilliseconds(*time));
      return flags->server.Explained(run(remote));
    };
  });
  return command;
}

}  // namespace harmonium::cli
