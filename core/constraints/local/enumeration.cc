// Tries every assignment of a tiny model, in the order of an odometer, so that most steps change
// one variable. That proves the optimum sooner than any other tactic could set itself up.

#include "core/base/tuning.h"
#include "core/constraints/local/state.h"
#include "core/constraints/tactics.h"

namespace harmonium::constraints {
namespace {

struct Tuning {
  static constexpr const char* kName = "constraints.enumeration";

  // The most ticks that trying every assignment may take.
  OURS(double, most_work, 4e6);
};
const Tuning kTuning;

}  // namespace

bool FitsEnumeration(const ConstraintModel& model, const Choices& choices) {
  const Ticks most_work = kTuning.most_work;
  double count = 1;
  double free = 0;
  for (uint32_t variable = 0; variable < model.size() && count < most_work; ++variable) {
    count *= static_cast<double>(choices.span(variable));
    free += choices.fixed(variable) ? 0 : 1;
  }
  return free == 0 || count * (30 + std::min(model.evaluation_cost() / free, 200.0)) <= most_work;
}

Task<> Enumerate(Tally& tally) {
  const Choices& choices = tally.choices();
  Strand& strand = tally.strand();
  Values lowest(tally.model().size());
  std::vector<uint32_t> wheels;
  for (uint32_t variable = 0; variable < lowest.size(); ++variable) {
    lowest[variable] = choices.low(variable);
    if (!choices.fixed(variable)) wheels.push_back(variable);
  }
  const auto state = co_await State::Create(tally.model(), choices, std::move(lowest), strand);
  const Values& now = state->board.now;
  for (size_t carried = 0; !tally.concluded();) {
    if (tally.Wants(state->score())) co_await tally.Offer(now);
    for (carried = 0; carried < wheels.size(); ++carried) {
      const uint32_t wheel = wheels[carried];
      const bool wraps = now[wheel] == choices.high(wheel);
      state->Propose(wheel, wraps ? choices.low(wheel) : choices.Nearest(wheel, now[wheel] + 1));
      if (!wraps) break;
    }
    if (carried == wheels.size()) break;
    state->Commit();
    co_await strand.Spend(state->TakeTicks());
  }
  tally.Conclude();
}

}  // namespace harmonium::constraints
