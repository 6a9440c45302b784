#include "core/anneal/search.h"

#include <set>

#include "core/constraints/local/tactics.h"
#include "core/constraints/sat/encoder.h"
#include "core/constraints/sat/tactics.h"
#include "core/constraints/special/tactics.h"
#include "tests/support/constraints.h"
#include "tests/support/runs.h"

namespace harmonium::constraints {
namespace {

using testing::IsEmpty;

// Runs one tactic alone from the lowest values, where the portfolio would simply enumerate.
class Solo {
 public:
  explicit Solo(std::shared_ptr<const ConstraintModel> model, uint32_t solution_count = 1)
      : model_(std::move(model)), options_{.solution_count = solution_count} {
    Values start(model_->size());
    for (uint32_t k = 0; k < start.size(); ++k) start[k] = domains_.low(k);
    const Solution solution{start, model_->Evaluate(start), true};
    strand_.Report(solution);
    incumbent_ = std::make_unique<Incumbent>(*model_, domains_, strand_, solution);
    Run(index_.Build(strand_));
  }

  Incumbent& incumbent() { return *incumbent_; }
  const Cnf& cnf() const { return cnf_; }
  const ClauseIndex& index() const { return index_; }

  Score Play(const TacticPtr& tactic, Ticks length) {
    for (int turn = 0; turn < 4 && tactic->claim() > 0; ++turn) Run(tactic->Play(length / 4));
    return incumbent_->best().score;
  }

 private:
  template <typename T>
  T Run(Task<T> task) {
    while (!task.done()) strand_.Advance(task);
    return task.await_resume();
  }

  std::shared_ptr<const ConstraintModel> model_;
  RunOptions options_;
  std::shared_ptr<const Model> solvable_ = Solvable(model_);
  Strand strand_{*solvable_, options_, 0, 1};
  Domains domains_ = Run(Domains::Create(*model_, strand_));
  Cnf cnf_ = Run(Encoder::Encode(*model_, domains_, strand_));
  ClauseIndex index_{cnf_, domains_};
  std::unique_ptr<Incumbent> incumbent_;
};

void ExpectOptimum(Score found, const std::vector<double>& truth) {
  ASSERT_EQ(found.feasible(), !truth.empty());
  if (truth.empty()) return;
  EXPECT_EQ(found.energy, truth.front());
}

TEST(Prover, AgreesWithBruteForceOnEveryKind) {
  int proofs = 0;
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    SCOPED_TRACE(seed);
    const auto model = RandomModel(
        {.kind = static_cast<Kind>(seed % 10), .constraints = 6, .conditions = seed >= 600}, seed);
    const std::vector<double> truth = FeasibleEnergies(*model);
    Solo solo(model);
    const Score found = solo.Play(NewProver(solo.incumbent(), nullptr, 1), 1e9);
    ASSERT_TRUE(solo.cnf().has_all_hard);
    ASSERT_EQ(solo.incumbent().infeasible(), truth.empty());
    ASSERT_EQ(found.feasible(), !truth.empty());
    if (truth.empty()) continue;
    ASSERT_LE(solo.incumbent().lower_bound(), truth.front());
    if (!solo.cnf().has_all_costs) continue;
    ASSERT_TRUE(solo.incumbent().concluded());
    ASSERT_EQ(found.energy, truth.front());
    ++proofs;
  }
  EXPECT_GT(proofs, 200);
}

// Weighting is there to find feasible answers, and may settle beside the optimum.
TEST(Walks, AnnealingIsOptimalOnSmallModelsAndWeightingMostly) {
  int misses = 0;
  for (uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    const auto model = RandomModel({Kind::kAny, 6, 7}, seed);
    const std::vector<double> truth = FeasibleEnergies(*model);
    Solo annealed(model);
    ExpectOptimum(annealed.Play(NewAnnealing(annealed.incumbent(), 1), 1e6), truth);
    Solo weighted(model);
    const Score found = weighted.Play(NewWeighting(weighted.incumbent()), 1e6);
    ASSERT_EQ(found.feasible(), !truth.empty());
    if (truth.empty()) continue;
    EXPECT_GE(found.energy, truth.front());
    misses += found.energy > truth.front() ? 1 : 0;
  }
  EXPECT_LE(misses, 5);
}

TEST(Kicks, ReachTheOptimumOfSmallModelsOfPairs) {
  int tried = 0;
  for (uint64_t seed = 0; seed < 3000 && tried < 60; ++seed) {
    SCOPED_TRACE(seed);
    const auto model = RandomModel({Kind::kAny, 6, 3}, seed);
    Solo solo(model);
    const TacticPtr kicks = NewKicks(solo.incumbent());
    if (kicks == nullptr) continue;
    const Score found = solo.Play(kicks, 1e6);
    if (kicks->claim() == 0) continue;
    ExpectOptimum(found, FeasibleEnergies(*model));
    ++tried;
  }
  EXPECT_EQ(tried, 60);
}

TEST(ClauseWeighting, ReachesTheOptimumOfSmallFormulas) {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    const auto model = RandomModel({Kind::kClause, 9, 20, /*booleans_only=*/true}, seed);
    Solo solo(model);
    if (solo.cnf().contradiction) continue;
    ExpectOptimum(solo.Play(NewClauseWeighting(solo.incumbent(), solo.index()), 4e5),
                  FeasibleEnergies(*model));
  }
}

