#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/durable/job_store.h"
#include "server/grpc/access.h"
#include "server/jobs/pool.h"
#include "server/service/resources.h"
#include "server/telemetry/log.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace harmonium::rpc {

// The whole service: the gRPC server, the pools, the store and the metrics.
class Server {
 public:
  struct Options {
    std::string listen;          // HOST:PORT, or empty for in-process use only.
    std::string metrics_listen;  // HOST:PORT, or empty for none.
    std::string health_listen;   // HOST:PORT for health alone and without TLS, or empty for none.
    jobs::Pool::Options pool;
    durable::JobStore::Options store;  // With no location, there are no jobs or stored models.
    Access::Options access;
    size_t max_memory = service::AvailableResources().UsualMaxMemory();
    size_t max_job_memory = max_memory;
    size_t max_message_bytes = size_t{257} << 20;  // A problem of 256 MiB, and its envelope.
    Seconds max_time{kInfinity};
    Seconds grace{5};
  };

  // The log must outlive the server.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const Options& options,
                                                       const telemetry::Log& log);
  ~Server();

  // Ends open streams with their best answers, hands durable jobs back, and gives readers half of
  // the grace period to take what is theirs.
  void Shutdown();

  std::shared_ptr<grpc::Channel> InProcessChannel();
  int port() const;
  int metrics_port() const;
  int health_port() const;
  jobs::Pool::Stats stats() const;

 private:
  struct Parts;

  explicit Server(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace harmonium::rpc
