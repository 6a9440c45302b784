#include "server/grpc/exchange.h"

#include <chrono>
#include <utility>

namespace harmonium::rpc {
namespace {

// The caller's side gives up at its deadline, which reaches us as a cancellation this much early.
constexpr Seconds kDeadlineSkew{0.02};

constexpr size_t kLargestSmallRequest = 64 << 10;

}  // namespace

Exchange::Exchange(const Backend& backend, ServerContext& context)
    : backend_(backend), peer_(context.peer()), context_(&context) {
  using std::chrono::system_clock;
  if (context.deadline() != system_clock::time_point::max())
    deadline_ = Clock::Real().Now() + Seconds(context.deadline() - system_clock::now());
}

void Exchange::Open() {
  self_ = shared_from_this();
  absl::StatusOr<Identity> identity = backend_.access.Identify(*context_, peer_);
  if (!identity.ok()) {
    identity_.caller = backend_.access.AddressOf(*context_, peer_);
    Refuse(identity.status());
    return;
  }
  identity_ = *std::move(identity);
  backend_.intake.Begin(peer_, caller(), this, [self = self_](const absl::Status& why) {
    if (self->reading_.exchange(false)) self->Refuse(why);
  });
  StartRead(&request_);
}

void Exchange::OnReadDone(bool ok) {
  absl::Status status =
      backend_.intake.End(peer_, this, ok ? std::optional(request_.Length()) : std::nullopt);
  if (!reading_.exchange(false)) return;
  if (!ok) status = absl::CancelledError("the call ended before its request had arrived");
  if (status.ok()) status = Begin();
  if (!status.ok()) {
    request_.Clear();
    Refuse(status);
  } else if (--steps_to_abandon_ == 0) {
    Abandon();
  }
}

void Exchange::OnCancel() {
  if (--steps_to_abandon_ == 0) Abandon();
}

void Exchange::OnDone() {
  {
    const std::lock_guard lock(context_mutex_);
    context_ = nullptr;
  }
  self_.reset();
}

void Exchange::Reply(const jobs::SharedParcel& parcel, std::optional<int> field,
                     std::vector<grpc::ByteBuffer> before) {
  if (parcel->grant != nullptr) {
    parcel->grant->AllowRevoking(0, [weak = weak_from_this()] {
      const std::shared_ptr<Exchange> self = weak.lock();
      if (self == nullptr) return;
      const std::lock_guard lock(self->context_mutex_);
      if (self->context_ != nullptr) self->context_->TryCancel();
    });
  }
  before.push_back(Share(parcel, field));
  Close(std::move(before));
}

void Exchange::Refuse(const absl::Status& why) {
  const bool late = absl::IsCancelled(why) && Clock::Real().Now() + kDeadlineSkew >= deadline_;
  const absl::Status status = late ? absl::DeadlineExceededError("the deadline passed") : why;
  // The message may quote the problem, so only the code is logged.
  backend_.log.Info("refused",
                    {{"caller", caller()}, {"code", absl::StatusCodeToString(status.code())}});
  Fail(ToGrpc(status));
}

absl::Status Exchange::ParseSmall(google::protobuf::Message& message) {
  if (request_.Length() > kLargestSmallRequest)
    return Invalid("the request passes the limit of 64 KiB");
  Checkpoint never;
  return Parse(request_, message, never);
}

absl::Status Exchange::NeedStore() const {
  if (backend_.job_store != nullptr) return absl::OkStatus();
  return absl::FailedPreconditionError("this server has no store (--store)");
}

}  // namespace harmonium::rpc
