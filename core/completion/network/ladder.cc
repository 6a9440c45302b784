#include "core/completion/network/ladder.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/tuning.h"

namespace harmonium::completion {
namespace {

struct Tuning {
  static constexpr const char* kName = "completion.ladder";

  // What a pair that always refuses counts as, so that its distance is finite.
  OURS(double, most_refusal, 0.9);
  // Each pair is credited with these.
  OURS(double, prior_refusals, 0.1);
  // Out of this many tries.
  OURS(double, prior_tries, 0.2);
  // The rungs for each unit of the whole barrier.
  OURS(double, rungs_per_barrier, 1.3);
  // And this many more.
  OURS(double, spare_rungs, 1.5);
};
const Tuning kTuning;

}  // namespace

Ladder::Ladder(double cold, double hot, size_t rungs) : refusals_(rungs), tries_(rungs) {
  for (size_t rung = 0; rung < rungs; ++rung) {
    coldness_.push_back(std::pow(cold / hot, rung / (rungs - 1.0)) / cold);
  }
}

void Ladder::Respace(size_t most) {
  std::vector<double> barrier = {0};
  for (size_t rung = 0; rung + 1 < size(); ++rung) {
    // A rate of refusal saturates at one, where the real distance goes on growing.
    barrier.push_back(barrier.back() - std::log(1 - kTuning.most_refusal *
                                                        (refusals_[rung] + kTuning.prior_refusals) /
                                                        (tries_[rung] + kTuning.prior_tries)));
  }
  const auto rungs = static_cast<size_t>(std::clamp<double>(
      kTuning.rungs_per_barrier * barrier.back() + kTuning.spare_rungs, 2, most));
  std::vector<double> spaced;
  for (size_t rung = 0, below = 0; rung < rungs; ++rung) {
    const double height = barrier.back() * rung / (rungs - 1.0);
    while (below + 2 < size() && barrier[below + 1] < height) ++below;
    const double part = (height - barrier[below]) / (barrier[below + 1] - barrier[below]);
    spaced.push_back(std::lerp(coldness_[below], coldness_[below + 1], part));
  }
  coldness_ = std::move(spaced);
  refusals_.assign(rungs, 0);
  tries_.assign(rungs, 0);
}

}  // namespace harmonium::completion
