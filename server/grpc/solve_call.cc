#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "harmonium/v1/service.pb.h"
#include "server/convert/options.h"
#include "server/convert/problem.h"
#include "server/convert/result.h"
#include "server/grpc/call.h"
#include "server/grpc/handlers.h"
#include "server/jobs/search_job.h"

namespace harmonium::rpc {
namespace {

class SolveCall final : public Call, public jobs::SearchJob::Handler {
 public:
  using Call::Call;

 private:
  absl::Status Begin() override {
    ASSIGN_OR_RETURN(options_, ReadOptions<v1::SolveOptions>());
    ASSIGN_OR_RETURN(jobs::JobSpec spec, NewSpec(options_.run));
    spec.progress_interval = options_.progress_interval;
    return Submit(backend().pool, std::make_shared<jobs::SearchJob>(std::move(spec), Shared(this)));
  }

  absl::StatusOr<Loaded> Load(Checkpoint& checkpoint) override {
    v1::SolveRequest parsed;
    RETURN_IF_ERROR(Parse(request(), parsed, checkpoint));
    request().Clear();
    Loaded loaded;
    ASSIGN_OR_RETURN(loaded.model, convert::ToModel(parsed.problem(), checkpoint));
    ASSIGN_OR_RETURN(loaded.warm_start, convert::ToWarmStart(parsed.warm_start()));
    ASSIGN_OR_RETURN(loaded.answer_bytes,
                     convert::AnswerMemory(*loaded.model, options_.run, /*copies=*/1));
    return loaded;
  }

  v1::SolveResponse Update(const Model& model, const Progress& progress) const {
    v1::SolveResponse response;
    v1::Progress& update = *response.mutable_progress() = convert::ToProto(model, progress);
    update.set_sequence(sequence_);
    update.set_seed(options_.run.seed);
    return response;
  }

  // Even a slow reader gets the last update, so that its curve ends at the result.
  void Answer(const Outcome& outcome, Seconds queue_time, jobs::Grant& grant) {
    std::vector<grpc::ByteBuffer> messages;
    ++sequence_;
    if (outcome.last.best != nullptr)
      messages.push_back(Serialize(Update(*outcome.model, outcome.last)));
    v1::Result summary = convert::Summary(outcome);
    summary.set_seed(options_.run.seed);
    summary.set_queue_seconds(queue_time.count());
    const auto room = [&, made = grant.bytes()](double more) {
      return grant.GrowTo(made + more).ok();
    };
    Reply(jobs::Wrap(convert::Pack(outcome, std::move(summary), room), &grant),
          v1::SolveResponse::kResultFieldNumber, std::move(messages));
  }

  void OnProgress(const Model& model, const Progress& progress) override {
    ++sequence_;
    if (!ready()) return;
    v1::SolveResponse response = Update(model, progress);
    // Sending solutions may take only a small share of the worker's time.
    if (options_.progress_solutions && !solution_cost_)
      solution_cost_ = Delivery(model).packing + Seconds(1e-9 * model.evaluation_cost());
    if (solution_cost_ && progress.best != sent_solution_ &&
        progress.elapsed >= sent_at_ + 20 * *solution_cost_) {
      *response.mutable_progress()->mutable_solution() = convert::ToProto(model, *progress.best);
      sent_solution_ = progress.best;
      sent_at_ = progress.elapsed;
    }
    Send(Serialize(response));
  }

  void OnEnd(const absl::StatusOr<Outcome>& outcome, Seconds queue_time,
             jobs::Grant& grant) override {
    backend().metrics.CountQueueWait(queue_time.count());
    if (!outcome.ok()) {
      Refuse(outcome.status());
      return;
    }
    const std::string family(outcome->model != nullptr ? outcome->model->family() : "unknown");
    const std::string reason = convert::Label(outcome->stop_reason);
    backend().metrics.CountJob(family, reason);
    backend().log.Info("solved", {{"caller", caller()},
                                  {"family", family},
                                  {"stop_reason", reason},
                                  {"seed", absl::StrCat(options_.run.seed)},
                                  {"queue_seconds", queue_time.count()},
                                  {"solve_seconds", outcome->solve_time.count()},
                                  {"work", outcome->work}});
    if (outcome->stop_reason == StopReason::kCancelled) {
      Refuse(absl::CancelledError());
    } else {
      Answer(*outcome, queue_time, grant);
    }
  }

  convert::Options options_;
  uint64_t sequence_ = 0;
  SharedSolution sent_solution_;
  Seconds sent_at_{0};
  std::optional<Seconds> solution_cost_;
};

}  // namespace

Reactor* Solve(const Backend& backend, ServerContext& context) {
  return Exchange::Start<SolveCall>(backend, context);
}

}  // namespace harmonium::rpc
