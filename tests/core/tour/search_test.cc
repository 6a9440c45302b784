#include <cmath>
#include <numbers>

#include "tests/support/runs.h"
#include "tests/support/tours.h"

namespace harmonium::tour {
namespace {

absl::Status Check(const Spec& spec) {
  Checkpoint checkpoint;
  return TourModel::Create(spec, checkpoint).status();
}

double Proved(const Spec& spec) {
  const Outcome outcome = Solve(Build(spec));
  EXPECT_EQ(outcome.verdict, Verdict::kOptimal);
  return ObjectiveOf(outcome);
}

TEST(TourModel, RefusesBadInputAndNamesTheField) {
  const Spec good = WithPoints({{0, 0}, {1, 0}, {1, 1}});
  const auto with = [&](auto change) {
    Spec spec = good;
    change(spec);
    return Check(spec);
  };
  EXPECT_THAT(Check(WithPoints({{0, NAN}})), IsRefusal("points.y[0]"));
  EXPECT_THAT(Check(WithPoints({{91, 0}}, Metric::kGreatCircle)), IsRefusal("latitude[0]"));
  EXPECT_THAT(Check({.distances = {Metric::kMatrix, 2, {}, {0, -kInfinity, 1, 0}}}),
              IsRefusal("distances[1]"));
  EXPECT_THAT(Check({.distances = {Metric::kMatrix, 2, {}, {0, 0x1p53, 1, 0}}}), IsRefusal("2^53"));
  EXPECT_THAT(with([](Spec& s) { s.start = 3; }), IsRefusal("start: 3 is out of range"));
  EXPECT_THAT(with([](Spec& s) { s.required = {{1, 3}}; }), IsRefusal("required.to[0]"));
  EXPECT_THAT(with([](Spec& s) { s.forbidden = {{1, 1}}; }), IsRefusal("two different stops"));
  EXPECT_THAT(with([](Spec& s) { s.names = {"a", "b", "a"}; }), IsRefusal("names[2]"));
  EXPECT_THAT(Build(good)->CheckStart({0, 0}), IsRefusal("visited twice"));
  EXPECT_THAT(Build(good)->CheckStart({3}), IsRefusal("out of range"));
}

TEST(TourModel, GreatCirclesCrossTheDateLineAndThePole) {
  const double degree = geometry::kEarthRadius * std::numbers::pi / 180;
  EXPECT_NEAR(Proved(WithPoints({{0, 179.5}, {0, -179.5}}, Metric::kGreatCircle)), 2 * degree,
              1e-9);
  EXPECT_NEAR(Proved(WithPoints({{89, 10}, {89, -170}}, Metric::kGreatCircle)), 4 * degree, 1e-9);
}

TEST(ExactTours, DegenerateLayoutsAreProvedAtOnce) {
  EXPECT_EQ(Proved(WithPoints({})), 0);
  EXPECT_EQ(Proved(WithPoints({{1, 1}})), 0);
  EXPECT_EQ(Proved(WithPoints({{0, 0}, {3, 4}})), 10);
  EXPECT_EQ(Proved(WithPoints({{0, 0}, {3, 4}, {3, 0}})), 12);
  EXPECT_NEAR(Proved(WithPoints({{3, 2}, {3, 3}, {0, 1}, {1, 2}, {2, 1}})),
              3 + 2 * std::sqrt(2) + std::sqrt(5), 1e-12);
  EXPECT_EQ(Proved(WithPoints(std::vector<Point>(500, {7, 7}))), 0);
  std::vector<Point> grid;
  std::vector<Point> line;
  for (int k = 0; k < 9; ++k) grid.push_back({k % 3 * 1.0, std::floor(k / 3.0)});
  for (int k = 0; k < 500; ++k) line.push_back({k * 7 % 500 * 3.0, k * 7 % 500 * 4.0});
  EXPECT_NEAR(Proved(WithPoints(grid)), 8 + std::sqrt(2), 1e-12);
  EXPECT_EQ(Proved(WithPoints(line)), 2 * 499 * 5);
  for (size_t k = 0; k < 500; ++k) line[k][0] = k % 2 == 0 ? 0.3 : 0.1 + 0.2;
  EXPECT_NEAR(Proved(WithPoints(line)), 2 * 499 * 4, 1e-9);
}

TEST(ExactTours, MatchBruteForceUnderAnyRules) {
  Random random(1);
  int infeasible = 0;
  for (int trial = 0; trial < 300; ++trial) {
    Spec spec = RandomSpec(static_cast<Kind>(trial % 5), 2 + random.Below(5), random);
    AddRules(spec, random.Below(4), random.Below(3), random);
    const auto model = Build(spec);
    const double shortest = BruteForce(spec, model->spec().directed);
    const Outcome outcome = Solve(model);
    ASSERT_EQ(outcome.verdict, shortest == kInfinity ? Verdict::kInfeasible : Verdict::kOptimal)
        << trial;
    infeasible += outcome.solutions.empty();
    if (outcome.solutions.empty()) continue;
    ASSERT_NEAR(LengthOf(spec, model->spec().directed, outcome.solutions[0].values), shortest, 1e-9)
        << trial;
  }
  EXPECT_THAT(infeasible, testing::AllOf(testing::Gt(30), testing::Lt(200)));
}

TEST(ExactTours, ListEveryDistinctTourOfFiveStops) {
  Random random(2);
  EXPECT_EQ(
      Solve(Build(RandomSpec(Kind::kPlane, 5, random)), {.solution_count = 99}).solutions.size(),
      12);
  EXPECT_EQ(Solve(Build(RandomSpec(Kind::kAsymmetric, 5, random)), {.solution_count = 99})
                .solutions.size(),
            24);
}

// A hidden route whose edges are cheaper than all others, so that it is the shortest.
TEST(TourSearch, FindsAPlantedRouteUnderAnyRules) {
  Random random(3);
  for (int trial = 0; trial < 24; ++trial) {
    constexpr uint32_t kSize = 40;
    const bool directed = trial % 2 == 1;
    Spec spec = RandomSpec(directed ? Kind::kAsymmetric : Kind::kSymmetric, kSize, random);
    Values hidden(kSize);
    std::iota(hidden.begin(), hidden.end(), 0);
    random.Shuffle(hidden);
    for (uint32_t k = 0; k < kSize; ++k) {
      const Leg leg(hidden[k], hidden[(k + 1) % kSize]);
      spec.distances.matrix[leg.first * kSize + leg.second] = -101;
      if (!directed) spec.distances.matrix[leg.second * kSize + leg.first] = -101;
      if (k + 1 < kSize && (trial >= 20 || random.Below(8) == 0)) spec.required.push_back(leg);
      // A shortcut that would beat the hidden route.
      const Leg lure(hidden[k], hidden[(k + 2) % kSize]);
      spec.distances.matrix[lure.first * kSize + lure.second] =
          spec.distances.matrix[lure.second * kSize + lure.first] = -500;
      spec.forbidden.insert(spec.forbidden.end(), {lure, {lure.second, lure.first}});
    }
    spec.open = random.Coin();
    if (random.Coin()) spec.start = hidden.front();
    if (spec.open && random.Coin()) spec.end = hidden.back();
    const Outcome outcome = Solve(Build(spec), WithWork(5));
    ASSERT_EQ(LengthOf(spec, directed, outcome.solutions.at(0).values),
              LengthOf(spec, directed, hidden))
        << trial;
  }
}

TEST(TourSearch, KeepsTheRulesOnEveryKindOfDistance) {
  Random random(4);
  for (int trial = 0; trial < 40; ++trial) {
    Spec spec = RandomSpec(static_cast<Kind>(trial % 5), 20 + random.Below(60), random);
    AddRules(spec, random.Below(2), random.Below(2) * 10, random);
    const auto model = Build(spec);
    const Outcome outcome = Solve(model, WithWork(4));
    if (outcome.verdict == Verdict::kInfeasible) continue;
    ASSERT_FALSE(outcome.solutions.empty()) << trial;
    ASSERT_NEAR(LengthOf(spec, model->spec().directed, outcome.solutions.at(0).values),
                ObjectiveOf(outcome), 1e-6)
        << trial;
  }
}

Spec Grid(int side) {
  std::vector<Point> points;
  for (int x = 0; x < side; ++x) {
    for (int y = 0; y < side; ++y) points.push_back({1.0 * x, 1.0 * y});
  }
  Random(1).Shuffle(points);
  return WithPoints(points);
}

TEST(TourSearch, SolvesAGridAsATourAndAsAPathAndWithEveryPointRepeated) {
  Spec spec = Grid(12);
  EXPECT_EQ(ObjectiveOf(Solve(Build(spec), WithWork(20))), 144);
  spec.open = true;
  EXPECT_EQ(ObjectiveOf(Solve(Build(spec), WithWork(20))), 143);
  std::vector<Point> crowded;
  for (int copy = 0; copy < 30; ++copy)
    std::ranges::copy(Grid(4).distances.points, std::back_inserter(crowded));
  EXPECT_EQ(ObjectiveOf(Solve(Build(WithPoints(crowded)), WithWork(60))), 16);
}

TEST(TourSearch, AHugeEntryCostsTheOthersNoPrecision) {
  Random random(9);
  Spec spec = RandomSpec(Kind::kAsymmetric, 30, random);
  spec.distances.matrix[1] = 1e5;
  const double plain = ObjectiveOf(Solve(Build(spec), WithWork(20)));
  spec.distances.matrix[1] = 1e14;
  EXPECT_EQ(ObjectiveOf(Solve(Build(spec), WithWork(20))), plain);
}

TEST(TourSearch, FindsTheOnlyTourThatPointsAreAllowed) {
  Random random(10);
  Spec spec = RandomSpec(Kind::kPlane, 40, random);
  for (uint32_t to = 2; to < 40; ++to) {
    for (uint32_t from = to == 39 ? 1 : 0; from + 1 < to; ++from)
      spec.forbidden.emplace_back(from, to);
  }
  EXPECT_TRUE(std::ranges::is_sorted(Solve(Build(spec)).solutions.at(0).values));
}

TEST(TourSearch, ToursThatTieWithTheBestAreAlternatives) {
  RunOptions options = WithWork(20);
  options.solution_count = 5;
  EXPECT_EQ(Solve(Build(Grid(6)), options).solutions.at(4).score.energy, 36);
}

TEST(TourSearch, NeverReturnsAForbiddenEdge) {
  Spec spec = Grid(6);
  // Three stops have only the same two neighbours, which no quick check notices.
  for (uint32_t other = 0; other < 34; ++other) {
    for (uint32_t stop = 0; stop < std::min(other, 3U); ++stop)
      spec.forbidden.emplace_back(stop, other);
  }
  const Outcome outcome = Solve(Build(spec), WithWork(5));
  EXPECT_EQ(outcome.verdict, Verdict::kNoSolutionFound);
  EXPECT_TRUE(outcome.solutions.empty());

  spec.forbidden.clear();
  spec.required = {{0, 1}, {1, 2}, {2, 0}};
  EXPECT_EQ(Solve(Build(spec)).verdict, Verdict::kInfeasible);
}

TEST(TourSearch, BuildsOnACompleteOrPartialWarmStart) {
  Random random(5);
  const auto model = Build(RandomSpec(Kind::kPlane, 1500, random));
  const Outcome thorough = Solve(model, WithWork(100));
  RunOptions options = WithWork(4);
  const double cold = ObjectiveOf(Solve(model, options));
  options.warm_start = thorough.solutions[0].values;
  EXPECT_LE(ObjectiveOf(Solve(model, options)), ObjectiveOf(thorough));
  for (int gap = 0; gap < 10; ++gap)
    options.warm_start.erase(options.warm_start.begin() + 100 * gap);
  const Outcome mended = Solve(model, options);
  EXPECT_EQ(mended.solutions[0].values.size(), 1500);
  EXPECT_LT(ObjectiveOf(mended), cold);
}

TEST(TourSearch, ThreadsThatShareATourRepeatTheirRun) {
  Random random(6);
  const Spec spec = RandomSpec(Kind::kPlane, 6000, random);
  RunOptions options = WithWork(150);
  options.threads = 2;
  const Outcome alone = Solve(Build(spec), options);
  EXPECT_NEAR(LengthOf(spec, false, alone.solutions[0].values), ObjectiveOf(alone), 1e-6);
  EXPECT_LT(ObjectiveOf(alone), 0.745 * std::sqrt(6000.0 * 180 * 360));
  EXPECT_EQ(SolveOnTwoThreads(Build(spec), options).solutions[0].values, alone.solutions[0].values);
}

TEST(TourSearch, ThreadsThatShareAPopulationRepeatTheirRun) {
  Random random(8);
  const auto model = Build(RandomSpec(Kind::kPlane, 500, random));
  RunOptions options = WithWork(60);
  options.threads = 2;
  options.solution_count = 5;
  const Outcome alone = Solve(model, options);
  ASSERT_EQ(alone.solutions.size(), 5);
  EXPECT_EQ(SolveOnTwoThreads(model, options).solutions[4].values, alone.solutions[4].values);
}

TEST(EdgeNeurons, GiveAValidTourNearTheOptimum) {
  Random random(7);
  for (const Kind kind : {Kind::kPlane, Kind::kGlobe}) {
    const Spec spec = RandomSpec(kind, 12, random);
    const Outcome outcome = Solve(Build(spec), {.method = Method::kEdgeNeurons});
    EXPECT_EQ(outcome.verdict, Verdict::kFeasible);
    EXPECT_LT(LengthOf(spec, false, outcome.solutions[0].values), 1.15 * Proved(spec));
  }
  EXPECT_THAT(Build(Grid(9))->NewSearch({.method = Method::kEdgeNeurons}).status(),
              IsRefusal("up to 64"));
}

}  // namespace
}  // namespace harmonium::tour
