#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "grpcpp/server_context.h"
#include "server/grpc/backend.h"
#include "server/grpc/stream_writer.h"
#include "server/grpc/wire.h"

namespace harmonium::rpc {

using ServerContext = grpc::CallbackServerContext;

// What all calls do alike: it checks the caller, only then reads the request, and begins the work.
// It keeps itself alive until gRPC is done with it.
//
// gRPC reads a unary call's request before any handler runs, so every method is served as a stream
// in both directions. On the wire there is no difference.
class Exchange : public StreamWriter, public std::enable_shared_from_this<Exchange> {
 public:
  template <typename Kind>
  static Reactor* Start(const Backend& backend, ServerContext& context) {
    const std::shared_ptr<Exchange> exchange = std::make_shared<Kind>(backend, context);
    exchange->Open();
    return exchange.get();
  }

  Exchange(const Backend& backend, ServerContext& context);

 protected:
  // Called once the request is here. An error refuses the call, and else the work must end it.
  virtual absl::Status Begin() = 0;

  // The caller has gone. It is called at most once, and only after Begin has succeeded.
  virtual void Abandon() {}

  // Each ends the call. A reader who leaves a parcel unread may lose it to another caller's needs.
  void Reply(const jobs::SharedParcel& parcel, std::optional<int> field = std::nullopt,
             std::vector<grpc::ByteBuffer> before = {});
  void Refuse(const absl::Status& why);

  // For a request that is small by nature.
  absl::Status ParseSmall(google::protobuf::Message& message);
  absl::Status NeedStore() const;

  template <typename Kind>
  std::shared_ptr<Kind> Shared(Kind* self) {
    return {shared_from_this(), self};
  }

  const Backend& backend() const { return backend_; }
  const std::string& owner() const { return identity_.owner; }
  const std::string& caller() const { return identity_.caller; }
  Instant deadline() const { return deadline_; }
  grpc::ByteBuffer& request() { return request_; }
  ServerContext& context() { return *context_; }

 private:
  void Open();
  void OnReadDone(bool ok) override;
  void OnCancel() override;
  void OnDone() override;

  const Backend& backend_;
  Identity identity_;
  std::string peer_;
  Instant deadline_ = kNever;
  grpc::ByteBuffer request_;
  std::shared_ptr<Exchange> self_;
  std::atomic<bool> reading_ = true;       // Whoever clears it decides how the call goes on.
  std::atomic<int> steps_to_abandon_ = 2;  // The beginning and the cancellation, in either order.

  std::mutex context_mutex_;
  ServerContext* context_;  // Null once gRPC is done.
};

}  // namespace harmonium::rpc
