#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

#include "server/grpc/access.h"
#include "server/grpc/intake.h"
#include "server/grpc/stream_writer.h"
#include "server/service/methods.h"

namespace harmonium::rpc {

using ServerContext = grpc::CallbackServerContext;

// What stands before the service. It outlives every call.
struct Gate {
  const service::Backend& backend;
  Access& access;
  Intake& intake;
};

// Carries one call over gRPC: it checks the caller, only then reads the request, and begins the
// call. It keeps itself and the call alive until gRPC is done with it.
//
// gRPC reads a unary call's request before any handler runs, so every method is served as a stream
// in both directions. On the wire there is no difference.
class Exchange final : public StreamWriter, public service::Transport, private service::Request {
 public:
  static Reactor* Start(const Gate& gate, const service::Method& method, ServerContext& context);

  Exchange(const Gate& gate, ServerContext& context)
      : gate_(gate), peer_(context.peer()), context_(&context) {}

 private:
  service::Request& request() override { return *this; }
  bool ready() const override { return CanWrite(); }
  void Send(service::Message update) override;
  void SendAttached() override;
  void Close(std::vector<service::Message> last_messages) override;
  void Fail(const absl::Status& status) override;
  void HangUp() override;

  size_t size() const override { return request_.Length(); }
  std::unique_ptr<convert::ByteStream> Open() override;
  void Clear() override { request_.Clear(); }

  void OnReadDone(bool ok) override;
  void OnCancel() override;
  void OnDone() override;

  const Gate& gate_;
  const std::string peer_;
  grpc::ByteBuffer request_;
  std::shared_ptr<service::Call> call_;    // It holds this in turn, until OnDone lets it go.
  std::atomic<bool> reading_ = true;       // Whoever clears it decides how the call goes on.
  std::atomic<int> steps_to_abandon_ = 2;  // The beginning and the cancellation, in either order.
  std::mutex context_mutex_;
  ServerContext* context_;  // Null once gRPC is done.
};

}  // namespace harmonium::rpc
