#include "core/anneal/strand.h"

#include <cmath>

namespace harmonium {

Strand::Strand(const Model& model, const RunOptions& options, uint32_t index, uint32_t count)
    : model_(model),
      index_(index),
      count_(count),
      random_(options.seed, index),
      borrow_(options.borrow),
      elite_(options.solution_count) {
  const Limits& limits = options.limits;
  open_ended_ = limits.target || limits.stall || !(limits.time || limits.work);
  if (limits.target) {
    // The slack forgives the rounding of a sum of fractions, and never a whole unit.
    target_ = model.Signed(*limits.target) + std::min(0.25, 1e-12 * std::abs(*limits.target));
  }
}

bool Strand::NearTarget(Score score) const {
  return std::isfinite(target_) && score.feasible() &&
         score.energy <= target_ + 1e-6 * (1 + std::abs(target_));
}

void Strand::Report(Solution solution) {
  assert(solution.values.size() == model_.size());
  assert(!std::isnan(solution.score.energy) && solution.score.violation >= 0);
  model_.Normalize(solution.values);
  // A search's running totals drift, so only the true score may decide that the target is met.
  if (!solution.rescored && NearTarget(solution.score)) {
    solution.score = model_.Evaluate(solution.values);
    solution.rescored = true;
  }
  if (ReachesTarget(solution.score)) EndSlice();
  has_news_ |= elite_.Add(std::make_shared<Solution>(std::move(solution)));
}

}  // namespace harmonium
