// The calls that wait for a job's news.

#include <string>

#include "server/durable/records.h"
#include "server/grpc/handlers.h"

namespace harmonium::rpc {
namespace {

class WatchCall final : public Exchange, public durable::Watcher {
 public:
  using Exchange::Exchange;

 private:
  absl::Status Begin() override {
    RETURN_IF_ERROR(NeedStore());
    v1::WatchJobRequest parsed;
    RETURN_IF_ERROR(ParseSmall(parsed));
    id_ = parsed.id();
    seen = parsed.after_sequence();
    charged_to = caller();
    // Tells the client that it is attached, even while the job is queued and has no news.
    context().AddInitialMetadata("harmonium-watching", "1");
    StartSendInitialMetadata();
    backend().job_store->Watch(owner(), id_, Shared(this));
    return absl::OkStatus();
  }

  void Abandon() override { backend().job_store->Unwatch(id_, Shared(this)); }

  bool OnUpdate(const durable::Message& update) override {
    if (!ready()) return false;
    Send(Share(update, v1::WatchJobResponse::kProgressFieldNumber));
    return true;
  }

  void OnLast(const absl::StatusOr<durable::Message>& job) override {
    job.ok() ? Reply(*job, v1::WatchJobResponse::kJobFieldNumber) : Fail(ToGrpc(job.status()));
  }

  std::string id_;
};

// Answers once the job has stopped, or has had long enough to.
class CancelCall final : public Exchange, public durable::Watcher {
 public:
  using Exchange::Exchange;

 private:
  absl::Status Begin() override {
    RETURN_IF_ERROR(NeedStore());
    RETURN_IF_ERROR(ParseSmall(parsed_));
    charged_to = caller();
    backend().job_store->Run<store::JobRecord>(
        [this](store::Database& database) {
          return store::CancelJob(database, owner(), parsed_.id());
        },
        [self = Shared(this)](const absl::StatusOr<store::JobRecord>& record) {
          constexpr Seconds kLongestWait{5};
          self->patience = Clock::Real().Now() + kLongestWait;
          record.ok() ? self->backend().job_store->Watch(self->owner(), record->id, self)
                      : self->OnLast(record.status());
        });
    return absl::OkStatus();
  }

  bool OnUpdate(const durable::Message& /*update*/) override { return true; }

  void OnLast(const absl::StatusOr<durable::Message>& job) override {
    job.ok() ? Reply(*job) : Fail(ToGrpc(job.status()));
  }

  v1::CancelJobRequest parsed_;
};

}  // namespace

Reactor* WatchJob(const Backend& backend, ServerContext& context) {
  return Exchange::Start<WatchCall>(backend, context);
}

Reactor* CancelJob(const Backend& backend, ServerContext& context) {
  return Exchange::Start<CancelCall>(backend, context);
}

}  // namespace harmonium::rpc
