#include "server/service/embedded.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <ranges>

#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "server/service/methods.h"
#include "server/service/resources.h"

namespace harmonium::service {
namespace {

// Passes a call's messages from the workers to the thread that made it.
class Mailbox final : public Transport, private Request {
 public:
  explicit Mailbox(std::string request) : request_(std::move(request)) {}

  Request& request() override { return *this; }

  bool ready() const override {
    const std::lock_guard lock(mutex_);
    return messages_.empty();
  }

  void Send(Message update) override { Post({std::move(update)}, std::nullopt); }
  void Close(std::vector<Message> last_messages) override {
    Post(std::move(last_messages), absl::OkStatus());
  }
  void Fail(const absl::Status& status) override { Post({}, status); }

  // Waits for the next message. There is none once the call has ended.
  std::optional<Message> Take() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !messages_.empty() || ending_; });
    if (messages_.empty()) return std::nullopt;
    Message message = std::move(messages_.front());
    messages_.pop_front();
    return message;
  }

  absl::Status ending() const { return ending_.value_or(absl::UnknownError("the call goes on")); }

 private:
  size_t size() const override { return request_.size(); }
  void Clear() override { std::string().swap(request_); }

  std::unique_ptr<convert::ByteStream> Open() override {
    return std::make_unique<google::protobuf::io::ArrayInputStream>(
        request_.data(), static_cast<int>(request_.size()));
  }

  void Post(std::vector<Message> messages, std::optional<absl::Status> ending) {
    const std::lock_guard lock(mutex_);
    messages_.append_range(messages | std::views::as_rvalue);
    ending_ = std::move(ending);
    changed_.notify_all();
  }

  std::string request_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Message> messages_;
  std::optional<absl::Status> ending_;
};

template <typename Response>
absl::Status Run(decltype(Method::make) make, const Backend& backend,
                 const google::protobuf::Message& request,
                 const std::function<void(Response&)>& take, const std::stop_token& stop) {
  const auto mailbox = std::make_shared<Mailbox>(request.SerializeAsString());
  const std::shared_ptr<Call> call = make({backend, mailbox});
  RETURN_IF_ERROR(call->Begin());
  const std::stop_callback on_stop(stop, [&] { call->Abandon(); });
  while (const std::optional<Message> message = mailbox->Take()) {
    Response response;
    google::protobuf::Message* part = &response;
    if (message->field) {
      part = Response::GetReflection()->MutableMessage(
          &response, Response::descriptor()->FindFieldByNumber(*message->field));
    }
    if (!part->ParseFromString(message->parcel->bytes))
      return absl::InternalError("the answer is not a valid message");
    take(response);
  }
  return mailbox->ending();
}

}  // namespace

struct Embedded::Parts {
  Parts(uint32_t workers, const Resources& resources)
      : memory(resources.UsualMaxMemory(), resources.UsualMaxMemory()),
        pool({.workers = std::clamp(workers, 1U, resources.cores)}, &memory) {}

  jobs::MemoryBudget memory;
  Monitor silence;
  jobs::Pool pool;
  const Backend backend{pool, memory, silence};
};

Embedded::Embedded(uint32_t workers)
    : parts_(std::make_unique<Parts>(workers, AvailableResources())) {}
Embedded::~Embedded() { parts_->pool.Shutdown(); }

absl::Status Embedded::Solve(const v1::SolveRequest& request,
                             const std::function<void(v1::SolveResponse&)>& take,
                             const std::stop_token& stop) {
  return Run(service::Solve, parts_->backend, request, take, stop);
}

absl::StatusOr<v1::CompleteResponse> Embedded::Complete(const v1::CompleteRequest& request) {
  v1::CompleteResponse answer;
  const auto take = [&](v1::CompleteResponse& response) { answer.Swap(&response); };
  RETURN_IF_ERROR(Run<v1::CompleteResponse>(service::Complete, parts_->backend, request, take, {}));
  return answer;
}

}  // namespace harmonium::service
