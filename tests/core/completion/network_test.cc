#include <numeric>

#include "core/completion/network/sampling.h"
#include "core/completion/search/problem.h"
#include "core/completion/written/factor_model.h"
#include "core/formats/completion/evidence.h"
#include "core/formats/completion/uai.h"
#include "tests/support/completion.h"

namespace harmonium::completion {
namespace {

struct Builder {
  explicit Builder(const std::vector<uint32_t>& sizes)
      : model(std::make_shared<FactorModel>(Numbered(sizes))) {}
  void Add(Scope scope, const std::vector<double>& weights) {
    ASSERT_TRUE(model->Add("", std::move(scope), weights, never).ok());
  }

  void AddRandom(const Scope& scope, double spread, double zeros, Random& random) {
    size_t size = 1;
    for (const uint32_t v : scope) size *= model->features().sizes()[v];
    std::vector<double> weights(size);
    for (double& weight : weights)
      weight = random.Uniform() < zeros ? 0 : std::exp(spread * random.Uniform());
    Add(scope, weights);
  }

  std::vector<double> Truth(const Values& given) const {
    return Marginals(model->features().sizes(), given, [&](const Values& whole) {
      const Score score = model->Evaluate(whole, given);
      return score.feasible() ? std::exp(-score.energy) : 0;
    });
  }

