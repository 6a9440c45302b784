#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "grpcpp/support/byte_buffer.h"
#include "grpcpp/support/server_callback.h"

namespace harmonium::rpc {

using Reactor = grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>;

// The sending side of a call, which never makes its caller wait. It holds at most one update
// in flight, and the last messages.
class StreamWriter : public Reactor {
 public:
  // Whether the reader has taken the last update. One thread at a time may ask, and then Write.
  bool CanWrite() const;
  void Write(grpc::ByteBuffer update);

  // End the stream after any update in flight. Call exactly one of these, once.
  void WriteLast(std::vector<grpc::ByteBuffer> last_messages);
  void EndWhenIdle(const grpc::Status& status);

 private:
  void OnWriteDone(bool ok) override;
  void End(const grpc::Status& status);

  grpc::ByteBuffer update_;
  std::vector<grpc::ByteBuffer> last_;
  size_t last_sent_ = 0;
  mutable std::mutex mutex_;
  bool writing_ = false;
  bool broken_ = false;
  std::optional<grpc::Status> ending_;
};

}  // namespace harmonium::rpc
