#include <memory>
#include <utility>

#include "harmonium/v1/service.pb.h"
#include "server/convert/load.h"
#include "server/convert/options.h"
#include "server/durable/records.h"
#include "server/jobs/task_job.h"
#include "server/service/methods.h"
#include "server/service/pool_call.h"

namespace harmonium::service {
namespace {

std::string Flatten(Request& request) {
  std::string bytes;
  bytes.reserve(request.size());
  const std::unique_ptr<convert::ByteStream> stream = request.Open();
  const void* piece = nullptr;
  for (int size = 0; stream->Next(&piece, &size);)
    bytes.append(static_cast<const char*>(piece), size);
  return bytes;
}

// Loads the problem just as a worker will, and then stores the request as it came.
class CreateJobCall final : public PoolCall, public jobs::TaskJob::Handler {
 public:
  using PoolCall::PoolCall;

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
    RETURN_IF_ERROR(ParseRequest(parsed, checkpoint));
    ASSIGN_OR_RETURN(job_, durable::ToNewJob(parsed));
    job_.seed = options_.seed;
    checkpoint.spare_work = 0;
    ASSIGN_OR_RETURN(jobs::LoadedProblem loaded,
                     convert::Load(parsed, options_, durable::kStoredCopies, checkpoint));
    options_.warm_start = std::move(loaded.warm_start);
    RETURN_IF_ERROR(Driver::Create(loaded.model, options_, {}).status());
    return backend().memory.CheckOneJob(checkpoint.needs().model + loaded.answer_bytes);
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

std::shared_ptr<Call> CreateJob(Call::Opening opening) {
  return std::make_shared<CreateJobCall>(std::move(opening));
}

}  // namespace harmonium::service
