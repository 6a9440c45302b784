#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "harmonium/v1/service.pb.h"
#include "server/convert/details.h"
#include "server/convert/load.h"
#include "server/convert/options.h"
#include "server/convert/result.h"
#include "server/jobs/search_job.h"
#include "server/service/methods.h"
#include "server/service/pool_call.h"

namespace harmonium::service {
namespace {

// Between two solutions in the progress, the search works this many times as long as one takes.
constexpr double kWorkPerSolutionSent = 20;

class SolveCall final : public PoolCall, public jobs::SearchJob::Handler {
 public:
  using PoolCall::PoolCall;

 private:
  absl::Status Begin() override {
    ASSIGN_OR_RETURN(options_, ReadOptions<v1::SolveOptions>());
    ASSIGN_OR_RETURN(jobs::JobSpec spec, NewSpec(options_.run));
    spec.progress_interval = options_.progress_interval;
    return Submit(backend().pool, std::make_shared<jobs::SearchJob>(std::move(spec), Shared(this)));
  }

  absl::StatusOr<Loaded> Load(Checkpoint& checkpoint) override {
    v1::SolveRequest parsed;
    RETURN_IF_ERROR(ParseRequest(parsed, checkpoint));
    request().Clear();
    return convert::Load(parsed, options_.run, /*copies=*/1, checkpoint);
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
    std::vector<Message> messages;
    ++sequence_;
    if (outcome.last.best != nullptr)
      messages.push_back(Serialize(Update(*outcome.model, outcome.last)));
    v1::Result summary = convert::Summary(outcome, options_.with_coordinates);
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
    if (!transport().ready()) return;
    v1::SolveResponse response = Update(model, progress);
    if (options_.progress_solutions && !solution_cost_)
      solution_cost_ = Delivery(model).packing + Seconds(1e-9 * model.evaluation_cost());
    if (solution_cost_ && progress.best != sent_solution_ &&
        progress.elapsed >= sent_at_ + kWorkPerSolutionSent * *solution_cost_) {
      *response.mutable_progress()->mutable_solution() = convert::ToProto(model, *progress.best);
      if (sent_solution_ == nullptr)
        *response.mutable_progress()->mutable_about() =
            convert::About(model, options_.with_coordinates);
      sent_solution_ = progress.best;
      sent_at_ = progress.elapsed;
    }
    transport().Send(Serialize(response));
  }

  void OnEnd(const absl::StatusOr<Outcome>& outcome, Seconds queue_time,
             jobs::Grant& grant) override {
    backend().monitor.OnWaited(queue_time);
    if (!outcome.ok()) {
      Refuse(outcome.status());
      return;
    }
    backend().monitor.OnSolved(caller(), *outcome, options_.run.seed, queue_time);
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

std::shared_ptr<Call> Solve(Call::Opening opening) {
  return std::make_shared<SolveCall>(std::move(opening));
}

}  // namespace harmonium::service
