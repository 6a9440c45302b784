#include "server/grpc/exchange.h"

#include <array>
#include <chrono>
#include <utility>

#include "grpcpp/support/proto_buffer_reader.h"

namespace harmonium::rpc {
namespace {

Instant DeadlineOf(const ServerContext& context) {
  using std::chrono::system_clock;
  if (context.deadline() == system_clock::time_point::max()) return kNever;
  return Clock::Real().Now() + Seconds(context.deadline() - system_clock::now());
}

// The parcel's bytes are not copied, and it lives until gRPC has sent them.
grpc::ByteBuffer ToBuffer(service::Message message) {
  const std::string& bytes = message.parcel->bytes;
  const std::array slices = {
      grpc::Slice(message.field ? convert::FieldHead(*message.field, bytes.size()) : ""),
      grpc::Slice(
          const_cast<char*>(bytes.data()), bytes.size(),
          [](void* held) { delete static_cast<jobs::SharedParcel*>(held); },
          new jobs::SharedParcel(std::move(message.parcel)))};
  return message.field ? grpc::ByteBuffer(slices.data(), slices.size())
                       : grpc::ByteBuffer(&slices.back(), 1);
}

}  // namespace

Reactor* Exchange::Start(const Gate& gate, const service::Method& method, ServerContext& context) {
  const auto self = std::make_shared<Exchange>(gate, context);
  const absl::StatusOr<service::Identity> checked = gate.access.Identify(context, self->peer_);
  const service::Identity identity =
      checked.ok() ? *checked
                   : service::Identity{.caller = gate.access.AddressOf(context, self->peer_)};
  const std::shared_ptr<service::Call> call = self->call_ =
      method.make({gate.backend, self, identity, DeadlineOf(context)});
  if (!checked.ok()) {
    call->Refuse(checked.status());
    return self.get();
  }
  gate.intake.Begin(self->peer_, identity.caller, self.get(),
                    [self, call](const absl::Status& why) {
                      if (self->reading_.exchange(false)) call->Refuse(why);
                    });
  self->StartRead(&self->request_);
  return self.get();
}

void Exchange::OnReadDone(bool ok) {
  absl::Status status =
      gate_.intake.End(peer_, this, ok ? std::optional(request_.Length()) : std::nullopt);
  if (!reading_.exchange(false)) return;
  if (!ok) status = absl::CancelledError("the call ended before its request had arrived");
  if (status.ok()) status = call_->Begin();
  if (!status.ok()) {
    request_.Clear();
    call_->Refuse(status);
  } else if (--steps_to_abandon_ == 0) {
    call_->Abandon();
  }
}

void Exchange::OnCancel() {
  if (--steps_to_abandon_ == 0) call_->Abandon();
}

void Exchange::OnDone() {
  // It may hold the last reference to this, so it must go after the lock.
  const std::shared_ptr<service::Call> call = std::move(call_);
  const std::lock_guard lock(context_mutex_);
  context_ = nullptr;
}

void Exchange::Send(service::Message update) { Write(ToBuffer(std::move(update))); }

void Exchange::SendAttached() {
  context_->AddInitialMetadata("harmonium-watching", "1");
  StartSendInitialMetadata();
}

void Exchange::Close(std::vector<service::Message> last_messages) {
  std::vector<grpc::ByteBuffer> buffers;
  buffers.reserve(last_messages.size());
  for (service::Message& message : last_messages) buffers.push_back(ToBuffer(std::move(message)));
  WriteLast(std::move(buffers));
}

void Exchange::Fail(const absl::Status& status) {
  EndWhenIdle({static_cast<grpc::StatusCode>(status.code()), std::string(status.message())});
}

void Exchange::HangUp() {
  const std::lock_guard lock(context_mutex_);
  if (context_ != nullptr) context_->TryCancel();
}

std::unique_ptr<convert::ByteStream> Exchange::Open() {
  return std::make_unique<grpc::ProtoBufferReader>(&request_);
}

}  // namespace harmonium::rpc
