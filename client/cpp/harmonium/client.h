#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "harmonium/v1/service.pb.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace harmonium {

struct CallOptions {
  // They run on the calling thread. A slow one gets fewer updates, and never slows the work.
  std::function<void(const v1::Progress&)> on_progress;
  std::function<void(const v1::CreateModelResponse::Learning&)> on_learning;

  // Solve and Complete answer with what they have before this time is up.
  std::optional<std::chrono::milliseconds> timeout;

  // How long a call that is safe to repeat outlasts a server that is away or busy. Those are the
  // calls about jobs, and those that read models. The default is 10 s, and for a watch that has
  // been attached a minute.
  std::optional<std::chrono::milliseconds> retry_for;

  // A stop cancels the call. Solve then returns the last solution that progress carried, with
  // STOP_REASON_CANCELLED; set options.progress_solutions in the request to have one.
  std::stop_token stop;
};

// How to reach a server that isn't open to all. Certificates and keys are PEM text.
struct Credentials {
  bool tls = false;       // Implied by any of the next three.
  std::string authority;  // Without it, the system's authorities are trusted.
  std::string certificate;
  std::string key;
  std::string token;

  // A token goes without TLS only to loopback, unless something else protects the way.
  bool allow_plain_token = false;
};

// A connection to a Harmonium server. Thread-safe, and cheap to copy. service.proto describes the
// calls.
class Client {
 public:
  // Connects on first use. `address` is HOST:PORT or any other gRPC target.
  explicit Client(const std::string& address, const Credentials& credentials = {});
  explicit Client(std::shared_ptr<grpc::Channel> channel);

  absl::StatusOr<v1::Result> Solve(const v1::SolveRequest& request,
                                   const CallOptions& options = {}) const;
  absl::StatusOr<v1::CompleteResponse> Complete(const v1::CompleteRequest& request,
                                                const CallOptions& options = {}) const;

  // A request without a request_id gets a random one, which makes it safe to repeat.
  absl::StatusOr<v1::Job> CreateJob(const v1::CreateJobRequest& request,
                                    const CallOptions& options = {}) const;
  absl::StatusOr<v1::Job> GetJob(const std::string& id, const CallOptions& options = {}) const;
  absl::StatusOr<v1::Job> CancelJob(const std::string& id, const CallOptions& options = {}) const;
  absl::StatusOr<v1::ListJobsResponse> ListJobs(const v1::ListJobsRequest& request,
                                                const CallOptions& options = {}) const;
  absl::Status DeleteJob(const std::string& id, const CallOptions& options = {}) const;

  // Waits for the job's end. After a break it attaches again, and repeats no progress.
  absl::StatusOr<v1::Job> WatchJob(const std::string& id, const CallOptions& options = {},
                                   uint64_t after_sequence = 0) const;

  absl::StatusOr<v1::Model> CreateModel(const v1::CreateModelRequest& request,
                                        const CallOptions& options = {}) const;
  absl::StatusOr<v1::Model> GetModel(const std::string& name,
                                     const CallOptions& options = {}) const;
  absl::StatusOr<v1::ListModelsResponse> ListModels(const v1::ListModelsRequest& request,
                                                    const CallOptions& options = {}) const;
  absl::Status DeleteModel(const std::string& name, const CallOptions& options = {}) const;

  // OK while the server is serving. It needs no credentials.
  absl::Status CheckHealth(const CallOptions& options = {}) const;

 private:
  template <typename Body>
  absl::Status Call(const CallOptions& options, Body body) const;
  template <typename Response, typename Method, typename Request>
  absl::StatusOr<Response> Unary(Method method, const Request& request,
                                 const CallOptions& options) const;
  template <typename Response, typename Method, typename Request>
  absl::StatusOr<Response> Retried(Method method, const Request& request,
                                   const CallOptions& options) const;
  template <typename Response, typename Method, typename Request, typename Take>
  absl::Status Streamed(Method method, const Request& request, const CallOptions& options,
                        Take take) const;

  std::shared_ptr<grpc::Channel> channel_;
  std::shared_ptr<void> stub_;  // Its type would bring gRPC's headers into every user's build.
  std::string token_;
  absl::Status usable_;
};

}  // namespace harmonium
