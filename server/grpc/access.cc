#include "server/grpc/access.h"

#include <algorithm>
#include <fstream>
#include <optional>
#include <sstream>
#include <utility>

#include "absl/strings/ascii.h"
#include "core/base/address.h"
#include "core/formats/lines.h"
#include "grpc/grpc_security_constants.h"
#include "grpcpp/server_context.h"
#include "server/durable/records.h"
#include "server/grpc/forwarded.h"

namespace harmonium::rpc {
namespace {

std::optional<std::string_view> Header(const grpc::CallbackServerContext& context,
                                       const char* name) {
  const auto found = context.client_metadata().find(name);
  if (found == context.client_metadata().end()) return std::nullopt;
  return std::string_view(found->second.data(), found->second.size());
}

bool IsOpenToAll(const Access::Options& options) {
  return options.tokens.empty() && options.tls.client_authority.empty() &&
         options.proxy != ProxyTrust::kCertificate;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Access>> Access::Create(const Options& options,
                                                       const std::string& address,
                                                       const telemetry::Log& log) {
  const bool exposed = !address.empty() && !IsLoopback(address);
  if (exposed && options.proxy == ProxyTrust::kCertificate) {
    return Invalid(address,
                   " is beyond loopback, and anyone could pose as the proxy; "
                   "--trust-proxy=certificate needs a proxy on this machine");
  }
  if (exposed && IsOpenToAll(options) && !options.allow_unauthenticated) {
    return Invalid(address,
                   " is beyond loopback, and anyone could use it; give --tokens or "
                   "--tls-client-ca, or else --allow-unauthenticated");
  }
  if (exposed && !options.tokens.empty() && options.tls.certificate.empty() &&
      !options.allow_plain_tokens) {
    return Invalid(address,
                   " is beyond loopback, and tokens would travel in the clear; give --tls-cert, or "
                   "where a proxy or a mesh encrypts, --allow-plain-tokens");
  }
  std::unique_ptr<Access> access(new Access(options, log));
  if (!options.tokens.empty()) RETURN_IF_ERROR(access->ReadTokens());
  return access;
}

// A bad line costs only its own token, so a slip in the file can't undo a revocation. No message
// quotes the file.
absl::Status Access::ReadTokens() {
  next_reading_ = Clock::Real().Now() + Seconds(0.5);
  const std::ifstream file(options_.tokens, std::ios::binary);
  if (!file) return Invalid("can't read ", options_.tokens, " (--tokens)");
  const std::string bytes = (std::ostringstream() << file.rdbuf()).str();
  ASSIGN_OR_RETURN(const std::string_view text, Prefixed("--tokens: ", PlainText(bytes)));
  names_.clear();
  absl::Status status;
  Checkpoint never;
  for (formats::Lines lines(text, "#", never); lines.Next();) {
    const std::string name(lines.Word());
    const std::string_view token = lines.Word();
    if (token.empty() || !lines.AtLineEnd() || !IsUtf8(name)) {
      status.Update(lines.Error("expected a caller's name, a space and a token"));
    } else if (names_.emplace(durable::Sha256(token), name).first->second != name) {
      status.Update(lines.Error("the token is another caller's too"));
    }
  }
  return Prefixed("--tokens: ", status);
}

absl::StatusOr<std::string> Access::OwnerOfToken(std::string_view authorization) {
  constexpr std::string_view kScheme = "bearer ";
  const bool is_bearer =
      std::ranges::equal(authorization.substr(0, kScheme.size()), kScheme, {}, absl::ascii_tolower);
  const std::string hash = is_bearer ? durable::Sha256(authorization.substr(kScheme.size())) : "";
  const std::lock_guard lock(mutex_);
  if (Clock::Real().Now() >= next_reading_) {
    const absl::Status before = std::exchange(last_reading_, ReadTokens());
    if (!last_reading_.ok() && last_reading_ != before)
      log_.Error("tokens_faulty", {{"error", std::string(last_reading_.message())}});
  }
  const auto found = names_.find(hash);
  if (found == names_.end()) return absl::UnauthenticatedError("the token is not valid");
  return found->second;
}

std::string Access::OwnerOfCertificate(const grpc::CallbackServerContext& context) const {
  if (options_.proxy == ProxyTrust::kCertificate)
    return ForwardedName(Header(context, "x-client-certificate").value_or(""));
  const auto auth = context.auth_context();
  if (auth == nullptr || options_.tls.client_authority.empty()) return "";
  for (const char* kind : {GRPC_X509_SAN_PROPERTY_NAME, GRPC_X509_CN_PROPERTY_NAME}) {
    for (const grpc::string_ref& name : auth->FindPropertyValues(kind)) {
      // gRPC gives this one text for every name that it can't read, such as a Windows principal.
      if (!name.empty() && name != "other types of SAN") return {name.data(), name.size()};
    }
  }
  return "";
}

std::string Access::AddressOf(const grpc::CallbackServerContext& context,
                              const std::string& peer) const {
  if (options_.proxy != ProxyTrust::kNothing) {
    std::string address = ForwardedAddress(Header(context, "x-forwarded-for").value_or(""));
    if (!address.empty()) return address;
  }
  // Without the port, so that one host's connections share their turns.
  return peer.substr(0, peer.rfind(':'));
}

absl::StatusOr<Identity> Access::Identify(const grpc::CallbackServerContext& context,
                                          const std::string& peer) {
  if (IsOpenToAll(options_)) return Identity{.caller = AddressOf(context, peer)};
  const std::optional<std::string_view> token =
      options_.tokens.empty() ? std::nullopt : Header(context, "authorization");
  ASSIGN_OR_RETURN(const std::string owner,
                   token ? OwnerOfToken(*token) : OwnerOfCertificate(context));
  if (!owner.empty()) return Identity{owner, owner};
  return absl::UnauthenticatedError(options_.tokens.empty()
                                        ? "this server needs a client certificate"
                                        : "this server needs a bearer token");
}

}  // namespace harmonium::rpc
