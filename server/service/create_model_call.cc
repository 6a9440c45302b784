#include <algorithm>
#include <memory>
#include <utility>

#include "harmonium/v1/service.pb.h"
#include "server/convert/completion_model.h"
#include "server/convert/kept_model.h"
#include "server/convert/options.h"
#include "server/durable/records.h"
#include "server/jobs/task_job.h"
#include "server/service/methods.h"
#include "server/service/pool_call.h"

namespace harmonium::service {
namespace {

// Of a time limit. The rest covers a slower pace than was forecast, and the summary.
constexpr double kShareForLearning = 0.8;
constexpr Seconds kUpdateInterval{0.1};

class CreateModelCall final : public PoolCall, public jobs::TaskJob::Handler {
 public:
  using PoolCall::PoolCall;

 private:
  using Record = absl::StatusOr<store::ModelRecord>;

  absl::Status Begin() override {
    RETURN_IF_ERROR(NeedStore());
    ASSIGN_OR_RETURN(options_, ReadOptions<v1::CompleteOptions>(&record_.name));
    RETURN_IF_ERROR(durable::CheckModelName("name", record_.name));
    // A name that is taken, or a store that is away, shouldn't wait for the learning.
    backend().job_store->Run<store::ModelRecord>(
        [this](store::Database& database) {
          return store::GetModel(database, owner(), record_.name, /*with_content=*/false);
        },
        [self = Shared(this)](const Record& found) {
          self->RefuseUnless(found.ok() ? store::ModelExists()
                             : absl::IsNotFound(found.status())
                                 ? self->SubmitTask(self, self->options_.time_limit)
                                 : found.status());
        });
    return absl::OkStatus();
  }

  absl::Status Load(Checkpoint& checkpoint) override {
    RETURN_IF_ERROR(ParseRequest(parsed_, checkpoint));
    request().Clear();
    ASSIGN_OR_RETURN(
        unlearned_, Prefixed("model.", convert::UnlearnedModel::Read(parsed_.model(), checkpoint)));
    if (unlearned_.needs_learning()) parsed_.clear_model();
    notes_ = checkpoint.notes();
    return absl::OkStatus();
  }

  Task<> Run(Context& context) override {
    context_ = &context;
    budget_ = unlearned_.LearningBudget(kShareForLearning * context.horizon());
    model_ = co_await unlearned_.Finish(budget_, options_.seed, context.pace);
  }

  void AfterSlice() override {
    const Seconds elapsed = context_->elapsed();
    if (elapsed < next_update_ || !transport().ready()) return;
    next_update_ = elapsed + kUpdateInterval;
    v1::CreateModelResponse response;
    response.mutable_learning()->set_elapsed_seconds(elapsed.count());
    response.mutable_learning()->set_share_done(
        std::min(1.0, context_->pace.spent() / std::max(1.0, budget_)));
    transport().Send(Serialize(response));
  }

  void OnEnd(const absl::StatusOr<StopReason>& why, Seconds queue_time,
             jobs::Grant& grant) override {
    backend().monitor.OnWaited(queue_time);
    if (!why.ok() || *why != StopReason::kFinished) {
      Refuse(Interrupted(why));
      return;
    }
    v1::ModelSummary summary = convert::Summarize(*model_);
    for (const std::string& note : notes_) summary.add_notes(note);
    record_.summary = summary.SerializeAsString();
    record_.content = convert::ToKeptBytes(*model_, parsed_.model());
    parsed_.clear_model();
    held_ = grant.HandOver(durable::kStoredCopies * record_.content.size());
    durable::ModelCache& cache = backend().job_store->models();
    backend().job_store->Run<store::ModelRecord>(
        [this](store::Database& database) {
          return store::CreateModel(database, owner(), record_);
        },
        [this, self = shared_from_this(), &cache, epoch = cache.epoch()](const Record& record) {
          record_ = {};
          held_->Release();
          RefuseUnless(record.status());
          if (!record.ok()) return;
          cache.Add({owner(), record->name}, record->number, model_, epoch);
          v1::CreateModelResponse response;
          *response.mutable_model() = durable::ToProto(*record);
          transport().Close({Serialize(response)});
        });
  }

  convert::CompleteOptions options_;
  v1::CreateModelRequest parsed_;
  convert::UnlearnedModel unlearned_;
  std::vector<std::string> notes_;
  jobs::SharedGrant held_;  // For the model on its way to the store.
  Context* context_ = nullptr;
  Ticks budget_ = 0;
  Seconds next_update_{0};
  std::shared_ptr<const completion::CompletionModel> model_;
  store::ModelRecord record_;
};

}  // namespace

std::shared_ptr<Call> CreateModel(Call::Opening opening) {
  return std::make_shared<CreateModelCall>(std::move(opening));
}

}  // namespace harmonium::service
