#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "client/cli/commands/command.h"
#include "flags/flags.h"
#include "harmonium/client.h"

namespace harmonium::cli {

// The flags that say which server to call, and as whom.
class ServerFlags {
 public:
  // This object must stay in place until the flags are parsed. It starts their group in the help.
  void Declare(flags::Command command, const std::string& without_it = "127.0.0.1:50051");

  absl::StatusOr<Client> Remote() const;

  // With no --server, these run the service in this process, unless they need a stored model.
  absl::StatusOr<v1::Result> Solve(const v1::SolveRequest& request,
                                   const CallOptions& options) const;
  absl::StatusOr<v1::CompleteResponse> Complete(const v1::CompleteRequest& request) const;

  // Names the server in an error that is about it.
  absl::Status Explained(const absl::Status& status) const;

 private:
  std::string address() const { return address_.empty() ? "127.0.0.1:50051" : address_; }

  std::string address_;
  Credentials paths_;  // Of the files that hold each.
};

}  // namespace harmonium::cli