TEST(Search, ListsTheBestSolutionsAndClaimsOnlyWhatIsTrue) {
  for (uint64_t seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(seed);
    const auto model =
        RandomModel({.variables = 7, .constraints = 6, .conditions = seed % 2 == 1}, seed);
    std::vector<double> truth = FeasibleEnergies(*model);
    RunOptions options = WithWork(20);
    options.solution_count = 1 + seed % 3;
    const Outcome outcome = Solve(model, options);
    ASSERT_EQ(outcome.verdict, truth.empty() ? Verdict::kInfeasible : Verdict::kOptimal);
    std::vector<double> found;
    for (const Solution& solution : outcome.solutions) {
      ASSERT_TRUE(model->CheckStart(solution.values).ok());
      if (solution.score.feasible()) found.push_back(solution.score.energy);
    }
    truth.resize(std::min<size_t>(truth.size(), options.solution_count));
    ASSERT_EQ(found, truth);
  }
}

// Builds a model over `count` variables that run from 0 to `last`.
template <typename Fill>
std::shared_ptr<const ConstraintModel> ModelOver(size_t count, int32_t last, Fill fill) {
  Checkpoint checkpoint;
  Spec spec(false, checkpoint);
  EXPECT_TRUE(spec.variables().Add(*spec.variables().Range(0, last), count).ok());
  EXPECT_TRUE(fill(spec).ok());
  return std::make_shared<ConstraintModel>(std::move(spec));
}

absl::Status AddAllDifferent(Spec& spec) {
  return spec.Add(spec.Make<AllDifferent>(), spec.EveryVariable(), kHard, {});
}

TEST(Search, TooFewValuesAreInfeasibleAndTheAnswerBreaksLittle) {
  for (const int count : {5, 40}) {
    const Outcome outcome = Solve(ModelOver(count, count - 2, AddAllDifferent));
    EXPECT_EQ(outcome.verdict, Verdict::kInfeasible);
    EXPECT_EQ(outcome.solutions.at(0).score.violation, 1);
  }
}

TEST(Search, AModelWithNothingToChooseIsSolvedAtOnce) {
  const Outcome empty = Solve(ModelOver(0, 1, [](Spec&) { return absl::OkStatus(); }));
  EXPECT_EQ(empty.verdict, Verdict::kOptimal);
  EXPECT_THAT(empty.solutions.at(0).values, IsEmpty());

  const Outcome clamped = Solve(ModelOver(1, 9, [](Spec& spec) { return spec.Clamp(0, 7); }));
  EXPECT_EQ(clamped.verdict, Verdict::kOptimal);
  EXPECT_EQ(clamped.solutions.at(0).values, Values{7});
}

TEST(Search, WideRangesAreSolvedWithoutListingTheirValues) {
  const auto model = ModelOver(3, kLargestInteger, [](Spec& spec) {
    RETURN_IF_ERROR(spec.Add(spec.Make<Linear>(std::vector<double>{1, 1, 1}, 1e9, 1e9),
                             spec.EveryVariable(), kHard, {}));
    return spec.AddToObjective(spec.Make<LinearCost>(std::vector<double>{3, 2, 5}),
                               spec.EveryVariable());
  });
  EXPECT_EQ(ObjectiveOf(Solve(model, WithWork(20))), 2e9);
}

// Values follow the weights, so that capacities are worth filling exactly.
TEST(Prices, AnnealingFillsSeveralKnapsacksOptimally) {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const auto model = ModelOver(14, 1, [&](Spec& spec) {
      std::vector<double> costs(14);
      for (int row = 0; row < 3; ++row) {
        std::vector<double> weights;
        for (double& cost : costs) cost -= weights.emplace_back(1 + random.Below(99));
        RETURN_IF_ERROR(spec.Add(spec.Make<Linear>(weights, row == 0 ? 280 : -kInfinity, 330),
                                 spec.EveryVariable(), kHard, {}));
      }
      return spec.AddToObjective(spec.Make<LinearCost>(costs), spec.EveryVariable());
    });
    Solo solo(model);
    ExpectOptimum(solo.Play(NewAnnealing(solo.incumbent(), 1), 8e6), FeasibleEnergies(*model));
  }
}

