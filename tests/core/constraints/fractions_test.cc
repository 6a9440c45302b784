// Sums with fractions, against exact arithmetic on the decimals that the caller wrote.

#include <cmath>
#include <optional>

#include "core/constraints/local/state.h"
#include "tests/support/constraints.h"
#include "tests/support/runs.h"

namespace harmonium::constraints {
namespace {

__extension__ using Millionths = __int128;
constexpr int64_t kOne = 1'000'000;

double Rounded(Millionths number) {
  return static_cast<double>(static_cast<long double>(number) / kOne);
}

struct Row {
  Millionths SumAt(const Values& values) const {
    Millionths sum = 0;
    for (size_t k = 0; k < values.size(); ++k) sum += coefficients[k] * values[k];
    return sum;
  }

  // With `lenient`, as far as the manual says that rounding can go, and as much again for itself.
  bool Holds(const Values& values, bool lenient) const {
    double fractions = bound % kOne == 0 ? 0 : std::abs(Rounded(bound));
    for (size_t k = 0; k < values.size(); ++k)
      fractions += coefficients[k] % kOne == 0 ? 0 : std::abs(Rounded(coefficients[k] * values[k]));
    const double excess = Rounded(SumAt(values) - bound);
    return (equality ? std::abs(excess) : excess) <=
           (lenient ? 2 * (values.size() + 4) * 0x1p-52 * fractions : 0);
  }

  std::vector<Millionths> coefficients;
  Millionths bound = 0;
  bool equality = false;
};

// Variables near 0 or near ±10^9, under rows that hold, or just fail, at one assignment.
struct Case {
  Case(uint64_t seed, int width) : random(seed) {
    Checkpoint checkpoint;
    Spec spec(false, checkpoint);
    for (int k = 0; k < 4; ++k) {
      const auto low =
          Among<int64_t>({0, 0, 300'000'000, kLargestInteger - width, -kLargestInteger});
      const auto span = Among<int64_t>({1, width, width});
      EXPECT_TRUE(spec.variables().Add(*spec.variables().Range(low, low + span), 1).ok());
      planted.push_back(static_cast<int32_t>(low + random.Below(span + 1)));
    }
    for (uint32_t index = 0; index < 2; ++index) {
      Row& row = rows.emplace_back(Row{.equality = random.Below(3) == 0});
      std::vector<double> coefficients;
      for (const int32_t value : planted) {
        const int64_t big_m = (std::abs(value) <= width ? 1'000'000 : 1000) * kOne;
        const auto size =
            Among<int64_t>({1, 70'000, 100'000, 333'333, 12'340'000, 500'000, kOne, big_m, 0});
        coefficients.push_back(
            Rounded(row.coefficients.emplace_back(random.Coin() ? size : -size)));
      }
      row.bound = row.SumAt(planted) - Among<int64_t>({0, 0, 0, 1, 1000});
      // A double can't tell so large a fraction from a whole number.
      if (IsWhole(Rounded(row.bound)))
        row.bound = static_cast<Millionths>(Rounded(row.bound)) * kOne;
      Rule* rule = spec.Make<Linear>(coefficients, row.equality ? Rounded(row.bound) : -kInfinity,
                                     Rounded(row.bound));
      EXPECT_TRUE(spec.Add(rule, spec.EveryVariable(), kHard, {index}).ok());
    }
    EXPECT_TRUE(spec.AddToObjective(spec.Make<LinearCost>(std::vector<double>{1, -2, 3, -5}),
                                    spec.EveryVariable())
                    .ok());
    model = std::make_shared<ConstraintModel>(std::move(spec));
  }

  template <typename T>
  T Among(const std::vector<T>& domains) {
    return domains[random.Below(domains.size())];
  }

  bool Holds(const Values& values, bool lenient) const {
    return std::ranges::all_of(rows, [&](const Row& row) { return row.Holds(values, lenient); });
  }

  Random random;
  Values planted;
  std::vector<Row> rows;
  std::shared_ptr<const ConstraintModel> model;
};

TEST(Fractions, NoProofIsFalse) {
  int proofs = 0;
  for (uint64_t seed = 0; seed < 600; ++seed) {
    SCOPED_TRACE(seed);
    const Case problem(seed, /*width=*/3);
    double best = kInfinity;
    ForEachAssignment(*problem.model, [&](const Values& values) {
      const Score score = problem.model->Evaluate(values);
      const bool holds = problem.Holds(values, /*lenient=*/false);
      ASSERT_TRUE(score.feasible() ? problem.Holds(values, /*lenient=*/true) : !holds);
      if (score.feasible()) best = std::min(best, score.energy);
    });
    const Outcome outcome = Solve(problem.model, WithWork(50));
    ASSERT_EQ(outcome.verdict, best < kInfinity ? Verdict::kOptimal : Verdict::kInfeasible);
    if (best == kInfinity) continue;
    ASSERT_EQ(ObjectiveOf(outcome), best);
    ++proofs;
  }
  EXPECT_GT(proofs, 300);
}

TEST(Fractions, PropagationOverWideRangesKeepsAnExactSolution) {
  for (uint64_t seed = 0; seed < 2000; ++seed) {
    SCOPED_TRACE(seed);
    const Case problem(seed, /*width=*/600'000'000);
    if (!problem.Holds(problem.planted, /*lenient=*/false)) continue;
    Pace pace;
    Domains domains = Checkpoint().Run(pace, Domains::Create(*problem.model, pace)).value();
    ASSERT_TRUE(Checkpoint().Run(pace, domains.Propagate(*problem.model, pace)).value());
    for (uint32_t k = 0; k < 4; ++k) ASSERT_TRUE(domains.Allows(k, problem.planted[k]));
  }
}

TEST(Fractions, ALongWalkNeverDriftsAcrossABound) {
  for (uint64_t seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    Case problem(seed, /*width=*/600'000'000);
    Pace pace;
    const Domains domains = Checkpoint().Run(pace, Domains::Create(*problem.model, pace)).value();
    const auto state = Checkpoint()
                           .Run(pace, State::Create(*problem.model, domains, problem.planted, pace))
                           .value();
    for (int move = 0; move < 2000; ++move) {
      for (uint32_t k = 0; k < 4; ++k)
        state->Propose(k, move % 10 == 0 ? problem.planted[k]
                                         : state->assignment.AnyChange(k, problem.random).value);
      state->Commit();
      ASSERT_EQ(state->score().feasible(),
                problem.model->Evaluate(state->assignment.now).feasible());
    }
  }
}

}  // namespace
}  // namespace harmonium::constraints
