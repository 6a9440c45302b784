#include <cmath>
#include <map>

#include "tests/support/quadratic.h"
#include "tests/support/runs.h"

namespace harmonium::quadratic {
namespace {

using testing::ElementsAre;

TEST(Descent, FollowsHopfieldsRuleAndNeverRaisesTheEnergy) {
  Random random(1);
  for (int trial = 0; trial < 30; ++trial) {
    const Spec spec = RandomSpec(Form::kHopfield, 25, 80, true, random);
    const Values start = StateNumber(spec, random.Below(1 << 25));
    Values units = start;
    for (Values before; before != units;) {
      before = units;
      for (uint32_t i = 0; i < spec.size; ++i) {
        double input = 0;
        for (const auto& [a, b, w] : spec.terms)
          input += a == i ? w * units[b] : (b == i ? w * units[a] : 0);
        const double energy = EnergyOf(spec, units);
        units[i] = input >= spec.linear[i] ? 1 : 0;
        ASSERT_LE(EnergyOf(spec, units), energy);
      }
    }
    const Outcome outcome = Solve(Build(spec), {.warm_start = start, .method = Method::kDescent});
    EXPECT_EQ(outcome.stop_reason, StopReason::kFinished);
    EXPECT_EQ(outcome.solutions[0].values, units);
  }
}

TEST(Descent, AnInputThatEqualsItsThresholdTurnsTheUnitOn) {
  const auto model = Build({.form = Form::kHopfield,
                            .size = 3,
                            .terms = {{0, 1, 0.3}, {1, 2, 0.9}},
                            .linear = {-1, 0.3, 5}});
  EXPECT_THAT(
      Solve(model, {.warm_start = {1, 0, 0}, .method = Method::kDescent}).solutions[0].values,
      ElementsAre(1, 1, 0));
}

TEST(FlipFlop, SettlesOneUnitAtATimeButCyclesWhenUpdatedTogether) {
  const auto model =
      Build({.form = Form::kHopfield, .size = 2, .terms = {{0, 1, 1}}, .linear = {0.5, 0.5}});
  const Outcome settled = Solve(model, {.warm_start = {0, 1}, .method = Method::kDescent});
  EXPECT_THAT(settled.solutions[0].values, ElementsAre(1, 1));
  EXPECT_EQ(ObjectiveOf(settled), 0);

  const Outcome cycling = Solve(model, {.warm_start = {0, 1}, .method = Method::kSynchronous});
  EXPECT_EQ(cycling.stop_reason, StopReason::kLimitCycle);
  ASSERT_EQ(cycling.recorded.size(), 2);
  EXPECT_THAT(cycling.recorded[0].values, ElementsAre(0, 1));
  EXPECT_THAT(cycling.recorded[1].values, ElementsAre(1, 0));
  EXPECT_EQ(ObjectiveOf(cycling), 0.5);

  EXPECT_EQ(Solve(model, {.warm_start = {0, 0}, .method = Method::kSynchronous}).stop_reason,
            StopReason::kFinished);
}

TEST(Boltzmann, EveryRuleAndScheduleReachesASmallOptimum) {
  Random random(2);
  Spec spec = RandomSpec(Form::kQubo, 12, 50, true, random);
  spec.clamps = {{3, 1}};
  const double optimum = BruteForce(spec)[0];
  using enum ScheduleShape;
  for (const AcceptanceRule rule : {AcceptanceRule::kLogistic, AcceptanceRule::kMetropolis}) {
    for (const ScheduleShape shape : {kGeometric, kLinear, kLogarithmic, kPiecewise}) {
      RunOptions options{.method = Method::kBoltzmann, .dynamics = {rule, shape}};
      EXPECT_EQ(ObjectiveOf(Solve(Build(spec), options)), optimum);
      options.dynamics.temperatures = {6, 0.5};
      options.dynamics.sweeps = 1000;
      const Outcome outcome = Solve(Build(spec), options);
      EXPECT_EQ(outcome.stop_reason, StopReason::kFinished);
      EXPECT_EQ(outcome.verdict, Verdict::kFeasible);
      EXPECT_EQ(ObjectiveOf(outcome), optimum);
    }
  }
}

// Pearson's statistic for samples drawn at one temperature, against the exact law at another.
double ChiSquared(const Spec& spec, AcceptanceRule rule, double drawn_at, double expected_at) {
  constexpr uint32_t kSamples = 8000;
  const Dynamics dynamics{.rule = rule, .temperatures = {drawn_at}, .sample_count = kSamples};
  std::map<Values, double> seen;
  for (const Solution& sample :
       Solve(Build(spec), {.method = Method::kSampling, .dynamics = dynamics}).recorded) {
    ++seen[sample.values];
  }
  double partition = 0;
  for (const double energy : BruteForce(spec)) partition += std::exp(-energy / expected_at);
  double statistic = 0;
  for (uint32_t bits = 0; bits < 16; ++bits) {
    const Values state = StateNumber(spec, bits);
    const double expected = kSamples * std::exp(-EnergyOf(spec, state) / expected_at) / partition;
    statistic += std::pow(seen[state] - expected, 2) / expected;
  }
  return statistic;
}

TEST(Sampling, FrequenciesMatchTheBoltzmannDistribution) {
  constexpr double kCritical = 37.7;  // 15 degrees of freedom, p = 0.001.
  Random random(3);
  for (const AcceptanceRule rule : {AcceptanceRule::kLogistic, AcceptanceRule::kMetropolis}) {
    for (const Form form : {Form::kIsing, Form::kHopfield, Form::kMaxCut}) {
      const Spec spec = RandomSpec(form, 4, 8, true, random, Real);
      EXPECT_LT(ChiSquared(spec, rule, 2, 2), kCritical);
      EXPECT_GT(ChiSquared(spec, rule, 2, 1.2), kCritical);
    }
    // Metropolis accepts every flip here, and must still reach both odd and even states.
    EXPECT_LT(ChiSquared({.size = 4}, rule, 1, 1), kCritical);
  }
}

}  // namespace
}  // namespace harmonium::quadratic
