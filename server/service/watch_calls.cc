// The calls that wait for a job's news.

#include <string>

#include "server/durable/records.h"
#include "server/service/methods.h"

namespace harmonium::service {
namespace {

class WatchCall final : public Call, public durable::Watcher {
 public:
  using Call::Call;

 private:
  absl::Status Begin() override {
    v1::WatchJobRequest parsed;
    RETURN_IF_ERROR(ParseStoreRequest(parsed));
    id_ = parsed.id();
    seen = parsed.after_sequence();
    charged_to = caller();
    transport().SendAttached();
    backend().job_store->Watch(owner(), id_, Shared(this));
    return absl::OkStatus();
  }

  void Abandon() override { backend().job_store->Unwatch(id_, Shared(this)); }

  bool OnUpdate(const durable::Message& update) override {
    if (!transport().ready()) return false;
    transport().Send({update, v1::WatchJobResponse::kProgressFieldNumber});
    return true;
  }

  void OnLast(const absl::StatusOr<durable::Message>& job) override {
    job.ok() ? Reply(*job, v1::WatchJobResponse::kJobFieldNumber) : Fail(job.status());
  }

  std::string id_;
};

// Answers once the job has stopped, or has had long enough to.
class CancelCall final : public Call, public durable::Watcher {
 public:
  using Call::Call;

 private:
  absl::Status Begin() override {
    RETURN_IF_ERROR(ParseStoreRequest(parsed_));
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
    job.ok() ? Reply(*job) : Fail(job.status());
  }

  v1::CancelJobRequest parsed_;
};

}  // namespace

std::shared_ptr<Call> WatchJob(Call::Opening opening) {
  return std::make_shared<WatchCall>(std::move(opening));
}

std::shared_ptr<Call> CancelJob(Call::Opening opening) {
  return std::make_shared<CancelCall>(std::move(opening));
}

}  // namespace harmonium::service
