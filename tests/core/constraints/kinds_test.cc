// What every kind promises, each checked against plain evaluation.

#include <cmath>

#include "core/constraints/local/state.h"
#include "tests/support/constraints.h"
#include "tests/support/runs.h"

namespace harmonium::constraints {
namespace {

template <typename T>
T Finish(Pace& pace, Task<T> task) {
  return Checkpoint().Run(pace, std::move(task)).value();
}

void ExpectExactDeltas(const ConstraintModel& model, Random& random) {
  Pace pace;
  const Domains domains = Finish(pace, Domains::Create(model, pace));
  Values values(model.size());
  for (uint32_t k = 0; k < values.size(); ++k) values[k] = domains.low(k);
  const auto state = Finish(pace, State::Create(model, domains, values, pace));
  for (int move = 0; move < 60; ++move) {
    for (uint32_t count = 1 + random.Below(4); count > 0; --count) {
      const auto [variable, value] =
          state->assignment.AnyChange(random.Below(model.size()), random);
      state->Propose(variable, value);
    }
    const Score before = model.Evaluate(state->assignment.now);
    const Score after = model.Evaluate(state->assignment.next);
    const Delta delta = state->Weigh();
    ASSERT_EQ(delta.energy, after.energy - before.energy);
    ASSERT_EQ(delta.penalty, after.violation - before.violation);
    ASSERT_EQ(state->Weigh(1).total() <= 1, delta.total() <= 1);
    if (random.Coin()) state->Commit();
    state->Drop();
    ASSERT_EQ(state->score(), model.Evaluate(state->assignment.now));
  }
}

class EveryKind : public testing::TestWithParam<int> {
 protected:
  static Kind kind() { return static_cast<Kind>(GetParam()); }
};

INSTANTIATE_TEST_SUITE_P(, EveryKind, testing::Range(0, static_cast<int>(Kind::kAny) + 1));

TEST_P(EveryKind, AMovesDeltaEqualsAFullEvaluation) {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    // Long sequences span several words of bits.
    const int variables = seed % 25 == 0 && kind() == Kind::kSequence ? 300 : 8;
    for (const bool conditions : {false, true})
      ExpectExactDeltas(
          *RandomModel(
              {.kind = kind(), .variables = variables, .constraints = 4, .conditions = conditions},
              seed),
          random);
  }
}

TEST_P(EveryKind, PropagationAndBoundsLoseNoSolution) {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    const auto model =
        RandomModel({.kind = kind(), .variables = 5, .conditions = seed >= 100}, seed);
    Pace pace;
    Domains domains = Finish(pace, Domains::Create(*model, pace));
    const bool consistent = Finish(pace, domains.Propagate(*model, pace));
    ForEachAssignment(*model, [&](const Values& values) {
      const Score score = model->Evaluate(values);
      ASSERT_GE(score.energy, model->energy_lower_bound());
      if (!score.feasible()) return;
      ASSERT_TRUE(consistent);
      for (uint32_t k = 0; k < values.size(); ++k) ASSERT_TRUE(domains.Allows(k, values[k]));
    });
  }
}

// The amount of one hard constraint over all of the variables, which run from 0 to 3.
template <typename Rule>
double AmountOf(Rule rule, const Values& values) {
  Checkpoint checkpoint;
  Spec spec(false, checkpoint);
  EXPECT_TRUE(spec.variables().Add(*spec.variables().Range(0, 3), values.size()).ok());
  EXPECT_TRUE(spec.Add(&rule, spec.EveryVariable(), kHard, {}).ok());
  return ConstraintModel(std::move(spec)).Evaluate(values).violation;
}

TEST(Amounts, AreWhatTheManualSays) {
  EXPECT_EQ(AmountOf(Linear({2, 3}, 0, 4), {1, 3}), 7);
  EXPECT_EQ(AmountOf(Linear({0.1, 0.2}, 0.3, 0.3), {1, 1}), 0);
  EXPECT_EQ(AmountOf(AllDifferent(), {1, 1, 1, 2, 2}), 3);
  EXPECT_EQ(AmountOf(AllDifferent({0, 1}), {2, 1}), 1);
  EXPECT_EQ(AmountOf(Comparison(true, {2, 0}), {1, 3}), 0);
  EXPECT_EQ(AmountOf(Table({0, 1, 2, 3}, {5, 6}, 7), {2, 3}), 6);
  EXPECT_EQ(AmountOf(Table({0, 1, 2, 3}, {5, 6}, 7), {3, 2}), 7);

  const RunLimits three_or_four{{1, 2}, 3, 4};
  const Values week = {1, 0, 1, 2, 2, 1, 1, 1, 0, 2, 0};  // Runs of 1, 6 and 1.
  EXPECT_EQ(AmountOf(Sequence({three_or_four}, {}, false), week), 2 + 2 + 2);
  EXPECT_EQ(AmountOf(Sequence({three_or_four}, {}, true), week), 2 + 2);
  EXPECT_EQ(AmountOf(Sequence({}, {{1, 0}, {2, 1}}, false), week), 3);
}

}  // namespace
}  // namespace harmonium::constraints
