#pragma once

#include <memory>
#include <string>
#include <vector>

#include "server/service/backend.h"
#include "server/service/transport.h"

namespace harmonium::service {

struct Identity {
  std::string owner;   // From a token or a certificate, or empty where none is asked for.
  std::string caller;  // Whose share of the server it takes: the owner, or else an address.
};

// One call of one method, whichever protocol brought it. The protocol checks the caller, reads the
// request, and then calls Begin. Whatever work is under way keeps the call alive.
class Call : public std::enable_shared_from_this<Call> {
 public:
  struct Opening {
    const Backend& backend;
    std::shared_ptr<Transport> transport;
    Identity identity;
    Instant deadline = kNever;
  };

  explicit Call(Opening opening) : opening_(std::move(opening)) {}
  virtual ~Call() = default;

  // After an error the protocol must call Refuse. Otherwise the work ends the call.
  virtual absl::Status Begin() = 0;

  // The caller has gone. It is called at most once, and only after Begin has succeeded.
  virtual void Abandon() {}

  // Ends the call with an error, and tells the monitor.
  void Refuse(const absl::Status& why);

 protected:
  // Each ends the call. A reader who leaves a parcel unread may lose it to another caller's needs.
  void Reply(const jobs::SharedParcel& parcel, std::optional<int> field = std::nullopt,
             std::vector<Message> before = {});
  void Fail(const absl::Status& why) { transport().Fail(why); }

  absl::Status ParseRequest(google::protobuf::Message& message, Checkpoint& checkpoint);

  // For the calls that only name something in the store, whose requests are small by nature.
  absl::Status ParseStoreRequest(google::protobuf::Message& message);
  absl::Status NeedStore() const;

  template <typename Kind>
  std::shared_ptr<Kind> Shared(Kind* self) {
    return {shared_from_this(), self};
  }

  const Backend& backend() const { return opening_.backend; }
  const std::string& owner() const { return opening_.identity.owner; }
  const std::string& caller() const { return opening_.identity.caller; }
  Instant deadline() const { return opening_.deadline; }
  Transport& transport() const { return *opening_.transport; }
  Request& request() const { return transport().request(); }

 private:
  const Opening opening_;
};

}  // namespace harmonium::service
