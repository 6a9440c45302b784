#include <numeric>

#include "core/quadratic/search/fusion.h"
#include "core/quadratic/search/merger.h"
#include "tests/support/quadratic.h"
#include "tests/support/runs.h"

namespace harmonium::quadratic {
namespace {

TEST(AutomaticSearch, SmallProblemsAreProvedAndMatchBruteForce) {
  Random random(1);
  for (int trial = 0; trial < 160; ++trial) {
    // From trees, which simplify away whole, to dense graphs.
    const uint32_t size = 2 + random.Below(10);
    Spec spec = RandomSpec(static_cast<Form>(trial % 4), size, size * (1 + random.Below(4)),
                           random.Coin(), random, random.Coin() ? Real : SmallInteger);
    if (trial % 3 == 0) spec.clamps = {{1, StateNumber(spec, trial)[1]}};
    const Outcome outcome = Solve(Build(spec));
    ASSERT_EQ(outcome.verdict, Verdict::kOptimal);
    ASSERT_EQ(outcome.stop_reason, StopReason::kProof);
    ASSERT_TRUE(outcome.model->CheckStart(outcome.solutions[0].values).ok());
    ASSERT_NEAR(EnergyOf(spec, outcome.solutions[0].values), BruteForce(spec)[0], 1e-12) << trial;
  }
}

TEST(AutomaticSearch, TheRunnersUpOfASmallProblemAreExact) {
  Random random(2);
  const Spec spec = RandomSpec(Form::kQubo, 13, 20, true, random);
  const std::vector<double> truth = BruteForce(spec);
  const Outcome outcome = Solve(Build(spec), {.solution_count = 40});
  ASSERT_EQ(outcome.solutions.size(), 40);
  for (size_t k = 0; k < 40; ++k) EXPECT_EQ(outcome.solutions[k].score.energy, truth[k]);
}

TEST(AutomaticSearch, ACutAndItsMirrorImageAreOneSolution) {
  const Spec triangle{.form = Form::kMaxCut, .size = 3, .terms = {{0, 1, 1}, {1, 2, 1}, {0, 2, 1}}};
  EXPECT_EQ(Solve(Build(triangle), {.solution_count = 10}).solutions.size(), 4);
}

TEST(AutomaticSearch, AProofFollowsAnnealingWhereItIsAffordable) {
  Random random(3);
  const auto model = Build(RandomSpec(Form::kIsing, 26, 400, true, random));
  const Outcome proved = Solve(model);
  EXPECT_EQ(proved.verdict, Verdict::kOptimal);
  const Outcome hurried = Solve(model, WithWork(3));
  EXPECT_EQ(hurried.verdict, Verdict::kFeasible);
  EXPECT_EQ(ObjectiveOf(hurried), ObjectiveOf(proved));
}

TEST(AutomaticSearch, TrivialProblemsAreSolvedAtOnce) {
  const auto solved = [](const Spec& spec) {
    const Outcome outcome = Solve(Build(spec));
    EXPECT_EQ(outcome.verdict, Verdict::kOptimal);
    return ObjectiveOf(outcome);
  };
  EXPECT_EQ(solved({.offset = 4}), 4);
  EXPECT_EQ(solved({.size = 1, .linear = {2}}), -2);
  EXPECT_EQ(solved({.size = 50, .terms = {{3, 4, 0}}}), 0);
  EXPECT_EQ(solved({.size = 2, .terms = {{0, 1, 3}}, .clamps = {{0, 1}, {1, 1}}}), 3);
  Spec weak{.size = 100};
  for (int i = 0; i < 100; ++i) weak.linear.push_back(i % 2 == 0 ? 0.001 : -0.001);
  EXPECT_NEAR(solved(weak), -0.1, 1e-15);
  Random random(4);
  const Spec independent = RandomSpec(Form::kIsing, 10'000, 0, true, random);
  double ground = independent.offset;
  for (const double field : independent.linear) ground -= std::abs(field);
  EXPECT_EQ(solved(independent), ground);
}

// Couplings that all agree with one hidden state, which is therefore the ground state.
std::pair<Spec, double> Planted(uint32_t size, size_t terms, double scale, Random& random) {
  Spec spec = RandomSpec(Form::kIsing, size, terms, false, random, Real);
  const Spins hidden = RandomSpins(size, random);
  spec.offset = 0;
  for (auto& [i, j, weight] : spec.terms)
    weight = -std::abs(weight) * scale * hidden[i] * hidden[j];
  return {spec, EnergyOf(spec, Values(hidden.begin(), hidden.end()))};
}

TEST(AutomaticSearch, FindsAPlantedStateAtAnyScaleAndDensity) {
  Random random(5);
  for (const double scale : {1e-9, 1.0, 1e9}) {
    for (const size_t terms : {900, 40'000}) {
      const auto [spec, ground] = Planted(300, terms, scale, random);
      EXPECT_NEAR(ObjectiveOf(Solve(Build(spec), WithWork(8))) / ground, 1, 1e-12);
    }
  }
}

TEST(AutomaticSearch, ScalingAProblemKeepsItsAnswer) {
  Random random(6);
  const Spec spec = RandomSpec(Form::kMaxCut, 120, 900, false, random);
  const double best = ObjectiveOf(Solve(Build(spec), WithWork(15)));
  for (const double scale : {1e-9, 1e9}) {
    Spec scaled = spec;
    scaled.offset *= scale;
    for (Term& term : scaled.terms) term.weight *= scale;
    EXPECT_NEAR(ObjectiveOf(Solve(Build(scaled), WithWork(15))) / scale, best, 1e-6);
  }
}

void AddOneHot(Spec& spec, uint32_t first, uint32_t stride, uint32_t count) {
  constexpr double kPenalty = 1e6;
  spec.offset += kPenalty;
  for (uint32_t a = 0; a < count; ++a) {
    spec.linear[first + a * stride] -= kPenalty;
    for (uint32_t b = 0; b < a; ++b)
      spec.terms.push_back({first + a * stride, first + b * stride, 2 * kPenalty});
  }
}

TEST(AutomaticSearch, OptimisesSmallCostsBesideHugePenalties) {
  // An 8 × 8 assignment: no single flip, and no change within one group, keeps it feasible.
  constexpr uint32_t kSide = 8;
  Random random(7);
  Spec spec{.form = Form::kQubo, .size = kSide * kSide};
  for (uint32_t i = 0; i < spec.size; ++i) spec.linear.push_back(random.Below(50));
  std::vector<uint32_t> task(kSide);
  std::iota(task.begin(), task.end(), 0);
  double cheapest = kInfinity;
  do {
    double cost = 0;
    for (uint32_t row = 0; row < kSide; ++row) cost += spec.linear[row * kSide + task[row]];
    cheapest = std::min(cheapest, cost);
  } while (std::ranges::next_permutation(task).found);
  for (uint32_t k = 0; k < kSide; ++k) {
    AddOneHot(spec, k * kSide, 1, kSide);
    AddOneHot(spec, k, kSide, kSide);
  }
  EXPECT_EQ(ObjectiveOf(Solve(Build(spec))), cheapest);
}

TEST(AutomaticSearch, NeverEndsWorseThanItsWarmStart) {
  Random random(8);
  const auto model = Build(RandomSpec(Form::kQubo, 1500, 6000, true, random, Real));
  const Outcome thorough = Solve(model, WithWork(40));
  RunOptions options = WithWork(1, 2);
  EXPECT_GT(ObjectiveOf(Solve(model, options)), ObjectiveOf(thorough));
  options.warm_start = thorough.solutions[0].values;
  EXPECT_LE(ObjectiveOf(Solve(model, options)), ObjectiveOf(thorough));
}

TEST(CompoundMoves, KeepTheirEnergyEqualToAFullEvaluation) {
  Random random(9);
  for (int trial = 0; trial < 12; ++trial) {
    const auto model = Build(RandomSpec(Form::kIsing, 200, 400, trial % 2 == 0, random));
    const Ising& ising = model->ising();
    Strand strand(*model, {.seed = random.Bits()}, 0, 1);
    const auto energy = [&](const Spins& spins) {
      return Checkpoint().Run(strand, ising.Energy(spins, strand)).value();
    };
    const auto finish = [&](const Task<>& task) {
      while (!task.done()) strand.Advance(task);
    };
    std::vector<State> states(3);
    for (State& state : states) {
      state.spins = RandomSpins(200, random);
      state.energy = energy(state.spins);
    }
    State merged = states[0];
    Merger merger(ising);
    finish(merger.Merge(merged, states[1].spins, DrawWeakness(random), strand));
    EXPECT_EQ(merged.energy, energy(merged.spins));
    EXPECT_LT(merged.energy, states[0].energy);

    State fused = states[0];
    finish(Fuse(ising, fused, states, 2e5, strand));
    EXPECT_EQ(fused.energy, energy(fused.spins));
    EXPECT_LE(fused.energy, states[0].energy);

    FlipState current(ising);
    finish(current.MoveTo(fused.spins, strand));
    for (int flip = 0; flip < 100; ++flip) current.Flip(random.Below(200));
    EXPECT_EQ(current.state().energy, energy(current.state().spins));
  }
}

}  // namespace
}  // namespace harmonium::quadratic
