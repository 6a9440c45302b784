#include "harmonium/client.h"

#include <algorithm>
#include <random>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "core/base/address.h"
#include "grpc/health/v1/health.grpc.pb.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/security/credentials.h"
#include "harmonium/patience.h"
#include "harmonium/solve_reader.h"
#include "harmonium/v1/service.grpc.pb.h"

namespace harmonium {
namespace {

using Stub = v1::SolverService::Stub;

bool UsesTls(const Credentials& credentials) {
  return credentials.tls || !credentials.authority.empty() || !credentials.certificate.empty() ||
         !credentials.key.empty();
}

std::shared_ptr<grpc::Channel> Connect(const std::string& address, const Credentials& credentials) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  // Notices a server that has vanished, even during a silent wait in its queue.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 20'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  arguments.SetLoadBalancingPolicyName("round_robin");
  // By default gRPC would take 30 s to look a name up again, and 20 s to give up on an old address.
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 250);
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, 2000);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 200);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  // A proxy from the environment would take a loopback call, and its token, off this machine.
  if (IsLoopback(address)) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(
      address,
      UsesTls(credentials)
          ? grpc::SslCredentials({credentials.authority, credentials.key, credentials.certificate})
          : grpc::InsecureChannelCredentials(),
      arguments);
}

absl::Status CheckCredentials(const std::string& address, const Credentials& credentials) {
  if (credentials.certificate.empty() != credentials.key.empty())
    return absl::InvalidArgumentError("a client certificate and its key go together");
  if (!std::ranges::all_of(credentials.token, absl::ascii_isgraph))
    return absl::InvalidArgumentError("a token is one word of printable ASCII");
  if (credentials.token.empty() || UsesTls(credentials) || credentials.allow_plain_token ||
      IsLoopback(address) || address.starts_with("unix:"))
    return absl::OkStatus();
  return absl::FailedPreconditionError(
      "the token would cross the network unencrypted; use TLS, or allow a plain token");
}

absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

// gRPC 1.51 reads errno too late after it starts to connect. Under load, a lock's one-time look
// into /sys can come between, and a sound connection then fails with that error before anything is
// sent.
bool IsFalseConnectFailure(const absl::Status& status) {
  return absl::IsUnavailable(status) &&
         absl::StrContains(status.message(), "last error: UNKNOWN: ipv") &&
         absl::EndsWith(status.message(), "No such file or directory");
}

absl::Status EndedEarly(const absl::Status& status) {
  return status.ok() ? absl::InternalError("the stream ended without its last message") : status;
}

template <typename Request>
Request WithId(const std::string& id) {
  Request request;
  request.set_id(id);
  return request;
}

template <typename Request>
Request WithName(const std::string& name) {
  Request request;
  request.set_name(name);
  return request;
}

}  // namespace

// Calls body(stub, context), which returns the call's status.
template <typename Body>
absl::Status Client::Call(const CallOptions& options, Body body) const {
  if (!usable_.ok()) return usable_;
  constexpr auto kReconnection = std::chrono::seconds(1);
  const auto began = std::chrono::system_clock::now();
  for (bool repeated = false;; repeated = true) {
    grpc::ClientContext context;
    if (options.timeout) context.set_deadline(began + *options.timeout);
    if (!token_.empty()) context.AddMetadata("authorization", "Bearer " + token_);
    const std::stop_callback cancel(options.stop, [&] { context.TryCancel(); });
    absl::Status status = FromGrpc(body(*static_cast<Stub*>(stub_.get()), context));
    if (repeated || !IsFalseConnectFailure(status) ||
        !channel_->WaitForConnected(std::min(began + kReconnection, context.deadline())))
      return status;
  }
}

template <typename Response, typename Method, typename Request>
absl::StatusOr<Response> Client::Unary(Method method, const Request& request,
                                       const CallOptions& options) const {
  Response response;
  absl::Status status = Call(options, [&](Stub& stub, grpc::ClientContext& context) {
    return (stub.*method)(&context, request, &response);
  });
  if (!status.ok()) return status;
  return response;
}

template <typename Response, typename Method, typename Request>
absl::StatusOr<Response> Client::Retried(Method method, const Request& request,
                                         const CallOptions& options) const {
  for (Patience patience(options, *channel_);;) {
    absl::StatusOr<Response> response = Unary<Response>(method, request, patience.Options());
    if (response.ok() || !patience.WaitAfter(response.status())) return response;
  }
}

template <typename Response, typename Method, typename Request, typename Take>
absl::Status Client::Streamed(Method method, const Request& request, const CallOptions& options,
                              Take take) const {
  return Call(options, [&](Stub& stub, grpc::ClientContext& context) {
    const auto stream = (stub.*method)(&context, request);
    for (Response response; stream->Read(&response);) take(response);
    return stream->Finish();
  });
}

Client::Client(const std::string& address, const Credentials& credentials)
    : Client(Connect(address, credentials)) {
  token_ = credentials.token;
  usable_ = CheckCredentials(address, credentials);
}

Client::Client(std::shared_ptr<grpc::Channel> channel)
    : channel_(std::move(channel)), stub_(v1::SolverService::NewStub(channel_)) {}

