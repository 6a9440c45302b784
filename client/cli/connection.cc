#include "client/cli/connection.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "CLI/CLI.hpp"
#include "absl/strings/ascii.h"
#include "harmonium/problem_file.h"
#include "server/grpc/server.h"

namespace harmonium::cli {

void ServerFlags::Declare(CLI::App& command, const std::string& without_it) {
  for (CLI::Option* option : {
           command.add_option("--server", address_, "Without it, " + without_it)
               ->type_name("HOST:PORT"),
           command.add_flag("--tls", paths_.tls, "Use TLS, trusting the system's authorities"),
           command.add_option("--tls-ca", paths_.authority, "Use TLS, trusting this authority")
               ->type_name("FILE"),
           command.add_option("--tls-cert", paths_.certificate, "A client certificate")
               ->type_name("FILE"),
           command.add_option("--tls-key", paths_.key, "Its key")->type_name("FILE"),
           command
               .add_option("--token-file", paths_.token,
                           "Holds a bearer token; or set HARMONIUM_TOKEN")
               ->type_name("FILE"),
           command.add_flag("--allow-plain-token", paths_.allow_plain_token,
                            "Send the token beyond loopback without TLS"),
       }) {
    option->group("Server");
  }
}

absl::StatusOr<Connection> ServerFlags::Remote() const {
  Credentials credentials = paths_;
  for (std::string* part :
       {&credentials.authority, &credentials.certificate, &credentials.key, &credentials.token}) {
    if (part->empty()) continue;
    ASSIGN_OR_RETURN(*part, ReadFile(*part));
  }
  if (const char* token = std::getenv("HARMONIUM_TOKEN"); token != nullptr && paths_.token.empty())
    credentials.token = token;
  absl::StripAsciiWhitespace(&credentials.token);
  return Connection{nullptr, Client(address(), credentials)};
}

absl::StatusOr<Connection> ServerFlags::RemoteOrLocal(uint32_t threads) const {
  if (!address_.empty()) return Remote();
  static const telemetry::Log kSilence(telemetry::LogLevel::kOff);
  rpc::Server::Options options;
  options.pool.workers = std::clamp(threads, 1U, rpc::AvailableResources().cores);
  options.max_message_bytes *= 2;  // A query, and a model.
  ASSIGN_OR_RETURN(std::shared_ptr<rpc::Server> server, rpc::Server::Start(options, kSilence));
  Client client(server->InProcessChannel());
  return Connection{std::move(server), std::move(client)};
}

absl::Status ServerFlags::Explained(const absl::Status& status) const {
  if (!absl::IsUnavailable(status)) return status;
  return {status.code(),
          absl::StrCat("the server at ", address(), " is unavailable: ", status.message())};
}

}  // namespace harmonium::cli