  std::shared_ptr<FactorModel> model;
  Checkpoint never;
};

TEST(Elimination, AgreesWithEnumeration) {
  int impossible = 0;
  for (uint64_t seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    // Every tenth is dense enough for its tables to take several chunks.
    std::vector<uint32_t> sizes(seed % 10 == 0 ? 8 : 1 + random.Below(6));
    Values given;
    for (uint32_t& size : sizes) {
      size = seed % 10 == 0 ? 2 + random.Below(2) : 1 + random.Below(4);
      given.push_back(seed % 10 != 0 && random.Below(4) == 0
                          ? static_cast<int32_t>(random.Below(size))
                          : kMissing);
    }
    Builder builder(sizes);
    for (size_t f = 0; f < (seed % 10 == 0 ? 25 : sizes.size() + 1); ++f) {
      Scope scope(sizes.size());
      std::iota(scope.begin(), scope.end(), 0);
      random.Shuffle(scope);
      scope.resize(std::min<size_t>(sizes.size(), random.Below(4)));
      builder.AddRandom(scope, 4, seed % 2 == 0 ? 0 : 0.2, random);
    }
    std::vector<double> best = Harmonies(*builder.model, given);
    const Answer answer = Ask(*builder.model, given, {.completion_count = 7});
    ASSERT_TRUE(answer.exact);
    ASSERT_EQ(answer.status.ok(), !best.empty());
    impossible += best.empty() ? 1 : 0;
    if (best.empty()) continue;
    EXPECT_THAT(answer.probabilities, AllNear(builder.Truth(given), 1e-9));
    best.resize(std::max<size_t>(answer.tie_count, std::min<size_t>(7, best.size())));
    EXPECT_THAT(HarmoniesIn(answer), AllNear(best, 1e-9));
  }
  EXPECT_GT(impossible, 5);
}

TEST(Elimination, TheBestJointIsNotTheLikeliestValues) {
  Builder builder({2, 2});
  builder.Add({0, 1}, {0, 3, 2, 2});
  const Answer answer = Ask(*builder.model, {kMissing, kMissing});
  EXPECT_EQ(answer.wholes[0].values, Values({0, 1}));
  EXPECT_DOUBLE_EQ(answer.probabilities[1], 4.0 / 7);
  EXPECT_TRUE(absl::IsFailedPrecondition(Ask(*builder.model, {0, 0}).status));
}

TEST(Elimination, NothingUnderflows) {
  Builder builder({2});
  for (int f = 0; f < 400; ++f) builder.Add({0}, {1e-3, f == 0 ? 3e-3 : 1e-3});
  const Answer answer = Ask(*builder.model, {kMissing});
  EXPECT_THAT(answer.probabilities, AllNear({0.25, 0.75}, 1e-9));
  EXPECT_NEAR(answer.wholes[0].harmony, 400 * std::log(1e-3) + std::log(3), 1e-6);
}

TEST(Sampling, TakesOverWhereTablesWouldBeTooLarge) {
  Builder builder(std::vector<uint32_t>(20, 5));
  std::vector<double> agree(25, 1);
  for (size_t v = 0; v < 5; ++v) agree[6 * v] = 3;
  for (uint32_t a = 0; a < 20; ++a) {
    for (uint32_t b = 0; b < a; ++b) builder.Add({a, b}, agree);
  }
  builder.Add({0}, {4, 1, 1, 1, 1});
  // All agree, on one of five values between which plain Gibbs sampling would never move.
  const Answer answer = Ask(*builder.model, Values(20, kMissing), {}, 4e8);
  EXPECT_FALSE(answer.exact);
  EXPECT_EQ(answer.wholes[0].values, Values(20, 0));
  EXPECT_NEAR(answer.probabilities[5 * 19], 0.5, 0.15);
  EXPECT_THAT(answer.error, testing::AllOf(testing::Gt(0.001), testing::Lt(0.2)));
  const auto problem = std::make_shared<CompletionProblem>(builder.model, Values(20, kMissing));
  EXPECT_NEAR(ObjectiveOf(Solve(problem, WithWork(30))), answer.wholes[0].harmony, 1e-9);
}

TEST(Sampling, AgreesWithEnumeration) {
  for (uint64_t seed = 0; seed < 3; ++seed) {
    Random random(seed);
    Network network{.sizes = std::vector<uint32_t>(13, 2), .visible = 13};
    for (uint32_t a = 0; a < 13; ++a) {
      for (uint32_t b = 0; b < a; ++b) {
        const std::span<double> table = network.Add({a, b});
        for (double& entry : table) entry = 2 * random.Uniform();
        if (random.Below(20) == 0) table[1] = kImpossible;
      }
    }
    const QueryOptions query_options;
    Pace pace;
    Budget budget(pace, random, 1e8);
    const Answer answer =
        Checkpoint().Run(pace, InferBySampling(network, 0, query_options, budget)).value();
    const auto weight = [&](const Values& whole) {
      return std::exp(network.Sum(network.entries, whole));
    };
    EXPECT_THAT(answer.probabilities,
                AllNear(Marginals(network.sizes, Values(13, kMissing), weight), 0.05));
  }
}

TEST(Uai, NamesTheLineOfEachFault) {
  Checkpoint never;
  const auto read = [&](const char* text) { return formats::ReadUaiNetwork(text, never).status(); };
  EXPECT_TRUE(read("\xEF\xBB\xBFmarkov\r\n1\r\n2\r\n1\r\n1\t0\r\n\r\n2\r\n1e-3 2").ok());
  EXPECT_THAT(read("MARKOV\n200000\n2 2"), IsRefusal("line 2: the number of variables is 200000"));
  EXPECT_THAT(read("MARKOV\n1\n2\n1\n1 1\n2\n1 1"), IsRefusal("line 5"));
  EXPECT_THAT(read("MARKOV\n2\n2 2\n1\n2 0 0\n4\n1 1 1 1"),
              IsRefusal("line 5: \"0\" is listed twice"));
  EXPECT_THAT(read("MARKOV\n1\n2\n1\n1 0\n3\n1 1 1"),
              IsRefusal("has 3 entries, but the features need 2"));
  EXPECT_THAT(read("MARKOV\n1\n2\n1\n1 0\n2\n1 -1"), IsRefusal("line 7: a weight is negative"));
  EXPECT_THAT(read("MARKOV\n1\n2\n1\n1 0\n2\n1 1\n5"), IsRefusal("line 8"));
}

TEST(Uai, ReadsEvidenceInBothForms) {
  Checkpoint never;
  const Features features = Numbered({2, 2, 3});
  formats::Evidence evidence;
  const auto read = [&](const char* text) -> absl::StatusOr<tables::Records> {
    ASSIGN_OR_RETURN(evidence, formats::Evidence::Read(text, never));
    return evidence.ToRecords(features);
  };
  for (const char* text : {"1 2 1", "1\n2 1\n", "1\n1 2 1\n"}) {
    const tables::Records records = read(text).value();
    EXPECT_EQ(records.rows, 1);
    EXPECT_EQ(records.cell(0, 2), "1");
    EXPECT_EQ(records.cell(0, 1), "");
  }
  EXPECT_EQ(read("2\n1 0 1\n2 0 0 1 1\n").value().rows, 2);
  EXPECT_EQ(read("").value().rows, 1);
  EXPECT_THAT(read("2 0 0\n0 1").status(), IsRefusal("line 2: variable 0 is given two values"));
  EXPECT_THAT(read("1 0 2").status(), IsRefusal("variable 0 has no value 2"));
  EXPECT_THAT(read("3 0 1").status(), IsRefusal("declares 3 variables"));
}

}  // namespace
}  // namespace harmonium::completion
