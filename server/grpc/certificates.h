#pragma once

#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "core/base/clock.h"
#include "server/telemetry/log.h"

namespace grpc {
class ServerCredentials;
}  // namespace grpc

namespace harmonium::rpc {

// The server's TLS files. gRPC watches files for changes, but aborts on an empty one, and takes a
// new certificate with the old key. So it is shown copies in memory, which change only once the
// originals have been checked together.
class Certificates {
 public:
  struct Paths {
    std::string certificate;
    std::string key;
    std::string client_authority;
  };

  // With no paths, it serves without TLS.
  static absl::StatusOr<std::unique_ptr<Certificates>> Load(const Paths& paths,
                                                            const telemetry::Log& log);
  ~Certificates();

  std::shared_ptr<grpc::ServerCredentials> Credentials() const;

  // Looks at the files again, if it is time to. For one thread.
  void Refresh();

 private:
  Certificates(Paths paths, const telemetry::Log& log) : paths_(std::move(paths)), log_(log) {}

  absl::Status Adopt();

  const Paths paths_;
  const telemetry::Log& log_;
  std::pair<std::string, std::string> last_seen_;  // The pair's text, and the authority's.
  int pair_copy_ = -1;
  int authority_copy_ = -1;
  time_t generation_ = 0;
  Instant next_look_;
};

}  // namespace harmonium::rpc
