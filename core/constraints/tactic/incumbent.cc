#include "core/constraints/tactic/incumbent.h"

#include <algorithm>
#include <utility>

#include "core/base/tuning.h"

namespace harmonium::constraints {
namespace {

struct Tuning {
  static constexpr const char* kName = "incumbent";

  // A search offers a solution at most once in the time of this many evaluations, so that scoring
  // stays a small part of the work.
  OURS(double, evaluations_apart, 12);
};
const Tuning kTuning;

}  // namespace

Incumbent::Incumbent(const ConstraintModel& model, const Domains& domains, Strand& strand,
                     Solution start)
    : model_(model), domains_(domains), strand_(strand), best_(std::move(start)) {
  RaiseLowerBound(model.energy_lower_bound());
}

bool Incumbent::Due(Score score) const {
  const Ticks interval = kTuning.evaluations_apart *
                         (model_.evaluation_cost() + 10 * static_cast<Ticks>(model_.size()));
  return MeetsLowerBound(score) || strand_.NearTarget(score) ||
         strand_.spent() - offered_at_ >= std::min(interval, strand_.remaining() / 2);
}

Task<> Incumbent::Offer(Values values) {
  assert(values.size() == model_.size());
  const Score score = co_await model_.Evaluate(values, strand_);
  if (score <= best_.score) best_ = {values, score, true};
  if (Wants(score)) strand_.Report({std::move(values), score, true});
  if (MeetsLowerBound(strand_.cutoff())) Conclude();
  offered_at_ = strand_.spent();
  co_await strand_.Spend(200 + 2 * static_cast<Ticks>(model_.size()));
}

void Incumbent::ReadMail() {
  const SharedSolution mail = strand_.TakeMail();
  if (mail == nullptr || mail->score >= best_.score) return;
  // Only a warm start that breaks a constraint can lie outside the domains.
  for (uint32_t variable = 0; variable < model_.size(); ++variable) {
    if (!domains_.Allows(variable, mail->values[variable])) return;
  }
  best_ = *mail;
  strand_.Report(best_);
}

void Incumbent::RaiseLowerBound(double energy) {
  lower_bound_ = std::max(lower_bound_, energy);
  if (!model_.Limited({0, lower_bound_}).feasible()) lower_bound_ = kInfinity;
  strand_.RaiseLowerBound(lower_bound_);
  if (MeetsLowerBound(strand_.cutoff())) Conclude();
}

void Incumbent::Refute(Conflict conflict) {
  explained_ = true;
  strand_.Explain(std::move(conflict));
  RaiseLowerBound(kInfinity);
}

void Incumbent::Conclude() {
  concluded_ = true;
  if (best_.score.feasible()) {
    strand_.End(Ending::kOptimal);
    return;
  }
  lower_bound_ = kInfinity;
  strand_.RaiseLowerBound(kInfinity);
}

}  // namespace harmonium::constraints
