#include "core/completion/learned/blend.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/tuning.h"
#include "core/completion/model/kernels.h"

namespace harmonium::completion {
namespace {

struct Tuning {
  static constexpr const char* kName = "completion.blend";

  // Neighbours or pairs with less weight for a row's gaps are left out.
  OURS(float, least_member_weight, 0.02F);
  // A component with less weight is left out.
  OURS(float, least_component_weight, 1e-5F);
  // Prototypes always count a little, so that every value has some chance.
  OURS(float, least_prototype_weight, 0.001F);
};
const Tuning kTuning;

Gaps GapsOf(const Items& items, const Values& given) {
  Gaps gaps;
  for (uint32_t f = 0; f < given.size(); ++f) {
    if (given[f] == kMissing) gaps.features.push_back(f);
  }
  // Enumeration sums the last gap in one go.
  std::ranges::sort(gaps.features, {}, [&](uint32_t f) { return std::pair(items.size(f), f); });
  for (const uint32_t f : gaps.features) {
    for (uint32_t item = items.starts[f]; item < items.starts[f + 1]; ++item)
      gaps.items.push_back(item);
    gaps.starts.push_back(gaps.items.size());
  }
  return gaps;
}

}  // namespace

Blend::Blend(const Learned& learned, const Values& given, Ticks cap, Random& random)
    : gaps(GapsOf(learned.items, given)) {
  std::vector<uint32_t> known;
  learned.items.List(given, known);
  const auto mixture_weight_of = [&](const auto& member) {
    float weight = 0;
    for (const uint32_t f : gaps.features) weight += member.mixture_weights[f];
    return weight / static_cast<float>(gaps.count());
  };
  const auto add = [&](float weight, int32_t member, uint32_t index) {
    if (weight < kTuning.least_component_weight) return;
    weights.push_back(weight);
    sources.push_back({member, index});
  };
  std::vector<float> shares;
  for (size_t m = 0; m < learned.prototypes.size(); ++m) {
    learned.prototypes[m].traces.Weigh(known, shares);
    const float weight =
        std::max(mixture_weight_of(learned.prototypes[m]), kTuning.least_prototype_weight);
    for (uint32_t c = 0; c < shares.size(); ++c)
      add(weight * shares[c], static_cast<int32_t>(m), c);
    ticks += 60 + shares.size() * (2 + 0.1 * known.size());
  }
  for (const Member<Neighbours>& member : learned.neighbours) {
    if (mixture_weight_of(member) < kTuning.least_member_weight) continue;
    std::vector<int16_t> scores = member.traces.NewScores();
    for (size_t f = 0; f < given.size(); ++f) {
      if (given[f] != kMissing) member.traces.Compare(learned.items, f, given[f], 1, scores);
    }
    Neighbours::Near near;
    member.traces.Select(learned.items, scores, gaps.features, near);
    if (near.rows.empty()) continue;
    const float scale =
        mixture_weight_of(member) /
        BestKernels().relative_exp(near.likeness.data(), near.rows.size(), member.traces.sharpness);
    for (size_t k = 0; k < near.rows.size(); ++k) add(scale * near.likeness[k], -1, near.rows[k]);
    ticks += scores.size() * (0.3 + 0.05 * known.size());
  }
  for (const Member<Pairs>& member : learned.pairs) {
    if (mixture_weight_of(member) < kTuning.least_member_weight) continue;
    pair_weight = mixture_weight_of(member);
    ticks += pairs.emplace(member.traces, learned.items, known, gaps, cap, random).ticks();
  }
  const double total = std::accumulate(weights.begin(), weights.end(), pair_weight);
  for (float& weight : weights) weight = static_cast<float>(weight / total);
  pair_weight /= total;
  width = Padded(weights.size());
  weights.resize(width);
  FillChances(learned);
  ApplyDependencies(learned, given);
  ticks += 1000 + 2.0 * chances.size();
}

void Blend::FillChances(const Learned& learned) {
  chances.assign(gaps.items.size() * width, 0);
  for (size_t c = 0; c < sources.size(); ++c) {
    const auto [member, index] = sources[c];
    if (member >= 0) {
      const Prototypes& prototypes = learned.prototypes[member].traces;
      const size_t stride = prototypes.width();
      for (size_t v = 0; v < gaps.items.size(); ++v)
        chances[v * width + c] = prototypes.chances[gaps.items[v] * stride + index];
      continue;
    }
    for (size_t gap = 0; gap < gaps.count(); ++gap) {
      const size_t f = gaps.features[gap];
      float* own = &chances[gaps.starts[gap] * width + c];
      const float rest =
          Neighbours::Spread(learned.items, f, learned.neighbours[0].traces.cell(index, f),
                             [&](int32_t v, float chance) { own[v * width] += chance; });
      for (size_t v = 0; v < gaps.size(gap); ++v)
        own[v * width] += rest * learned.items.shares[learned.items.starts[f] + v];
    }
  }
}

void Blend::ApplyDependencies(const Learned& learned, const Values& given) {
  std::vector<uint32_t> fixed;
  for (const Dependency& dependency : learned.dependencies) {
    const int32_t value =
        given[dependency.effect] == kMissing ? dependency.EffectIn(given) : kMissing;
    if (value == kMissing || std::ranges::contains(fixed, dependency.effect)) continue;
    fixed.push_back(dependency.effect);
    const size_t gap = std::ranges::find(gaps.features, dependency.effect) - gaps.features.begin();
    const std::span own(&chances[gaps.starts[gap] * width], gaps.size(gap) * width);
    for (float& chance : own) chance *= 1 - dependency.confidence;
    for (float& chance : own.subspan(value * width, sources.size()))
      chance += dependency.confidence;
  }
}

std::vector<double> Blend::Probabilities() const {
  std::vector<double> probabilities(gaps.items.size());
  std::vector<float> scratch(width);
  for (size_t v = 0; v < probabilities.size(); ++v) {
    probabilities[v] =
        BestKernels().multiply(weights.data(), &chances[v * width], width, scratch.data());
    if (pairs) probabilities[v] += pair_weight * pairs->probabilities()[v];
  }
  return probabilities;
}

std::vector<double> Blend::LogParts(const Choice& choice) const {
  std::vector<double> parts(width + kGroup);
  std::vector<double> products(weights.begin(), weights.end());
  for (size_t gap = 0; gap < choice.size(); ++gap) {
    for (size_t c = 0; c < width; ++c) products[c] *= chances[choice[gap] * width + c];
    // Logarithms are slow, and a product of a few chances can't underflow.
    if (gap % 16 != 15 && gap + 1 < choice.size()) continue;
    std::fill(products.begin() + sources.size(), products.end(), 1);
    BestKernels().log(products.data(), width);
    for (size_t c = 0; c < width; ++c) parts[c] += std::exchange(products[c], 1);
  }
  parts.resize(sources.size());
  parts.push_back(pairs ? std::log(pair_weight) - pairs->log_total() : -kInfinity);
  for (size_t gap = 0; gap < choice.size() && pairs; ++gap)
    parts.back() += pairs->Gain(choice[gap], std::span(choice).first(gap));
  return parts;
}

}  // namespace harmonium::completion
