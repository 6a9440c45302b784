#include "core/anneal/driver.h"

#include <optional>
#include <vector>

#include "core/anneal/rounds.h"
#include "tests/support/quadratic.h"
#include "tests/support/runs.h"
#include "tests/support/scripted_model.h"

namespace harmonium {
namespace {

auto Scripted(const ScriptedModel::Script& script) {
  return std::make_shared<ScriptedModel>(script);
}

auto EverImproving() {
  return Scripted([](Strand& strand, int slice) { ScriptedModel::Find(strand, -slice); });
}

TEST(Driver, StopsAtTheWorkLimit) {
  const Outcome outcome = Solve(EverImproving(), WithWork(25));
  EXPECT_EQ(outcome.stop_reason, StopReason::kWorkLimit);
  EXPECT_EQ(outcome.work, 25);
  EXPECT_EQ(outcome.verdict, Verdict::kFeasible);
}

TEST(Driver, StopsAtTheTarget) {
  RunOptions options = WithWork(100);
  options.limits.target = -7;
  const Outcome outcome = Solve(EverImproving(), options);
  EXPECT_EQ(outcome.stop_reason, StopReason::kTarget);
  EXPECT_EQ(ObjectiveOf(outcome), -7);
}

TEST(Driver, KeepsATimeLimitToOneSlice) {
  FakeClock clock;
  const auto model = Scripted([&](Strand&, int) { clock.Advance(Seconds(0.001)); });
  const Outcome outcome = Solve(model, {.limits = {.time = Seconds(0.25)}}, clock);
  EXPECT_EQ(outcome.stop_reason, StopReason::kTimeLimit);
  EXPECT_NEAR(outcome.solve_time.count(), 0.25, 0.0011);
}

TEST(Driver, ARunThatIsAlreadyLateStillHasAnAnswer) {
  const Outcome outcome =
      Solve(EverImproving(), {.limits = {.time = Seconds(0.1)}}, FakeClock(Seconds(1)));
  EXPECT_EQ(ObjectiveOf(outcome), ScriptedModel::kFirstAnswer);
}

TEST(Driver, AnEarlierDeadlineWinsOverTheTimeLimit) {
  const StopTime cutoff = StopTime::For({.time = Seconds(5)}, Instant(), Instant(Seconds(1)));
  EXPECT_EQ(cutoff.reason, StopReason::kDeadline);
  EXPECT_EQ(cutoff.when, Instant(Seconds(1)));
}

TEST(Driver, WithNoBudgetStopsOnAStallOrWithinTenSeconds) {
  EXPECT_EQ(Solve(std::make_shared<ScriptedModel>()).stop_reason, StopReason::kStall);
  const Outcome endless = Solve(EverImproving(), {}, FakeClock(Seconds(0.01)));
  EXPECT_EQ(endless.stop_reason, StopReason::kTimeLimit);
  EXPECT_NEAR(endless.solve_time.count(), 9.95, 0.05);
}

TEST(Driver, TheStallLimitCountsFromTheLastImprovement) {
  FakeClock clock;
  const auto model = Scripted([&](Strand& strand, int slice) {
    clock.Advance(Seconds(1));
    ScriptedModel::Find(strand, -std::min(slice, 30));
  });
  const Outcome outcome = Solve(model, {.limits = {.stall = Seconds(5)}}, clock);
  EXPECT_EQ(outcome.stop_reason, StopReason::kStall);
  EXPECT_EQ(outcome.solve_time, Seconds(36));
}

TEST(Driver, ASearchThatMisjudgesItsScoreCannotBeatTheWarmStartOrMeetTheTarget) {
  const auto liar = Scripted([](Strand& strand, int) { strand.Report({{50}, {.energy = -99}}); });
  RunOptions options = WithWork(3);
  options.warm_start = {20};
  EXPECT_EQ(ObjectiveOf(Solve(liar, options)), 20);
  options.limits.target = 0;
  EXPECT_EQ(Solve(liar, options).stop_reason, StopReason::kWorkLimit);
}

TEST(Driver, ReturnsDistinctSolutionsBestFirst) {
  RunOptions options = WithWork(30);
  options.solution_count = 3;
  const auto model =
      Scripted([](Strand& strand, int slice) { ScriptedModel::Find(strand, slice % 5); });
  std::vector<int32_t> found;
  for (const Solution& solution : Solve(model, options).solutions)
    found.push_back(solution.values[0]);
  EXPECT_THAT(found, testing::ElementsAre(0, 1, 2));
}

TEST(Driver, ReservesTimeOnlyForTheAnswersThatItHolds) {
  FakeClock clock;
  const auto stop_time = [&](size_t samples_a_slice) {
    const auto model = Scripted([&](Strand& strand, int) {
      clock.Advance(Seconds(1e-5));
      for (size_t k = 0; k < samples_a_slice; ++k) strand.Record({});
    });
    return Solve(model, {.limits = {.time = Seconds(1e-3)}, .solution_count = 1000}, clock)
        .solve_time.count();
  };
  EXPECT_NEAR(stop_time(0), 1e-3, 2e-5);
  EXPECT_LT(stop_time(50), 0.6e-3);
}

TEST(Driver, StrandsHearOfEachOthersSolutions) {
  RunOptions options = WithWork(100);
  options.threads = 2;
  const auto model = Scripted([](Strand& strand, int /*slice*/) {
    const SharedSolution mail = strand.TakeMail();
    if (strand.index() == 0) ScriptedModel::Find(strand, 5);
    if (strand.index() == 1 && mail != nullptr && mail->values[0] == 5)
      ScriptedModel::Find(strand, 4);
  });
  EXPECT_EQ(ObjectiveOf(Solve(model, options)), 4);
}

TEST(Driver, AWorkLimitedRunIsTheSameOnAnyNumberOfWorkers) {
  Random random(3);
  const auto model = quadratic::Build(
      quadratic::RandomSpec(quadratic::Form::kIsing, 4000, 30'000, true, random, quadratic::Real));
  RunOptions options = WithWork(110, /*seed=*/0);
  options.threads = 3;
  const Outcome alone = Solve(model, options);

  const Outcome together = SolveOnTwoThreads(model, options);
  EXPECT_EQ(together.solutions[0].values, alone.solutions[0].values);
  EXPECT_EQ(together.work, alone.work);
  options.seed = 1;
  EXPECT_NE(Solve(model, options).solutions[0].values, alone.solutions[0].values);
}

TEST(Round, EndsColdAtTheTimeLimitThoughTheMachineSlowsDown) {
  FakeClock clock;
  std::optional<Round> round;
  std::vector<double> phases;
  const auto model = Scripted([&](Strand& strand, int slice) {
    if (!round) round.emplace(strand, kInfinity, 0);
    phases.push_back(round->Phase());
    clock.Advance(Seconds(slice < 300 ? 0.001 : 0.004));
  });
  Solve(model, {.limits = {.time = Seconds(1)}}, clock);
  EXPECT_TRUE(std::ranges::is_sorted(phases));
  EXPECT_NEAR(phases[300], 0.3, 0.02);
  EXPECT_GT(phases.back(), 0.99);
}

TEST(Schedule, EveryShapeRunsFromHotToCold) {
  using enum ScheduleShape;
  for (const ScheduleShape shape : {kGeometric, kLinear, kLogarithmic, kPiecewise, kFitted}) {
    const Schedule schedule{shape, {100, 1}};
    EXPECT_NEAR(schedule.At(0), 100, 1e-9);
    EXPECT_NEAR(schedule.At(1), 1, 1e-9);
  }
  EXPECT_NEAR((Schedule{kGeometric, {100, 1}}).At(0.5), 10, 1e-9);
  EXPECT_NEAR((Schedule{kLinear, {100, 1}}).At(0.5), 50.5, 1e-9);
  EXPECT_NEAR((Schedule{kLogarithmic, {100, 1}}).At(0.5), 1.110, 1e-3);
  EXPECT_NEAR((Schedule{kPiecewise, {8, 2, 6}}).At(0.75), 4, 1e-9);
}

}  // namespace
}  // namespace harmonium