absl::StatusOr<v1::Result> Client::Solve(const v1::SolveRequest& request,
                                         const CallOptions& options) const {
  SolveReader reader(options);
  const absl::Status status = Streamed<v1::SolveResponse>(
      &Stub::Solve, request, options, [&](v1::SolveResponse& response) { reader.Take(response); });
  return std::move(reader).Finish(EndedEarly(status));
}

absl::StatusOr<v1::CompleteResponse> Client::Complete(const v1::CompleteRequest& request,
                                                      const CallOptions& options) const {
  return Unary<v1::CompleteResponse>(&Stub::Complete, request, options);
}

absl::StatusOr<v1::Job> Client::CreateJob(const v1::CreateJobRequest& request,
                                          const CallOptions& options) const {
  if (!request.request_id().empty()) return Retried<v1::Job>(&Stub::CreateJob, request, options);
  v1::CreateJobRequest named = request;
  std::random_device random;
  for (int k = 0; k < 4; ++k)
    absl::StrAppend(named.mutable_request_id(), absl::Hex(random(), absl::kZeroPad8));
  return Retried<v1::Job>(&Stub::CreateJob, named, options);
}

absl::StatusOr<v1::Job> Client::GetJob(const std::string& id, const CallOptions& options) const {
  return Retried<v1::Job>(&Stub::GetJob, WithId<v1::GetJobRequest>(id), options);
}

absl::StatusOr<v1::Job> Client::CancelJob(const std::string& id, const CallOptions& options) const {
  return Retried<v1::Job>(&Stub::CancelJob, WithId<v1::CancelJobRequest>(id), options);
}

absl::StatusOr<v1::ListJobsResponse> Client::ListJobs(const v1::ListJobsRequest& request,
                                                      const CallOptions& options) const {
  return Retried<v1::ListJobsResponse>(&Stub::ListJobs, request, options);
}

absl::Status Client::DeleteJob(const std::string& id, const CallOptions& options) const {
  const auto request = WithId<v1::DeleteJobRequest>(id);
  Patience patience(options, *channel_);
  for (bool repeated = false;; repeated = true) {
    absl::Status status =
        Unary<v1::DeleteJobResponse>(&Stub::DeleteJob, request, patience.Options()).status();
    // An earlier try may have deleted it, and lost only its answer.
    if (repeated && absl::IsNotFound(status)) return absl::OkStatus();
    if (!patience.WaitAfter(status)) return status;
  }
}

absl::StatusOr<v1::Job> Client::WatchJob(const std::string& id, const CallOptions& options,
                                         uint64_t after_sequence) const {
  auto request = WithId<v1::WatchJobRequest>(id);
  request.set_after_sequence(after_sequence);
  for (Patience patience(options, *channel_);;) {
    std::optional<v1::Job> ended;
    bool answered = false;
    const absl::Status status =
        Call(patience.Options(), [&](Stub& stub, grpc::ClientContext& context) {
          const auto stream = stub.WatchJob(&context, request);
          for (v1::WatchJobResponse response; stream->Read(&response);) {
            if (response.has_job()) ended = std::move(*response.mutable_job());
            if (!response.has_progress()) continue;
            request.set_after_sequence(response.progress().sequence());
            if (options.on_progress) options.on_progress(response.progress());
          }
          answered = context.GetServerInitialMetadata().contains("harmonium-watching");
          return stream->Finish();
        });
    if (ended) return *std::move(ended);
    // A queued job sends nothing, so a stream that got as far as its headers counts too.
    if (answered && !absl::IsResourceExhausted(status)) patience.Renew();
    if (!patience.WaitAfter(EndedEarly(status))) return EndedEarly(status);
  }
}

absl::StatusOr<v1::Model> Client::CreateModel(const v1::CreateModelRequest& request,
                                              const CallOptions& options) const {
  std::optional<v1::Model> model;
  const absl::Status status = Streamed<v1::CreateModelResponse>(
      &Stub::CreateModel, request, options, [&](const v1::CreateModelResponse& response) {
        if (response.has_model()) model = response.model();
        if (response.has_learning() && options.on_learning)
          options.on_learning(response.learning());
      });
  if (model) return *std::move(model);
  return EndedEarly(status);
}

absl::StatusOr<v1::Model> Client::GetModel(const std::string& name,
                                           const CallOptions& options) const {
  return Retried<v1::Model>(&Stub::GetModel, WithName<v1::GetModelRequest>(name), options);
}

absl::StatusOr<v1::ListModelsResponse> Client::ListModels(const v1::ListModelsRequest& request,
                                                          const CallOptions& options) const {
  return Retried<v1::ListModelsResponse>(&Stub::ListModels, request, options);
}

absl::Status Client::DeleteModel(const std::string& name, const CallOptions& options) const {
  return Unary<v1::DeleteModelResponse>(&Stub::DeleteModel, WithName<v1::DeleteModelRequest>(name),
                                        options)
      .status();
}

absl::Status Client::CheckHealth(const CallOptions& options) const {
  namespace health = grpc::health::v1;
  health::HealthCheckResponse response;
  absl::Status status = Call(options, [&](Stub& /*stub*/, grpc::ClientContext& context) {
    return health::Health::NewStub(channel_)->Check(&context, {}, &response);
  });
  if (!status.ok() || response.status() == health::HealthCheckResponse::SERVING) return status;
  return absl::UnavailableError("it is not serving");
}

}  // namespace harmonium
