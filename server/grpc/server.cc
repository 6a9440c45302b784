#include "server/grpc/server.h"

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>
#include <vector>

#include "grpc/health/v1/health.pb.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/health_check_service_interface.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "server/grpc/call_metrics.h"
#include "server/grpc/listener.h"
#include "server/grpc/service.h"
#include "server/service/telemetry_monitor.h"

namespace harmonium::rpc {
namespace {

// Descriptors that connections must leave: for the store, the metrics and files that are read
// again, and of those a few for health checks, which matter most when the server is full.
constexpr int kSpareFiles = 64;
constexpr int kFilesForHealth = 16;

// A port, and the gRPC server behind it.
struct Door {
  void SetServing(bool serving) const {
    if (server != nullptr && server->GetHealthCheckService() != nullptr)
      server->GetHealthCheckService()->SetServingStatus(serving);
  }

  int port = 0;
  std::unique_ptr<grpc::Server> server;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor;
  std::unique_ptr<Listener> listener;
};

void EnableHealthAndReflection() {
  grpc::EnableDefaultHealthCheckService(true);
  // Reflection can describe the built-in health service only if its descriptor is linked in.
  grpc::health::v1::HealthCheckRequest::descriptor();
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
}

void ConfigureListener(grpc::ServerBuilder& builder) {
  // By default, a connection that never says a word would keep its descriptor for two minutes.
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 10'000);
  // gRPC would inflate a message of any size before it checks the limit.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);
}

void ConfigureTransport(grpc::ServerBuilder& builder) {
  // The intake has the limit. gRPC would check it only once a message had arrived whole.
  builder.SetMaxReceiveMessageSize(-1);
  // Clients look for new replicas only when a connection closes. Calls under way are left to end.
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS, 300'000);
  // A caller that vanishes without closing its connection loses its job within 20 s.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 10'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 10'000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // Callers may ping too, even while they wait in the queue and hear nothing.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5'000);
}

absl::Status Bind(Door& door, const std::string& address, const char* flag, int ceiling,
                  std::shared_ptr<grpc::ServerCredentials> credentials,
                  grpc::ServerBuilder& builder) {
  auto listener = Listener::Bind(address, ceiling);
  if (!listener.ok())
    return absl::UnavailableError(absl::StrCat(listener.status().message(), " (", flag, ")"));
  door.listener = *std::move(listener);
  door.port = door.listener->port();
  door.acceptor = builder.experimental().AddExternalConnectionAcceptor(
      grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
      std::move(credentials));
  return absl::OkStatus();
}

absl::Status Build(Door& door, grpc::ServerBuilder& builder) {
  door.server = builder.BuildAndStart();
  if (door.server == nullptr) return absl::InternalError("gRPC could not start");
  if (auto* health = door.server->GetHealthCheckService())
    health->SetServingStatus("harmonium.v1.SolverService", true);
  return absl::OkStatus();
}

void Open(Door& door, Intake& intake, Listener::Events events) {
  if (door.listener == nullptr) return;
  events.on_connection = [&](int listener, int connection, const std::string& peer) {
    intake.AddConnection(connection, peer);
    grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters parameters;
    parameters.listener_fd = listener;
    parameters.fd = connection;
    door.acceptor->HandleNewConnection(&parameters);
  };
  door.listener->Start(std::move(events));
}

}  // namespace

struct Server::Parts {
  Parts(const Options& options, const telemetry::Log& log)
      : grace(options.grace),
        memory(options.max_memory, std::min(options.max_memory, options.max_job_memory)),
        intake(options.max_memory, options.max_message_bytes),
        pool(options.pool, &memory),
        metrics([this] { return Readings(); }),
        monitor(metrics, log),
        backend{pool, memory, monitor, options.max_time} {
    if (options.store.location.empty()) return;
    jobs::Pool::Options checking = options.pool;
    checking.workers = (checking.workers + 3) / 4;
    checking.max_queue = std::max<size_t>(checking.max_queue, 1024);
    checkers = std::make_unique<jobs::Pool>(checking, &memory);
    durable::JobStore::Options keeping = options.store;
    keeping.dispatch.most_time = options.max_time;
    job_store = std::make_unique<durable::JobStore>(keeping, pool, memory, metrics, log);
    backend.job_store = job_store.get();
    backend.checkers = checkers.get();
  }

  ~Parts() { metrics.StopListening(); }

  void OpenDoors(const telemetry::Log& log) {
    const auto on_fullness = [this, &log](bool full) {
      main.SetServing(!full);
      health.SetServing(!full);
      full ? log.Error("connections_full") : log.Info("connections_free");
    };
    const auto on_tick = [this] {
      intake.Review();
      certificates->Refresh();
    };
    Open(main, intake, {.on_fullness = on_fullness, .on_tick = on_tick});
    Open(health, intake, {});
  }

