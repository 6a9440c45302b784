#include "core/completion/learned/learning.h"
#include "core/completion/learned/model.h"
#include "core/formats/completion/examples.h"
#include "tests/support/completion.h"

namespace harmonium::completion {
namespace {

absl::StatusOr<Examples> Read(const std::string& csv) {
  Checkpoint never;
  ASSIGN_OR_RETURN(const tables::Records records, tables::Records::FromCsv(csv, never));
  return formats::ReadExamples(records, never);
}

Learned LearnFrom(const std::string& csv) {
  Examples examples = Read(csv).value();
  Pace pace;
  Random random(0);
  Budget budget(pace, random, LearningBudget(examples));
  return Checkpoint().Run(pace, Learn(std::move(examples), budget)).value();
}

std::shared_ptr<const CompletionModel> ModelOf(Learned learned) {
  Checkpoint never;
  return LearnedModel::Create(std::move(learned), never).value();
}

// Column b copies a, e is c xor d, and g mostly follows f. A tenth of the cells are gaps.
std::string Rules(int rows) {
  Random random(5);
  std::string csv = "a,b,c,d,e,f,g\n";
  for (int r = 0; r < rows; ++r) {
    const uint32_t a = random.Below(3);
    const uint32_t c = random.Below(2);
    const uint32_t d = random.Below(2);
    const uint32_t f = random.Below(4);
    for (const uint32_t cell : {a, a, c, d, c ^ d, f, random.Below(5) == 0 ? random.Below(4) : f}) {
      csv += (random.Below(10) == 0 ? "" : std::to_string(cell)) + ",";
    }
    csv.back() = '\n';
  }
  return csv;
}

TEST(Learning, FindsCopiesParityAndTendencies) {
  const Learned learned = LearnFrom(Rules(600));
  EXPECT_GT(learned.scores[1].accuracy, 0.9);
  EXPECT_NEAR(learned.scores[1].baseline, 0.35, 0.06);
  const Answer answer = Ask(*ModelOf(learned), {2, kMissing, 1, 0, kMissing, 3, kMissing});
  EXPECT_EQ(answer.wholes[0].values, Values({2, 2, 1, 0, 1, 3, 3}));
  EXPECT_GT(answer.probabilities[2], 0.9);
  EXPECT_GT(answer.probabilities[3 + 1], 0.7);
  EXPECT_NEAR(answer.probabilities[5 + 3], 0.85, 0.1);
}

// All three kinds of trace, whatever the learner would have kept.
Learned WithEveryKind() {
  const std::string csv = Rules(200);
  Learned learned = LearnFrom(csv);
  const Examples examples = Read(csv).value();
  Sample all{examples, learned.items, {}};
  for (uint32_t r = 0; r < 200; ++r) all.rows.push_back(r);
  Pace pace;
  PairFitter fitter(all);
  const Task<> fitting = fitter.Fit(3, 40, pace);
  while (!fitting.done()) pace.Advance(fitting);
  learned.pairs = {{fitter.Result(), std::vector<float>(7, 1)}};
  learned.neighbours = {
      {Checkpoint().Run(pace, Neighbours::Keep(all, pace)).value(), std::vector<float>(7, 0.5)}};
  return learned;
}

TEST(LearnedModel, IsOneDistributionThatAgreesWithEnumeration) {
  const auto model = ModelOf(WithEveryKind());
  for (const Values& given : {Values{kMissing, kMissing, 0, kMissing, kMissing, 1, 1},
                              Values{0, 0, kMissing, 1, 1, kMissing, kMissing}}) {
    const Answer answer = Ask(*model, given, {.completion_count = 5});
    std::vector<double> all = Harmonies(*model, given);
    double total = 0;
    for (const double harmony : all) total += std::exp(harmony);
    EXPECT_NEAR(total, 1, 1e-4);
    all.resize(5);
    EXPECT_TRUE(answer.exact);
    EXPECT_THAT(HarmoniesIn(answer), AllNear(all, 1e-4));
    const auto weight = [&](const Values& whole) {
      return std::exp(-model->Evaluate(whole, given).energy);
    };
    EXPECT_THAT(answer.probabilities,
                AllNear(Marginals(model->features().sizes(), given, weight), 1e-4));
  }
}

TEST(PairPosterior, ChainsAgreeWithEnumerationOnAverage) {
  const Learned learned = WithEveryKind();
  const Values given(7, kMissing);
  Random random(1);
  const Blend exact(learned, given, 1e9, random);
  const PairPosterior truth(learned.pairs[0].traces, learned.items, {}, exact.gaps, 1e9, random);
  constexpr int kRuns = 200;
  std::vector<double> mean(truth.probabilities().size());
  double total = 0;
  for (int run = 0; run < kRuns; ++run) {
    const PairPosterior sampled(learned.pairs[0].traces, learned.items, {}, exact.gaps, 0, random);
    ASSERT_FALSE(sampled.exact());
    total += std::exp(sampled.log_total() - truth.log_total()) / kRuns;
    for (size_t k = 0; k < mean.size(); ++k) mean[k] += sampled.probabilities()[k] / kRuns;
  }
  EXPECT_NEAR(total, 1, 0.25);
  EXPECT_THAT(mean, AllNear(truth.probabilities(), 0.08));
}

TEST(Learning, CopesWithTheSmallestTables) {
  for (const char* csv : {"a\nx\n", "a,b\nx,y\n", "a,b\nx,\nx,y\n", "a\nx\nx\nz\n"}) {
    const auto model = ModelOf(LearnFrom(csv));
    const Answer answer = Ask(*model, Values(model->features().size(), kMissing));
    EXPECT_EQ(answer.wholes[0].values[0], 0) << csv;
    EXPECT_GT(answer.probabilities[0], 0.5) << csv;
  }
}

TEST(Examples, EachColumnIsTakenForWhatItIs) {
  std::string csv = "id,digits,same,price,note,none,weight\n";
  for (int r = 0; r < 60; ++r)
    absl::StrAppend(&csv, r, ",0", r % 3, ",7,", r * r, ".5,note ", r, ",,",
                    r == 9 ? "NA" : absl::StrCat(r, ".25"), "\n");
  const Examples examples = Read(csv).value();
  ASSERT_EQ(examples.features.size(), 4);
  EXPECT_THAT(examples.features[0].values, testing::ElementsAre("00", "01", "02"));
  EXPECT_THAT(examples.features[1].values, testing::ElementsAre("7"));
  EXPECT_EQ(examples.features[2].bins.front().low, 0.5);
  EXPECT_EQ(examples.features[2].bins.back().high, 3481.5);
  ASSERT_EQ(examples.left_out.size(), 3);
  EXPECT_EQ(examples.left_out[0].column, "id");
  EXPECT_EQ(examples.row(9)[3], kMissing);
}

TEST(Examples, CodesAreNotAmountsAndAmountsAreNotCodes) {
  std::string csv = "postcode,day,PAID,sum,rate\n";
  for (int r = 0; r < 28; ++r)
    absl::StrAppend(&csv, "0", 2100 + r, ",", 20240101 + r, ",", 20 + r * 11 % 41, ",\"", r + 1,
                    ",337\",0.5\n");
  const Examples examples = Read(csv).value();
  ASSERT_EQ(examples.left_out.size(), 2);
  EXPECT_EQ(examples.features[0].name, "PAID");
  EXPECT_EQ(examples.features[1].bins.back().high, 28'337);
}

TEST(Examples, SpreadsheetFormsReadAlike) {
  for (const char* csv :
       {"a,b,c\nx,y,\nz,y,w\n",
        "\xEF\xBB\xBF"
        "a;b;c\r\nx;y;\r\n;;\r\nz;y;w\r\n;;\r\n",
        "Sales, 2024\n\na\tb\tc\nx\ty\nz\ty\tw", "Report,,\n,,\na,b,c\n\"x\", y ,\nz,y,w\n",
        "sep=;\na;b;c\nx;y;\nz;y;w\n", ",a,b,c\n,x,y,\n,z,y,w\n"}) {
    const Examples examples = Read(csv).value();
    ASSERT_EQ(examples.features.size(), 3) << csv;
    EXPECT_EQ(examples.features[0].name, "a") << csv;
    EXPECT_THAT(examples.cells, testing::ElementsAre(0, 0, -1, 1, 0, 0)) << csv;
  }
  EXPECT_EQ(Read(",,p,q\n0,a,x,y\n0,b,x,\n1,a,z,w\n").value().features[0].name, "p");
  EXPECT_EQ(Read("Name, first;plan\nDoe, J;a\nRoe, K;a\n").value().features[1].name, "plan");
  EXPECT_THAT(Read("a,b\nx,y\nx,y,,note\nx,\n").status(), IsRefusal("line 3"));
  EXPECT_THAT(Read("a,a\n1,2\n").status(), IsRefusal("line 1: the column \"a\" is there twice"));
  EXPECT_THAT(Read("a,b,c\n1,2,3\n1,2,3,4\n1,2,3\n1,2,3\n").status(),
              IsRefusal("line 3: has 4 cells under 3 columns"));
  EXPECT_THAT(Read("a,b\n").status(), IsRefusal("no rows"));
}

}  // namespace
}  // namespace harmonium::completion
