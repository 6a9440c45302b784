#include "client/cli/options/connection.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "absl/strings/ascii.h"
#include "client/cli/options/flags.h"
#include "core/base/status_macros.h"
#include "core/base/tuning.h"
#include "harmonium/problem_file.h"
#include "harmonium/solve_reader.h"
#include "server/service/embedded.h"

namespace harmonium::cli {

void ServerFlags::Declare(flags::Command command, const std::string& without_it) {
  command.StartGroup("Server");
  AddText(command, "--server", "HOST:PORT", address_, "Without it, " + without_it);
  command.AddSwitch("--tls", paths_.tls, "Use TLS, trusting the system's authorities");
  AddText(command, "--tls-ca", "FILE", paths_.authority, "Use TLS, trusting this authority");
  AddText(command, "--tls-cert", "FILE", paths_.certificate, "A client certificate");
  AddText(command, "--tls-key", "FILE", paths_.key, "Its key");
  AddText(command, "--token-file", "FILE", paths_.token,
          "Holds a bearer token; or set HARMONIUM_TOKEN");
  command.AddSwitch("--allow-plain-token", paths_.allow_plain_token,
                    "Send the token beyond loopback without TLS");
}

absl::StatusOr<Client> ServerFlags::Remote() const {
  Credentials credentials = paths_;
  for (std::string* part :
       {&credentials.authority, &credentials.certificate, &credentials.key, &credentials.token}) {
    if (part->empty()) continue;
    ASSIGN_OR_RETURN(*part, ReadFile(*part));
  }
  if (const char* token = std::getenv("HARMONIUM_TOKEN"); token != nullptr && paths_.token.empty())
    credentials.token = token;
  absl::StripAsciiWhitespace(&credentials.token);
  return Client(address(), credentials);
}

absl::StatusOr<v1::Result> ServerFlags::Solve(const v1::SolveRequest& request,
                                              const CallOptions& options) const {
  if (!address_.empty()) {
    ASSIGN_OR_RETURN(const Client client, Remote());
    return client.Solve(request, options);
  }
  RETURN_IF_ERROR(CheckTuning());
  SolveReader reader(options);
  const auto take = [&](v1::SolveResponse& response) { reader.Take(response); };
  const absl::Status status =
      service::Embedded(request.options().threads()).Solve(request, take, options.stop);
  return std::move(reader).Finish(status);
}

absl::StatusOr<v1::CompleteResponse> ServerFlags::Complete(
    const v1::CompleteRequest& request) const {
  if (!address_.empty() || !request.has_model()) {
    ASSIGN_OR_RETURN(const Client client, Remote());
    return client.Complete(request);
  }
  RETURN_IF_ERROR(CheckTuning());
  return service::Embedded(/*workers=*/1).Complete(request);
}

absl::Status ServerFlags::Explained(const absl::Status& status) const {
  if (!absl::IsUnavailable(status)) return status;
  return {status.code(),
          absl::StrCat("the server at ", address(), " is unavailable: ", status.message())};
}

}  // namespace harmonium::cli
