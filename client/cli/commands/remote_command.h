#pragma once

#include <chrono>
#include <functional>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "client/cli/options/connection.h"
#include "client/cli/options/flags.h"
#include "client/cli/output/json_text.h"
#include "client/cli/output/report.h"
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
inline flags::Command AddRemoteCommand(flags::Command parent, const char* name, const char* help,
                                       Action& action,
                                       std::function<absl::Status(const Remote&)> run,
                                       std::function<absl::Status()> settle = nullptr) {
  const flags::Command command = parent.AddCommand(name, help);
  struct Flags {
    ServerFlags server;
    bool json = false;
    std::optional<google::protobuf::Duration> retry_for;
  };
  const auto flags = std::make_shared<Flags>();
  command.AddSwitch("--json", flags->json, "Print JSON");
  flags->server.Declare(command);
  AddDuration(
      command, "--retry-for", [=] { return &flags->retry_for.emplace(); },
      "How long to try again while the server is away (10s)");
  command.StartGroup("Options");
  command.OnParsed([flags, &action, run = std::move(run), settle = std::move(settle)] {
    action = [=] -> absl::Status {
      ASSIGN_OR_RETURN(const Client client, flags->server.Remote());
      Remote remote{client, flags->json};
      if (const auto& time = flags->retry_for)
        remote.call.retry_for = std::chrono::milliseconds(
            google::protobuf::util::TimeUtil::DurationToMilliseconds(*time));
      return flags->server.Explained(run(remote));
    };
    return settle ? settle() : absl::OkStatus();
  });
  return command;
}

}  // namespace harmonium::cli
