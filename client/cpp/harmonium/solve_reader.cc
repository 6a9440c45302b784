#include "harmonium/solve_reader.h"

namespace harmonium {
namespace {

// Keeps `result` as what the answer would be if the call were cancelled now.
void Remember(v1::Progress& progress, v1::Result& result) {
  result.set_seed(progress.seed());
  result.set_solve_seconds(progress.elapsed_seconds());
  result.set_work(progress.work());
  if (progress.infeasible()) result.set_status(v1::STATUS_INFEASIBLE);
  if (!progress.has_solution()) return;
  result.MergeFrom(progress.about());
  if (progress.best_violation() == 0) result.set_status(v1::STATUS_FEASIBLE);
  result.set_objective(progress.solution().objective());
  result.mutable_solution()->Swap(progress.mutable_solution());
}

}  // namespace

SolveReader::SolveReader(const CallOptions& options) : options_(options) {
  result_.set_status(v1::STATUS_NO_SOLUTION_FOUND);
  result_.set_stop_reason(v1::STOP_REASON_CANCELLED);
}

void SolveReader::Take(v1::SolveResponse& response) {
  if (response.has_result()) {
    result_.Swap(response.mutable_result());
    answered_ = true;
  } else if (response.has_progress()) {
    if (options_.on_progress) options_.on_progress(response.progress());
    Remember(*response.mutable_progress(), result_);
  }
}

absl::StatusOr<v1::Result> SolveReader::Finish(const absl::Status& status) && {
  if (answered_ || (absl::IsCancelled(status) && options_.stop.stop_requested()))
    return std::move(result_);
  return status;
}

}  // namespace harmonium
