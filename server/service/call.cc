#include "server/service/call.h"

#include <utility>

namespace harmonium::service {
namespace {

// The caller's side gives up at its deadline, which reaches us as a cancellation this much early.
constexpr Seconds kDeadlineSkew{0.02};
constexpr size_t kLargestStoreRequest = 64 << 10;

}  // namespace

void Call::Refuse(const absl::Status& why) {
  const bool late = absl::IsCancelled(why) && Clock::Real().Now() + kDeadlineSkew >= deadline();
  const absl::Status status = late ? absl::DeadlineExceededError("the deadline passed") : why;
  // The message may quote the problem, so only the code is passed on.
  backend().monitor.OnRefused(caller(), status.code());
  Fail(status);
}

void Call::Reply(const jobs::SharedParcel& parcel, std::optional<int> field,
                 std::vector<Message> before) {
  if (parcel->grant != nullptr) {
    parcel->grant->AllowRevoking(0, [weak = std::weak_ptr(opening_.transport)] {
      if (const std::shared_ptr<Transport> transport = weak.lock()) transport->HangUp();
    });
  }
  before.push_back({parcel, field});
  transport().Close(std::move(before));
}

absl::Status Call::ParseRequest(google::protobuf::Message& message, Checkpoint& checkpoint) {
  return convert::Parse([this] { return request().Open(); }, request().size(), message, checkpoint);
}

absl::Status Call::ParseStoreRequest(google::protobuf::Message& message) {
  RETURN_IF_ERROR(NeedStore());
  if (request().size() > kLargestStoreRequest)
    return Invalid("the request passes the limit of 64 KiB");
  Checkpoint never;
  return ParseRequest(message, never);
}

absl::Status Call::NeedStore() const {
  if (backend().job_store != nullptr) return absl::OkStatus();
  return absl::FailedPreconditionError("this server has no store (--store)");
}

}  // namespace harmonium::service
