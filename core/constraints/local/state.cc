#include "core/constraints/local/state.h"

#include <algorithm>

#include "core/constraints/local/track.h"

namespace harmonium::constraints {

Task<std::unique_ptr<State>> State::Create(const ConstraintModel& model, const Domains& domains,
                                           Values start, Pace& pace, Tracking track) {
  std::unique_ptr<State> state(new State(model, domains, start));
  Assignment& assignment = state->assignment;
  co_await pace.ForEach(model.constraints().size(), [&](size_t k) {
    const Constraint& constraint = model.constraints()[k];
    if (track) {
      track(constraint, *state);
    } else {
      TrackRule(*constraint.rule, model.ScopeOf(constraint), constraint.weight, *state);
    }
    return 5 * constraint.rule->cost(model.ScopeOf(constraint)) + state->TakeTicks();
  });

  state->watchers_of_.resize(model.size());
  const auto index = [&](uint8_t bit, auto& tracker) -> Task<> {
    co_await tracker.Index(assignment, pace);
    co_await pace.ForEach(model.size(), 2, [&](size_t variable) {
      if (tracker.Watches(variable)) state->watchers_of_[variable] |= bit;
    });
  };
  co_await index(kCosts, state->costs);
  co_await index(kSums, state->sums);
  co_await index(kComparisons, state->comparisons);
  co_await index(kCounts, state->counts);
  co_await index(kRuns, state->runs);
  co_await index(kRecounts, state->recounts);
  for (const uint32_t entry : assignment.violations.soft()) {
    const auto bit = BitOf(assignment.violations[entry].tracker);
    state->last_with_costs_ = std::max(state->last_with_costs_, bit);
  }
  co_await state->ReadEnergy(pace);
  state->follows_model_ = track == nullptr;
  co_return state;
}

Task<> State::ReadEnergy(Pace& pace) {
  const Score score = co_await model_.Evaluate(assignment.now, pace);
  energy_ = score.energy;
}

void State::Commit() {
  energy_ += Walk<true>(kInfinity).energy;
  for (const uint32_t variable : assignment.moved)
    assignment.now[variable] = assignment.next[variable];
  Drop();
  assert(!follows_model_ || !AuditIsDue(model_.evaluation_cost()) ||
         model_.Confirms(assignment.now, score()));
}

Task<> State::MoveTo(const Values& values, Pace& pace) {
  co_await pace.ForEach(values.size(), [&](size_t variable) {
    Propose(variable, values[variable]);
    Commit();
    return TakeTicks();
  });
  co_await ReadEnergy(pace);
}

Change State::RepairMove(uint32_t entry, Random& random) {
  const uint32_t item = assignment.violations[entry].item;
  switch (assignment.violations[entry].tracker) {
    case Tracker::kSums:
      return sums.RepairMove(item, assignment, random);
    case Tracker::kComparisons:
      return comparisons.RepairMove(item, assignment, random);
    case Tracker::kCounts:
      return counts.RepairMove(item, assignment, random);
    case Tracker::kRuns:
      return runs.RepairMove(item, assignment, random);
    case Tracker::kRecounts:
      break;
  }
  return recounts.RepairMove(item, assignment, random);
}

}  // namespace harmonium::constraints
