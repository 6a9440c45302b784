#include <set>

#include "tests/support/constraints.h"
#include "tests/support/runs.h"

namespace harmonium::constraints {
namespace {

// By brute force: whether all but one of a conflict's members can hold. Past the end, all of them.
bool CanHold(const ConstraintModel& model, const Conflict& conflict, size_t left_out) {
  std::set<uint32_t> rules;
  std::set<std::string> clamps;
  for (size_t k = 0; k < conflict.members.size(); ++k) {
    const Conflict::Member& member = conflict.members[k];
    if (k == left_out) continue;
    if (member.index) {
      rules.insert(*member.index);
    } else {
      clamps.insert(member.name);
    }
  }
  std::vector<std::pair<uint32_t, int32_t>> kept;
  for (const auto& [variable, value] : model.clamps()) {
    if (clamps.contains(model.Label(variable, value))) kept.emplace_back(variable, value);
  }
  EXPECT_EQ(kept.size(), clamps.size());
  bool found = false;
  ForEachUnclampedAssignment(model, [&](const Values& values) {
    const auto holds = [&](const Constraint& constraint) {
      return !rules.contains(constraint.origin.index) ||
             constraint.rule->Amount(model.ScopeOf(constraint), values) == 0;
    };
    found =
        found || (std::ranges::all_of(kept, [&](auto c) { return values[c.first] == c.second; }) &&
                  std::ranges::all_of(model.constraints(), holds));
  });
  return found;
}

TEST(Conflicts, CannotHoldAndAreMinimalOnEveryKind) {
  int several = 0;
  int with_clamps = 0;
  for (uint64_t seed = 0; seed < 700; ++seed) {
    SCOPED_TRACE(seed);
    const Kind kind = seed % 7 == 6 ? Kind::kAny : static_cast<Kind>(seed % 7);
    const auto model = RandomModel(
        {.kind = kind, .variables = 5, .constraints = 14, .conditions = seed % 2 == 0}, seed);
    RunOptions options = WithWork(200);
    options.threads = 1 + seed % 3;
    const Outcome outcome = Solve(model, options);
    const Conflict& conflict = outcome.conflict;
    ASSERT_EQ(conflict.members.empty(), !FeasibleEnergies(*model).empty());
    if (conflict.members.empty()) continue;
    ASSERT_EQ(outcome.verdict, Verdict::kInfeasible);
    ASSERT_EQ(outcome.stop_reason, StopReason::kProof);
    ASSERT_TRUE(conflict.minimal);
    const size_t count = conflict.members.size();
    for (size_t k = 0; k <= count; ++k) ASSERT_EQ(CanHold(*model, conflict, k), k < count) << k;
    several += count > 1 ? 1 : 0;
    with_clamps += conflict.members.front().index ? 0 : 1;
  }
  EXPECT_GT(several, 50);
  EXPECT_GT(with_clamps, 20);
}

struct SumRow {
  std::vector<double> coefficients;
  double least = -kInfinity;
  double most = kInfinity;
};

// Hard sums over variables that run from 0 to `last`.
std::shared_ptr<const ConstraintModel> ModelOfSums(int32_t last, const std::vector<SumRow>& rows) {
  Checkpoint checkpoint;
  Spec spec(false, checkpoint);
  EXPECT_TRUE(
      spec.variables().Add(*spec.variables().Range(0, last), rows[0].coefficients.size()).ok());
  for (uint32_t k = 0; k < rows.size(); ++k) {
    Rule* rule = spec.Make<Linear>(rows[k].coefficients, rows[k].least, rows[k].most);
    EXPECT_TRUE(spec.Add(rule, spec.EveryVariable(), kHard, {k}).ok());
  }
  return std::make_shared<ConstraintModel>(std::move(spec));
}

std::vector<uint32_t> Positions(const Conflict& conflict) {
  std::vector<uint32_t> positions;
  for (const Conflict::Member& member : conflict.members)
    positions.push_back(member.index.value_or(UINT32_MAX));
  return positions;
}

TEST(Conflicts, AreMinimalWhereThereAreNoClauses) {
  const Conflict wide = Solve(ModelOfSums(1'000'000, {{{1, 1, 0}, 500'000},
                                                      {{0, 1, 1}, 5, 900'000},
                                                      {{1, 0, 0}, 0, 200'000},
                                                      {{0, 1, 0}, 0, 200'000}}))
                            .conflict;
  EXPECT_EQ(Positions(wide), (std::vector<uint32_t>{0, 2, 3}));
  EXPECT_TRUE(wide.minimal);

  // Bounds alone don't show that no whole numbers fit.
  const Conflict fractions =
      Solve(
          ModelOfSums(9, {{{0.1, 0.1, 0}, 0.9, 0.9}, {{0, 0.3, 0.3}, 0.3}, {{0.7, -0.7, 0}, 0, 0}}))
          .conflict;
  EXPECT_EQ(Positions(fractions), (std::vector<uint32_t>{0, 2}));
  EXPECT_TRUE(fractions.minimal);
}

TEST(Conflicts, TooFewColoursAreExplainedByAClique) {
  constexpr uint32_t kColours = 19;
  constexpr uint32_t kVertices = 23;
  Checkpoint checkpoint;
  Spec spec(false, checkpoint);
  ASSERT_TRUE(spec.variables().Add(*spec.variables().Range(1, kColours), kVertices).ok());
  std::vector<std::vector<Term>> edges;
  for (uint32_t i = 0; i < kVertices; ++i) {
    for (uint32_t j = 0; j < kVertices; ++j) {
      if (i == j) continue;
      Rule* rule = spec.Make<Comparison>(false, std::vector<int32_t>());
      const Origin origin{static_cast<uint32_t>(edges.size())};
      ASSERT_TRUE(
          spec.Add(rule, edges.emplace_back(std::vector<Term>{{i}, {j}}), kHard, origin).ok());
    }
  }
  const Outcome outcome = Solve(std::make_shared<ConstraintModel>(std::move(spec)), WithWork(50));
  EXPECT_EQ(outcome.stop_reason, StopReason::kProof);
  std::set<uint32_t> vertices;
  std::set<std::pair<uint32_t, uint32_t>> pairs;
  for (const uint32_t position : Positions(outcome.conflict)) {
    const std::vector<Term>& ends = edges.at(position);
    vertices.insert({ends[0].variable, ends[1].variable});
    EXPECT_TRUE(pairs.insert(std::minmax(ends[0].variable, ends[1].variable)).second);
  }
  EXPECT_EQ(vertices.size(), kColours + 1);
  EXPECT_EQ(pairs.size(), kColours * (kColours + 1) / 2);
}

TEST(Conflicts, ARunThatIsCutShortKeepsItsProofAndTheSmallestSoFar) {
  constexpr size_t kLength = 150;
  std::vector<SumRow> chain(kLength, {std::vector<double>(kLength), 1});
  for (size_t k = 0; k < kLength; ++k) {
    chain[k].coefficients[k] = 1;
    if (k > 0) chain[k].coefficients[k - 1] = -1;
  }
  const auto model = ModelOfSums(kLength - 1, chain);
  const Outcome cut = Solve(model, WithWork(30));
  EXPECT_EQ(cut.verdict, Verdict::kInfeasible);
  EXPECT_EQ(cut.stop_reason, StopReason::kWorkLimit);
  EXPECT_EQ(cut.conflict.members.size(), kLength);
  EXPECT_FALSE(cut.conflict.minimal);
}

}  // namespace
}  // namespace harmonium::constraints
