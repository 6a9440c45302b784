#include "core/completion/learned/model.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "core/base/tuning.h"
#include "core/completion/learned/best_blend.h"
#include "core/completion/model/kernels.h"

namespace harmonium::completion {
namespace {

struct Tuning {
  static constexpr const char* kName = "completion.learned";

  // The ticks that one row may take.
  OURS(Ticks, most_per_row, 2e6);
  // The ticks that a batch's rows share.
  OURS(double, batch_work, 5e7);
  // No row's share is less.
  OURS(double, least_per_row, 4e4);
  // The ticks that a row gets even as the time runs out.
  OURS(double, least_when_late, 2e4);
  // After sampling, the search for the best completion gets one of this many parts of the cap.
  OURS(double, sampled_search_parts, 4);
  // It gets these ticks more for each completion that is asked for.
  OURS(double, work_per_completion, 3e3);
  // A component with a smaller share is not given as a reason.
  OURS(double, least_support, 1e-3);
  // A value is typical of a component that makes it this much more likely.
  OURS(float, least_lift, 0.01F);
  // A weaker pair is not given as a reason.
  OURS(float, least_pair_weight, 0.05F);
};
const Tuning kTuning;

constexpr size_t kMostGivenShown = 3;

Blend::Choice ChoiceOf(const Gaps& gaps, const Values& whole) {
  Blend::Choice choice(gaps.count());
  for (size_t gap = 0; gap < gaps.count(); ++gap)
    choice[gap] = gaps.starts[gap] + whole[gaps.features[gap]];
  return choice;
}

// Turns logarithms into shares of their sum, and returns the logarithm of that sum.
double Normalise(std::vector<double>& parts) {
  const size_t count = parts.size();
  const double largest = std::ranges::max(parts);
  for (double& part : parts) part -= largest;
  parts.resize(Padded(count));
  BestKernels().exp(parts.data(), count);
  parts.resize(count);
  const double total = std::reduce(parts.begin(), parts.end());
  for (double& part : parts) part /= total;
  return largest + std::log(total);
}

}  // namespace

CompletionModelOrError LearnedModel::Create(Learned learned, Checkpoint& checkpoint) {
  ASSIGN_OR_RETURN(Features features, Features::Create(learned.features, checkpoint));
  return std::shared_ptr<const CompletionModel>(
      new LearnedModel(std::move(features), std::move(learned)));
}

Ticks LearnedModel::RowCap(size_t rows, Ticks allowed) const {
  return std::clamp(std::min(allowed, kTuning.batch_work) / static_cast<Ticks>(rows),
                    kTuning.least_per_row, kTuning.most_per_row);
}

size_t LearnedModel::bytes() const {
  size_t bytes = 2 * features().bytes();
  for (const auto& member : learned_.prototypes) bytes += 8 * member.traces.logs.size();
  for (const auto& member : learned_.neighbours)
    bytes += 2 * member.traces.cells.size() + 4 * member.traces.size();
  for (const auto& member : learned_.pairs) bytes += 4 * member.traces.weights.size();
  return bytes;
}

Task<Answer> LearnedModel::Complete(const Values& given, const QueryOptions& query_options,
                                    Budget& budget) const {
  Answer answer;
  if (std::ranges::count(given, kMissing) == 0) {
    answer.wholes = {{given, 0}};
    answer.exact = true;
    co_return answer;
  }
  const Ticks cap = std::clamp(budget.left(), kTuning.least_when_late, kTuning.most_per_row);
  const Blend blend(learned_, given, cap, budget.random);
  const std::vector<double> probabilities = blend.Probabilities();
  const bool summed_exactly = !blend.pairs || blend.pairs->exact();
  Ranking ranking(query_options);
  const Ticks to_search = (summed_exactly ? cap : cap / kTuning.sampled_search_parts) +
                          kTuning.work_per_completion * query_options.completion_count;
  const BlendSearch search = RankCompletions(blend, given, probabilities, to_search, ranking);
  ranking.MoveInto(answer);
  answer.exact = summed_exactly && search.proved;
  if (blend.pairs) answer.error = blend.pair_weight * blend.pairs->error();

  const Gaps& gaps = blend.gaps;
  answer.features = gaps.features;
  std::ranges::sort(answer.features);
  for (const uint32_t feature : answer.features) {
    const size_t gap = std::ranges::find(gaps.features, feature) - gaps.features.begin();
    const std::span own(&probabilities[gaps.starts[gap]], gaps.size(gap));
    const double total = std::reduce(own.begin(), own.end());
    for (const double probability : own) answer.probabilities.push_back(probability / total);
  }
  const Ticks estimating = Estimate(given, cap, budget.random, answer);
  if (query_options.support_count > 0)
    answer.supports = Explain(blend, answer.wholes[0].values, given, query_options.support_count);
  co_await budget.pace.Spend(blend.ticks + search.ticks + estimating +
                             500.0 * answer.supports.size());
  co_return answer;
}

// A number's estimate is its median given the completion's categories too, so that it suits them.
Ticks LearnedModel::Estimate(const Values& given, Ticks cap, Random& random, Answer& answer) const {
  const auto is_numeric = [&](uint32_t f) { return learned_.items.ordered[f]; };
  if (std::ranges::none_of(answer.features, is_numeric)) return 0;
  Values settled = given;
  const double* marginal = answer.probabilities.data();
  for (const uint32_t f : answer.features) {
    answer.numbers.push_back(is_numeric(f) ? features()[f].Quantile(marginal, 0.5) : 0);
    marginal += features().sizes()[f];
    if (!is_numeric(f)) settled[f] = answer.wholes[0].values[f];
  }
  if (settled == given) return 0;
  const Blend blend(learned_, settled, cap, random);
  const std::vector<double> probabilities = blend.Probabilities();
  for (size_t gap = 0; gap < blend.gaps.count(); ++gap) {
    const uint32_t f = blend.gaps.features[gap];
    answer.numbers[std::ranges::find(answer.features, f) - answer.features.begin()] =
        features()[f].Quantile(&probabilities[blend.gaps.starts[gap]], 0.5);
  }
  return blend.ticks;
}

Score LearnedModel::Evaluate(const Values& whole, const Values& given) const {
  if (std::ranges::count(given, kMissing) == 0) return {};
  Random random(0);
  const Blend blend(learned_, given, kTuning.most_per_row, random);
  std::vector<double> parts = blend.LogParts(ChoiceOf(blend.gaps, whole));
  return {.energy = -Normalise(parts)};
}

std::vector<Support> LearnedModel::Explain(const Blend& blend, const Values& whole,
                                           const Values& given, size_t count) const {
  std::vector<double> shares = blend.LogParts(ChoiceOf(blend.gaps, whole));
  Normalise(shares);
  std::vector<Support> supports;
  if (blend.pairs) AddPairs(shares.back(), whole, given, (count + 1) / 2, supports);
  std::vector<uint32_t> order(blend.sources.size());
  std::iota(order.begin(), order.end(), 0);
  order.resize(std::remove_if(order.begin(), order.end(),
                              [&](uint32_t c) { return shares[c] < kTuning.least_support; }) -
               order.begin());
  const size_t shown = std::min(order.size(), count - supports.size());
  std::ranges::partial_sort(order, order.begin() + shown, {},
                            [&](uint32_t c) { return -shares[c]; });
  for (size_t k = 0; k < shown; ++k)
    supports.push_back(Describe(blend.sources[order[k]], shares[order[k]], whole, given));
  KeepStrongest(supports, count);
  return supports;
}

// Lists the few given values that are most typical of a component, and the answered ones it backs.
Support LearnedModel::Describe(Blend::Source source, double share, const Values& whole,
                               const Values& given) const {
  Support support{.strength = share};
  const Items& items = learned_.items;
  std::vector<std::pair<float, uint32_t>> typical;
  typical.reserve(whole.size());
  support.values.reserve(whole.size());
  for (uint32_t f = 0; f < whole.size(); ++f) {
    const size_t item = items.starts[f] + whole[f];
    float chance = 0;
    if (source.member >= 0) {
      const Prototypes& prototypes = learned_.prototypes[source.member].traces;
      chance = prototypes.chances[item * prototypes.width() + source.index];
    } else if (learned_.neighbours[0].traces.cell(source.index, f) == whole[f]) {
      chance = 1;
    }
    if (chance <= items.shares[item] + kTuning.least_lift) continue;
    if (given[f] == kMissing) {
      support.values.emplace_back(f, whole[f]);
    } else {
      typical.emplace_back(items.shares[item] - chance, f);
    }
  }
  const size_t shown = std::min(typical.size(), kMostGivenShown);
  std::ranges::partial_sort(typical, typical.begin() + shown);
  for (size_t k = 0; k < shown; ++k)
    support.values.emplace_back(typical[k].second, whole[typical[k].second]);
  support.name =
      source.member >= 0
          ? absl::StrCat("prototype ", source.member + 1, ".", source.index + 1)
          : absl::StrCat("example ", learned_.neighbours[0].traces.numbers[source.index]);
  return support;
}

// The pairs' share is split among them by their weights.
void LearnedModel::AddPairs(double share, const Values& whole, const Values& given, size_t count,
                            std::vector<Support>& supports) const {
  const Pairs& pairs = learned_.pairs[0].traces;
  std::vector<std::tuple<float, uint32_t, uint32_t>> active;
  float total = 0;
  for (uint32_t a = 0; a < whole.size(); ++a) {
    if (given[a] != kMissing) continue;
    const float* row = &pairs.weights[(learned_.items.starts[a] + whole[a]) * pairs.width()];
    for (uint32_t b = 0; b < whole.size(); ++b) {
      const float weight = row[learned_.items.starts[b] + whole[b]];
      if (weight < kTuning.least_pair_weight || (given[b] == kMissing && b < a)) continue;
      active.emplace_back(-weight, a, b);
      total += weight;
    }
  }
  const size_t shown = std::min(active.size(), count);
  std::ranges::partial_sort(active, active.begin() + shown);
  for (const auto& [negated, a, b] : std::span(active).first(shown)) {
    supports.push_back({"pair", share * -negated / total, {{a, whole[a]}, {b, whole[b]}}});
  }
}

}  // namespace harmonium::completion