  std::vector<telemetry::Reading> Readings() const {
    const jobs::Pool::Stats stats = pool.stats();
    std::vector<telemetry::Reading> readings =
        job_store != nullptr ? job_store->Readings() : std::vector<telemetry::Reading>();
    readings.insert(
        readings.end(),
        {{"harmonium_queue_depth", "Jobs waiting for a worker.", stats.queued},
         {"harmonium_workers", "Workers in the pool.", stats.workers},
         {"harmonium_busy_workers", "Workers that have a job.", stats.busy_workers},
         {"harmonium_work_total", "Search work done, in the units of a work limit.", stats.work},
         {"harmonium_memory_granted_bytes", "The estimated memory of the admitted jobs.",
          memory.granted()},
         {"harmonium_memory_limit_bytes", "The most that may be granted.", memory.total()}});
    return readings;
  }

  Seconds grace;
  jobs::MemoryBudget memory;
  Intake intake;
  jobs::Pool pool;
  telemetry::Metrics metrics;
  service::TelemetryMonitor monitor;
  service::Backend backend;
  std::unique_ptr<jobs::Pool> checkers;
  std::unique_ptr<durable::JobStore> job_store;
  std::unique_ptr<Access> access;
  std::unique_ptr<Certificates> certificates;
  std::unique_ptr<grpc::Service> service;
  Door health;
  Door main;
  int metrics_port = 0;
  bool shut_down = false;
};

Server::Server(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Server::~Server() { Shutdown(); }

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const Options& options,
                                                      const telemetry::Log& log) {
  auto parts = std::make_unique<Parts>(options, log);
  ASSIGN_OR_RETURN(parts->certificates, Certificates::Load(options.access.tls, log));
  ASSIGN_OR_RETURN(parts->access, Access::Create(options.access, options.listen, log));
  if (!options.metrics_listen.empty()) {
    ASSIGN_OR_RETURN(parts->metrics_port, parts->metrics.Listen(options.metrics_listen));
  }
  if (parts->job_store != nullptr) RETURN_IF_ERROR(parts->job_store->Open());
  if (!options.listen.empty()) EnableHealthAndReflection();
  const int files = options.listen.empty() ? 0 : RaiseFileLimit();
  const int spare = std::min(kSpareFiles, files / 2);
  if (!options.health_listen.empty()) {
    grpc::ServerBuilder builder;
    ConfigureListener(builder);
    RETURN_IF_ERROR(Bind(parts->health, options.health_listen, "--health-listen",
                         files - spare + kFilesForHealth, grpc::InsecureServerCredentials(),
                         builder));
    RETURN_IF_ERROR(Build(parts->health, builder));
  }
  parts->service = NewService({parts->backend, *parts->access, parts->intake});
  grpc::ServerBuilder builder;
  ConfigureListener(builder);
  ConfigureTransport(builder);
  builder.RegisterService(parts->service.get());
  if (!options.listen.empty()) {
    RETURN_IF_ERROR(Bind(parts->main, options.listen, "--listen", files - spare,
                         parts->certificates->Credentials(), builder));
    std::vector<std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface>> factories;
    factories.push_back(NewCallMetrics(parts->metrics));
    builder.experimental().SetInterceptorCreators(std::move(factories));
  }
  RETURN_IF_ERROR(Build(parts->main, builder));
  parts->OpenDoors(log);
  if (parts->job_store != nullptr) parts->job_store->Serve();
  return std::unique_ptr<Server>(new Server(std::move(parts)));
}

void Server::Shutdown() {
  if (std::exchange(parts_->shut_down, true)) return;
  const auto until = std::chrono::system_clock::now() +
                     std::chrono::duration_cast<std::chrono::microseconds>(parts_->grace / 2);
  for (const grpc::Server* server : {parts_->main.server.get(), parts_->health.server.get()}) {
    if (server != nullptr && server->GetHealthCheckService() != nullptr)
      server->GetHealthCheckService()->Shutdown();
  }
  if (parts_->job_store != nullptr) parts_->job_store->Close();
  parts_->pool.Shutdown();
  if (parts_->checkers != nullptr) parts_->checkers->Shutdown();
  parts_->main.listener = nullptr;
  parts_->main.server->Shutdown(until);
  if (parts_->job_store != nullptr) parts_->job_store->Stop();
  parts_->health.listener = nullptr;
  if (parts_->health.server != nullptr)
    parts_->health.server->Shutdown(std::chrono::system_clock::now());
}

std::shared_ptr<grpc::Channel> Server::InProcessChannel() {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  return parts_->main.server->InProcessChannel(arguments);
}

int Server::port() const { return parts_->main.port; }
int Server::metrics_port() const { return parts_->metrics_port; }
int Server::health_port() const { return parts_->health.port; }
jobs::Pool::Stats Server::stats() const { return parts_->pool.stats(); }

}  // namespace harmonium::rpc
