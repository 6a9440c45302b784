#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/convert/wire.h"
#include "server/jobs/memory.h"

namespace harmonium::service {

// The bytes of a request, in protobuf's wire format. They may lie in many pieces.
class Request {
 public:
  virtual ~Request() = default;
  virtual size_t size() const = 0;
  virtual std::unique_ptr<convert::ByteStream> Open() = 0;

  // Frees the bytes, which may be many, once they have been read.
  virtual void Clear() = 0;
};

// A response in wire format. A large one is shared, and is never copied into the message around it.
struct Message {
  jobs::SharedParcel parcel;
  std::optional<int> field;  // If set, the response is a message with the parcel in this field.
};

inline Message Serialize(const google::protobuf::Message& message) {
  return {jobs::Wrap(message.SerializeAsString())};
}

// What a protocol gives to one call: its request, and the way back. No method waits for the reader.
class Transport {
 public:
  virtual ~Transport() = default;
  virtual Request& request() = 0;

  // Whether the reader has taken the last update. One thread at a time may ask, and then Send.
  virtual bool ready() const = 0;
  virtual void Send(Message update) = 0;

  // Tells the reader that a watch is attached, before there is any news.
  virtual void SendAttached() {}

  // End the call after any update in flight. Exactly one of these is called, once.
  virtual void Close(std::vector<Message> last_messages) = 0;
  virtual void Fail(const absl::Status& status) = 0;

  // Drops the last messages of a reader who is not taking them. It may come at any later time.
  virtual void HangUp() {}
};

}  // namespace harmonium::service
