#include <memory>
#include <string>
#include <utility>

#include "harmonium/v1/service.pb.h"
#include "server/convert/kept_model.h"
#include "server/durable/records.h"
#include "server/jobs/task_job.h"
#include "server/service/batch.h"
#include "server/service/methods.h"
#include "server/service/pool_call.h"

namespace harmonium::service {
namespace {

class CompleteCall final : public PoolCall, public jobs::TaskJob::Handler {
 public:
  using PoolCall::PoolCall;

 private:
  absl::Status Begin() override {
    ASSIGN_OR_RETURN(options_, ReadOptions<v1::CompleteOptions>(&name_));
    if (name_.empty()) return Enqueue();
    RETURN_IF_ERROR(NeedStore());
    durable::JobStore* job_store = backend().job_store;
    RETURN_IF_ERROR(durable::CheckModelName("model_name", name_));
    stored_ = job_store->models().Find({owner(), name_});
    if (stored_ != nullptr) return Enqueue();
    epoch_ = job_store->models().epoch();
    job_store->Run<store::ModelRecord>(
        [this](store::Database& database) {
          return store::GetModel(database, owner(), name_, /*with_content=*/true);
        },
        [self = Shared(this)](absl::StatusOr<store::ModelRecord> record) {
          if (record.ok()) self->record_ = std::move(*record);
          self->RefuseUnless(record.ok() ? self->Enqueue() : record.status());
        });
    return absl::OkStatus();
  }

  absl::Status Enqueue() {
    return SubmitTask(Shared(this), options_.time_limit, record_.content.size());
  }

  absl::Status Load(Checkpoint& checkpoint) override {
    auto parsed = std::make_unique<v1::CompleteRequest>();
    RETURN_IF_ERROR(ParseRequest(*parsed, checkpoint));
    request().Clear();
    if (record_.number != 0) {
      ASSIGN_OR_RETURN(stored_,
                       convert::FromKeptBytes(std::exchange(record_.content, {}), checkpoint));
      backend().job_store->models().Add({owner(), name_}, record_.number, stored_, epoch_);
    }
    return batch_->Load(std::move(parsed), options_, std::move(stored_), checkpoint);
  }

  Task<> Run(Context& context) override {
    context_ = &context;
    status_ = co_await batch_->Learn(context);
    load_time_ = context.elapsed();
    if (status_.ok()) status_ = co_await batch_->Answer(context);
  }

  void OnEnd(const absl::StatusOr<StopReason>& why, Seconds queue_time,
             jobs::Grant& grant) override {
    backend().monitor.OnWaited(queue_time);
    const absl::Status cut = Interrupted(why);
    if (!why.ok() || !batch_->has_model() || *why == StopReason::kCancelled) status_.Update(cut);
    if (!status_.ok()) {
      grant.Release();
      Refuse(status_);
      return;
    }
    backend().monitor.OnRows(batch_->exact_rows(), batch_->sampled_rows());
    Reply(jobs::Wrap(batch_->Finish(cut, load_time_, context_->elapsed(), queue_time), &grant));
    batch_.reset();  // Only the answer is granted from now on, and its reader may be slow.
  }

  std::string name_;
  convert::CompleteOptions options_;
  std::shared_ptr<const completion::CompletionModel> stored_;
  store::ModelRecord record_;
  uint64_t epoch_ = 0;
  std::unique_ptr<Batch> batch_ = std::make_unique<Batch>();
  absl::Status status_;
  const Context* context_ = nullptr;
  Seconds load_time_{0};
};

}  // namespace

std::shared_ptr<Call> Complete(Call::Opening opening) {
  return std::make_shared<CompleteCall>(std::move(opening));
}

}  // namespace harmonium::service
