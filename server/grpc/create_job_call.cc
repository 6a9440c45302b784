#include <memory>
#include <utility>

#include "harmonium/v1/service.pb.h"
#include "server/convert/options.h"
#include "server/convert/problem.h"
#include "server/convert/result.h"
#include "server/durable/records.h"
#include "server/grpc/call.h"
#include "server/grpc/handlers.h"
#include "server/jobs/task_job.h"

namespace harmonium::rpc {
namespace {

// Loads the problem just as a worker will, and then stores the request as it came.
class CreateJobCall final : public Call, public jobs::TaskJob::Handler {
 public:
  using Call::Call;

 private:
  absl::Status Begin() override {
    RETURN_IF_ERROR(NeedStore());
    ASSIGN_OR_RETURN(const convert::Options options, ReadOptions<v1::SolveOptions>());
    ASSIGN_OR_RETURN(jobs::JobSpec spec, NewSpec(options.run));
    is_short_ = spec.surely_short();
    // The check has no limits of its own, but asks for the memory of all the threads.
    options_ = std::exchange(spec.options, {.threads = spec.options.threads});
    // The store and its driver each take a copy.
    held_ = backend().memory.NewGrant(caller());
    RETURN_IF_ERROR(held_->GrowTo(2.0 * spec.bytes));
    return Submit(*backend().checkers,
                  std::make_shared<jobs::TaskJob>(std::move(spec), Shared(this)));
  }

  absl::Status Load(Checkpoint& checkpoint) override {
    v1::CreateJobRequest parsed;
    RETURN_IF_ERROR(Parse(request(), parsed, checkpoint));
    ASSIGN_OR_RETURN(job_, durable::ToNewJob(parsed));
    job_.seed = options_.seed;
    checkpoint.spare_work = 0;
    ASSIGN_OR_RETURN(auto model, convert::ToModel(parsed.problem(), checkpoint));
    ASSIGN_OR_RETURN(options_.warm_start, convert::ToWarmStart(parsed.warm_start()));
    RETURN_IF_ERROR(Driver::Create(model, options_, {}).status());
    ASSIGN_OR_RETURN(const double answer,
                     convert::AnswerMemory(*model, options_, durable::kStoredCopies));
    return backend().memory.CheckOneJob(checkpoint.needs().model + answer);
  }

  void OnEnd(const absl::StatusOr<StopReason>& why, Seconds /*queue_time*/,
             jobs::Grant& /*grant*/) override {
    if (!why.ok() || *why != StopReason::kFinished) {
      held_->Release();
      Refuse(Interrupted(why));
      return;
    }
    job_.owner = owner();
    job_.caller = caller();
    job_.is_short = is_short_;
    job_.request = Flatten(request());
    request().Clear();
    backend().job_store->CreateJob(
        {shared_from_this(), &job_}, backend().memory.NewGrant(caller()),
        [this, self = shared_from_this()](const absl::StatusOr<jobs::SharedParcel>& job) {
          job_ = {};
          held_->Release();
          job.ok() ? Reply(*job) : Refuse(job.status());
        });
  }

  jobs::SharedGrant held_;
  RunOptions options_;
  bool is_short_ = false;
  store::NewJob job_;
};

}  // namespace

Reactor* CreateJob(const Backend& backend, ServerContext& context) {
  return Exchange::Start<CreateJobCall>(backend, context);
}

}  // namespace harmonium::rpc
