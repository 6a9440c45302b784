#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"
#include "core/base/clock.h"
#include "server/grpc/certificates.h"
#include "server/service/call.h"
#include "server/telemetry/log.h"

namespace grpc {
class CallbackServerContext;
}  // namespace grpc

namespace harmonium::rpc {

using service::Identity;

// What a proxy in front is believed about. Each includes the one before.
enum class ProxyTrust : uint8_t { kNothing, kAddress, kCertificate };

// Who may call, and who is calling. The tokens are read again when they change. Thread-safe.
class Access {
 public:
  struct Options {
    Certificates::Paths tls;
    ProxyTrust proxy = ProxyTrust::kNothing;
    std::string tokens;
    bool allow_unauthenticated = false;
    bool allow_plain_tokens = false;
  };

  // Refuses to serve `address` to anyone or with bare tokens, unless that is loopback or is allowed
  // outright.
  static absl::StatusOr<std::unique_ptr<Access>> Create(const Options& options,
                                                        const std::string& address,
                                                        const telemetry::Log& log);

  // `peer` is the context's.
  absl::StatusOr<Identity> Identify(const grpc::CallbackServerContext& context,
                                    const std::string& peer);
  std::string AddressOf(const grpc::CallbackServerContext& context, const std::string& peer) const;

 private:
  Access(Options options, const telemetry::Log& log) : options_(std::move(options)), log_(log) {}

  absl::Status ReadTokens();
  absl::StatusOr<std::string> OwnerOfToken(std::string_view authorization);
  std::string OwnerOfCertificate(const grpc::CallbackServerContext& context) const;

  const Options options_;
  const telemetry::Log& log_;
  std::mutex mutex_;
  std::map<std::string, std::string> names_;  // By the token's hash, so that timing tells nothing.
  Instant next_reading_;
  absl::Status last_reading_;
};

}  // namespace harmonium::rpc
