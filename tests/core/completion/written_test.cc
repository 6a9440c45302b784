#include <numeric>

#include "core/completion/written/pattern_model.h"
#include "core/completion/written/trace_model.h"
#include "tests/support/completion.h"

namespace harmonium::completion {
namespace {

TraceModel::Spec RandomTraces(size_t features, size_t length, Random& random) {
  TraceModel::Spec spec;
  for (int t = 0; t < 6; ++t) {
    Trace& trace = spec.traces.emplace_back();
    trace.features.resize(features);
    std::iota(trace.features.begin(), trace.features.end(), 0);
    random.Shuffle(trace.features);
    trace.features.resize(t % 2 == 0 ? length : 1 + random.Below(3));
    for (size_t k = 0; k < trace.features.size(); ++k)
      trace.values.push_back(static_cast<int32_t>(random.Below(2)));
    trace.strength = 1 + random.Below(3);
  }
  return spec;
}

// Traces of 11 features keep their activations as variables, and shorter ones go into tables.
TEST(Traces, AgreeWithEnumerationUnderEveryRule) {
  Checkpoint never;
  const std::vector<uint32_t> sizes(11, 2);
  for (uint64_t seed = 0; seed < 48; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    TraceModel::Spec spec = RandomTraces(11, seed % 2 == 0 ? 11 : 4, random);
    if (seed / 2 % 3 == 1) spec.kappa = 0.3;
    spec.matches_minus_mismatches = seed / 2 % 3 == 2;
    spec.temperature = seed / 6 % 2 == 0 ? 0 : 0.4;
    const auto completion_model = TraceModel::Create(Numbered(sizes), spec, never).value();
    const auto& model = dynamic_cast<const TraceModel&>(*completion_model);
    Values given(11, kMissing);
    for (int k = 0; k < 3; ++k) given[k] = static_cast<int32_t>(random.Below(2));

    const std::vector<double> all = Harmonies(model, given);
    const auto ties = static_cast<size_t>(
        std::ranges::count_if(all, [&](double harmony) { return harmony > all[0] - 1e-9; }));
    const auto weight = [&](const Values& whole) {
      if (spec.temperature == 0)
        return -model.Evaluate(whole, given).energy > all[0] - 1e-9 ? 1.0 : 0.0;
      double product = 1;
      for (const Trace& trace : model.traces())
        product *=
            1 + std::exp(trace.strength * (trace.Match(whole) - model.kappa()) / spec.temperature);
      return product;
    };
    const Answer answer = Ask(model, given);
    EXPECT_TRUE(answer.exact);
    EXPECT_NEAR(answer.wholes[0].harmony, all[0], 1e-9);
    EXPECT_EQ(answer.tie_count, std::min<size_t>(ties, kMostTies));
    EXPECT_EQ(answer.more_ties, ties > kMostTies);
    EXPECT_THAT(answer.probabilities, AllNear(Marginals(sizes, given, weight), 1e-5));
  }
}

class Memory : public testing::Test {
 protected:
  // Patterns that share half of their units, which Hebb's rule can't keep apart.
  static PatternModel::Spec Alike(size_t units, size_t count) {
    Random random(3);
    PatternModel::Spec spec;
    for (size_t p = 0; p < count; ++p) {
      Values& pattern = spec.patterns.emplace_back(units, 1);
      for (size_t i = 0; i < units / 2; ++i) pattern[i] = random.Coin() ? 1 : 0;
      spec.names.push_back(std::to_string(p));
    }
    return spec;
  }

  static std::shared_ptr<const CompletionModel> Store(const PatternModel::Spec& spec) {
    Checkpoint never;
    return PatternModel::Create(Numbered(std::vector<uint32_t>(spec.patterns[0].size(), 2)), spec,
                                never)
        .value();
  }
};

TEST_F(Memory, RecallsFromANoisyPartialCue) {
  PatternModel::Spec spec = Alike(120, 6);
  spec.noisy = true;
  const auto model = Store(spec);
  for (size_t p = 0; p < 6; ++p) {
    Values cue = spec.patterns[p];
    for (size_t i = 0; i < cue.size(); ++i)
      cue[i] = i % 4 == 0 ? kMissing : i % 7 == 0 ? 1 - cue[i] : cue[i];
    const Answer answer = Ask(*model, cue);
    EXPECT_EQ(answer.wholes[0].values, spec.patterns[p]);
    EXPECT_EQ(answer.supports[0].name, spec.names[p]);
  }
}

TEST_F(Memory, AgreesWithEnumeration) {
  for (const bool hebbian : {false, true}) {
    PatternModel::Spec spec = Alike(14, 3);
    spec.hebbian = hebbian;
    const auto model = Store(spec);
    Values cue(14, kMissing);
    cue[12] = cue[13] = 1;
    const std::vector<double> all = Harmonies(*model, cue);
    const Answer answer = Ask(*model, cue);
    EXPECT_TRUE(answer.exact);
    EXPECT_EQ(answer.wholes[0].harmony, all[0]);
    EXPECT_EQ(answer.tie_count, std::ranges::count(all, all[0]));
  }
}

}  // namespace
}  // namespace harmonium::completion