TEST(QuadraticAssignment, MatchesBruteForceWithAsymmetricCostsAndSparePlaces) {
  for (uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const auto numbers = [&](size_t count) {
      std::vector<double> drawn(count);
      for (double& number : drawn) number = random.Below(20) - 4.0;
      return drawn;
    };
    const uint32_t items = 4 + seed % 2;
    const auto model = ModelOver(items, 4, [&](Spec& spec) {
      RETURN_IF_ERROR(AddAllDifferent(spec));
      RETURN_IF_ERROR(
          spec.AddToObjective(spec.Make<LinearCost>(numbers(items)), spec.EveryVariable()));
      const auto flows = Pairwise::FlowsOf(numbers(size_t{items} * items), items);
      return spec.AddToObjective(spec.Make<Pairwise>(flows, numbers(25)), spec.EveryVariable());
    });
    Solo solo(model);
    ExpectOptimum(solo.Play(NewQuadraticAssignment(solo.incumbent()), 4e5),
                  FeasibleEnergies(*model));
  }
}

// A graph that `colours` can colour, by construction.
absl::Status AddPlantedGraph(Spec& spec, uint32_t colours) {
  Random random(colours);
  for (uint32_t a = 0; a < spec.variables().size(); ++a) {
    for (uint32_t b = 0; b < a; ++b) {
      if (a % colours == b % colours || random.Below(5) > 1) continue;
      RETURN_IF_ERROR(
          spec.Add(spec.Make<Comparison>(false), std::array{Term{a}, Term{b}}, kHard, {}));
    }
  }
  return absl::OkStatus();
}

TEST(Colouring, FindsThePlantedNumberOfColours) {
  const auto model = ModelOver(90, 30, [](Spec& spec) {
    RETURN_IF_ERROR(AddPlantedGraph(spec, 7));
    return spec.AddToObjective(spec.Make<DistinctValues>(), spec.EveryVariable());
  });
  EXPECT_EQ(ObjectiveOf(Solve(model, WithWork(30))), 7);
}

TEST(Colouring, AGivenNumberOfColoursIsMetOrProvedTooFew) {
  const auto planted = [](Spec& spec) { return AddPlantedGraph(spec, 5); };
  EXPECT_EQ(Solve(ModelOver(70, 4, planted), WithWork(100)).verdict, Verdict::kOptimal);
  EXPECT_EQ(Solve(ModelOver(70, 3, planted), WithWork(100)).verdict, Verdict::kInfeasible);
}

// Three-literal clauses that the assignment of all ones satisfies.
absl::Status AddPlantedFormula(Spec& spec) {
  Random random(3);
  Rule* clause = spec.Make<Clause>();
  for (size_t count = 0; count < 4 * spec.variables().size();) {
    std::array<Term, 3> tests;
    for (Term& test : tests)
      test = {random.Below(spec.variables().size()), Term::kIs, random.Coin() ? 1 : 0};
    if (std::ranges::count(tests, 1, &Term::value) == 0) continue;
    RETURN_IF_ERROR(spec.Add(clause, tests, kHard, {static_cast<uint32_t>(count++)}));
  }
  return absl::OkStatus();
}

TEST(FocusedWalk, SatisfiesAPlantedFormula) {
  Solo solo(ModelOver(500, 1, AddPlantedFormula));
  EXPECT_TRUE(solo.Play(NewFocusedWalk(solo.incumbent(), solo.index()), 1e7).feasible());
}

TEST(Search, GivesSeveralSolutionsOfALargeFormula) {
  RunOptions options = WithWork(100);
  options.solution_count = 4;
  const Outcome outcome = Solve(ModelOver(100, 1, AddPlantedFormula), options);
  std::set<Values> distinct;
  for (const Solution& solution : outcome.solutions) {
    if (solution.score.feasible()) distinct.insert(solution.values);
  }
  EXPECT_EQ(distinct.size(), 4);
}

TEST(Search, ASeedAndAWorkLimitReproduceARunOnTwoThreads) {
  const auto model = RandomModel({Kind::kTable, 60, 200}, 5);
  RunOptions options = WithWork(24);
  options.threads = 2;
  EXPECT_EQ(SolveOnTwoThreads(Solvable(model), options).solutions.at(0).values,
            Solve(model, options).solutions.at(0).values);
}

TEST(Search, IsNeverWorseThanItsWarmStart) {
  const auto model = RandomModel({Kind::kLinearCost, 80, 60}, 2);
  RunOptions options = WithWork(1);
  const Outcome first = Solve(model, WithWork(20));
  options.warm_start = first.solutions.at(0).values;
  EXPECT_EQ(ObjectiveOf(Solve(model, options)), ObjectiveOf(first));
}

}  // namespace
}  // namespace harmonium::constraints
