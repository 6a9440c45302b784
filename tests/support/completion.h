#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "core/completion/model/model.h"
#include "tests/support/runs.h"

namespace harmonium::completion {

// Features named "0", "1" and so on, and values likewise.
inline Features Numbered(const std::vector<uint32_t>& sizes) {
  std::vector<Feature> features;
  for (const uint32_t size : sizes) {
    features.push_back({std::to_string(features.size())});
    for (uint32_t v = 0; v < size; ++v) features.back().values.push_back(std::to_string(v));
  }
  Checkpoint never;
  return Features::Create(std::move(features), never).value();
}

inline Answer Ask(const CompletionModel& completion_model, const Values& given,
                  const QueryOptions& query_options = {}, Ticks work = 1e9) {
  Pace pace;
  Random random(1);
  Budget budget(pace, random, work);
  return Checkpoint().Run(pace, completion_model.Complete(given, query_options, budget)).value();
}

inline void ForEachCompletion(const std::vector<uint32_t>& sizes, const Values& given,
                              const std::function<void(const Values&)>& visit) {
  Values whole = given;
  std::ranges::replace(whole, kMissing, 0);
  for (size_t f = 0; f < whole.size() || whole.empty();) {
    visit(whole);
    for (f = 0; f < whole.size(); ++f) {
      if (given[f] != kMissing) continue;
      if (++whole[f] < static_cast<int32_t>(sizes[f])) break;
      whole[f] = 0;
    }
    if (whole.empty()) return;
  }
}

// The gaps' probabilities, by enumeration.
inline std::vector<double> Marginals(const std::vector<uint32_t>& sizes, const Values& given,
                                     const std::function<double(const Values&)>& weight_of) {
  std::vector<size_t> starts = {0};
  for (size_t f = 0; f < given.size(); ++f)
    starts.push_back(starts.back() + (given[f] == kMissing ? sizes[f] : 0));
  std::vector<double> sums(starts.back());
  double total = 0;
  ForEachCompletion(sizes, given, [&](const Values& whole) {
    const double weight = weight_of(whole);
    total += weight;
    for (size_t f = 0; f < given.size(); ++f) {
      if (given[f] == kMissing) sums[starts[f] + whole[f]] += weight;
    }
  });
  for (double& sum : sums) sum /= total;
  return sums;
}

// Of all possible completions, best first.
inline std::vector<double> Harmonies(const CompletionModel& completion_model, const Values& given) {
  std::vector<double> harmonies;
  ForEachCompletion(completion_model.features().sizes(), given, [&](const Values& whole) {
    if (const Score score = completion_model.Evaluate(whole, given); score.feasible())
      harmonies.push_back(-score.energy);
  });
  std::ranges::sort(harmonies, std::greater());
  return harmonies;
}

inline std::vector<double> HarmoniesIn(const Answer& answer) {
  std::vector<double> harmonies;
  harmonies.reserve(answer.wholes.size());
  for (const Whole& whole : answer.wholes) harmonies.push_back(whole.harmony);
  return harmonies;
}

inline auto AllNear(const std::vector<double>& expected, double tolerance) {
  return testing::Pointwise(testing::DoubleNear(tolerance), expected);
}

}  // namespace harmonium::completion
