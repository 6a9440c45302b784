// Tries every assignment of a tiny model, in the order of an odometer, so that most steps change
// one variable. That proves the optimum sooner than any other tactic could set itself up.

#include "core/base/tuning.h"
#include "core/constraints/local/state.h"
#include "core/constraints/local/tactics.h"

namespace harmonium::constraints {
namespace {

struct Tuning {
  static constexpr const char* kName = "constraints.enumeration";

  // The most ticks that trying every assignment may take.
  OURS(double, most_work, 4e6);
};
const Tuning kTuning;

}  // namespace

bool FitsEnumeration(const ConstraintModel& model, const Domains& domains) {
  const Ticks most_work = kTuning.most_work;
  double count = 1;
  double free = 0;
  for (uint32_t variable = 0; variable < model.size() && count < most_work; ++variable) {
    count *= static_cast<double>(domains.span(variable));
    free += domains.fixed(variable) ? 0 : 1;
  }
  return free == 0 || count * (30 + std::min(model.evaluation_cost() / free, 200.0)) <= most_work;
}

Task<> Enumerate(Incumbent& incumbent) {
  const Domains& domains = incumbent.domains();
  Strand& strand = incumbent.strand();
  Values lowest(incumbent.model().size());
  std::vector<uint32_t> wheels;
  for (uint32_t variable = 0; variable < lowest.size(); ++variable) {
    lowest[variable] = domains.low(variable);
    if (!domains.fixed(variable)) wheels.push_back(variable);
  }
  const auto state = co_await State::Create(incumbent.model(), domains, std::move(lowest), strand);
  const Values& now = state->assignment.now;
  for (size_t carried = 0; !incumbent.concluded();) {
    if (incumbent.Wants(state->score())) co_await incumbent.Offer(now);
    for (carried = 0; carried < wheels.size(); ++carried) {
      const uint32_t wheel = wheels[carried];
      const bool wraps = now[wheel] == domains.high(wheel);
      state->Propose(wheel, wraps ? domains.low(wheel) : domains.Nearest(wheel, now[wheel] + 1));
      if (!wraps) break;
    }
    if (carried == wheels.size()) break;
    state->Commit();
    co_await strand.Spend(state->TakeTicks());
  }
  incumbent.Conclude();
}

}  // namespace harmonium::constraints
