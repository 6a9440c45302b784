#include "core/anneal/rounds.h"

#include <algorithm>

#include "core/base/tuning.h"

namespace harmonium {
namespace {

struct Tuning {
  static constexpr const char* kName = "rounds";

  // Each round is this many times longer than the last, while early answers matter most.
  OURS(double, open_ended_growth, 2.5);
  // The same under a budget, where only the last round's answer matters.
  OURS(double, budgeted_growth, 6);
};
const Tuning kTuning;

}  // namespace

double Round::Phase() {
  const Ticks step = strand_.spent() - seen_;
  seen_ = strand_.spent();
  const Ticks left = std::min(end_ - seen_, strand_.remaining() - reserve_);
  // What is left of the cooling is spread over what is left of the work.
  phase_ = left <= 0 ? 1 : phase_ + (1 - phase_) * step / (step + left);
  return phase_;
}

Ticks RoundPlan::Next(const Strand& strand) {
  const double growth = strand.open_ended() ? kTuning.open_ended_growth : kTuning.budgeted_growth;
  const Ticks length = std::min(next_, longest_);
  next_ = length * growth;
  // A round that would leave too little for a longer one takes the rest.
  const bool last = strand.remaining() < length + std::min(next_, longest_);
  return last ? std::max(length, 2 * strand.remaining()) : length;
}

}  // namespace harmonium
