#include "core/completion/learned/pair_posterior.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/base/tuning.h"
#include "core/completion/model/kernels.h"

namespace harmonium::completion {
namespace {

struct Tuning {
  static constexpr const char* kName = "completion.pair_posterior";

  // Of each chain.
  OURS(double, fewest_sweeps, 8.0);
  // Of each chain.
  OURS(double, most_sweeps, 400.0);
  // The share of a chain's sweeps that cool it, before it is counted.
  OURS(double, cooling_share, 0.4);
};
const Tuning kTuning;

constexpr size_t kChains = 8;

uint32_t Draw(std::span<const float> weights, float total, Random& random) {
  auto left = static_cast<float>(random.Uniform()) * total;
  uint32_t index = 0;
  for (const float weight : weights.first(weights.size() - 1)) {
    left -= weight;
    index += left > 0 ? 1 : 0;
  }
  return index;
}

}  // namespace

PairPosterior::PairPosterior(const Pairs& pairs, const Items& items,
                             std::span<const uint32_t> given, const Gaps& gaps, Ticks cap,
                             Random& random)
    : gaps_(gaps),
      // The kernels may start at any value, and read a whole group from there.
      width_(Padded(gaps.items.size()) + kGroup),
      fields_(width_),
      couplings_(gaps.items.size() * width_),
      scratch_(pairs.width()),
      probabilities_(gaps.items.size()) {
  BestKernels().sum_rows(pairs.bias.data(), pairs.weights.data(), pairs.width(), given,
                         scratch_.data());

  for (size_t a = 0; a < gaps.items.size(); ++a) {
    fields_[a] = scratch_[gaps.items[a]];
    const float* row = &pairs.weights[gaps.items[a] * pairs.width()];

    for (size_t b = 0; b < gaps.items.size(); ++b) couplings_[a * width_ + b] = row[gaps.items[b]];
  }
  double nodes = 1;
  for (size_t gap = 0; gap < gaps.count(); ++gap) {
    const std::span own(&fields_[gaps.starts[gap]], gaps.size(gap));
    const float highest = std::ranges::max(own);
    for (float& field : own) field -= highest;
    if (gap + 1 < gaps.count()) nodes *= static_cast<double>(own.size());
  }
  ticks_ = 0.1 * pairs.width() * given.size() + couplings_.size();
  const Ticks enumeration = nodes * (14 + 2.0 * gaps.size(gaps.count() - 1));
  exact_ = enumeration <= cap;
  if (exact_) {
    ticks_ += enumeration;
    Enumerate();
    // It multiplies plain weights, which extreme couplings could take out of range.
    exact_ = std::isfinite(log_total_);
  }
  if (!exact_) SampleChains(items, cap, random);
}

void PairPosterior::Enumerate() {
  factors_ = couplings_;
  BestKernels().exp_floats(factors_.data(), factors_.size());
  scratch_.assign(gaps_.count() * width_, 0);
  std::ranges::copy(fields_, scratch_.begin());
  BestKernels().exp_floats(scratch_.data(), width_);
  const double total = Descend(0, 1);
  for (double& probability : probabilities_) probability /= total;
  most_probable_ /= total;
  log_total_ = std::log(total);
}

// Returns the weight of all completions from this gap on.
double PairPosterior::Descend(size_t gap, double weight) {  // NOLINT(misc-no-recursion)
  static const auto kMultiply = BestKernels().multiply;
  float* own = &scratch_[gap * width_];
  const size_t end = gaps_.starts[gap + 1];
  double total = 0;
  for (size_t value = gaps_.starts[gap]; value < end; ++value) {
    double below = weight * own[value];
    if (gap + 1 == gaps_.count()) {
      most_probable_ = std::max(most_probable_, below);
    } else {
      kMultiply(own + end, &factors_[value * width_ + end], gaps_.items.size() - end,
                own + width_ + end);
      below = Descend(gap + 1, below);
    }
    probabilities_[value] += below;
    total += below;
  }
  return total;
}

void PairPosterior::SampleChains(const Items& items, Ticks cap, Random& random) {
  base_ = fields_;
  for (uint32_t value = 0; value < gaps_.items.size(); ++value) {
    const float share = items.shares[gaps_.items[value]];
    for (size_t k = 0; k < width_; ++k) base_[k] += share * couplings_[value * width_ + k];
  }
  const Ticks sweep_cost = gaps_.count() * (30 + 0.2 * width_) + 3.0 * gaps_.items.size();
  const auto sweeps = static_cast<size_t>(
      std::clamp(cap / (kChains * sweep_cost), kTuning.fewest_sweeps, kTuning.most_sweeps));
  std::array<Tally, kChains> tallies;
  std::array<double, kChains> log_weights{};
  for (size_t c = 0; c < kChains; ++c) log_weights[c] = RunChain(sweeps, tallies[c], random);
  ticks_ += kChains * sweeps * sweep_cost;
  const double heaviest = std::ranges::max(log_weights);
  double total = 0;
  for (size_t c = 0; c < kChains; ++c) {
    const double weight = std::exp(log_weights[c] - heaviest);
    total += weight / kChains;
    tallies[c].weight *= weight;
    for (double& sum : tallies[c].sums) sum *= weight;
  }
  log_total_ = heaviest + std::log(total);
  most_probable_ = 1;
  error_ = Combine(tallies, gaps_.count(), probabilities_);
}

// Returns the logarithm of the chain's weight.
double PairPosterior::RunChain(size_t sweeps, Tally& tally, Random& random) {
  const Kernels& kernels = BestKernels();
  const size_t cooling = sweeps * kTuning.cooling_share;
  tally.sums.assign(gaps_.items.size(), 0);
  tally.weight = static_cast<double>(sweeps - cooling);
  std::vector<float> inputs = fields_;  // With the couplings to the present values.
  std::vector<uint32_t> state(gaps_.count());
  scratch_.resize(width_);
  double log_weight = 0;
  for (size_t sweep = 0; sweep < sweeps; ++sweep) {
    const float coldness = std::min(1.0F, static_cast<float>(sweep) / cooling);
    for (size_t gap = 0; gap < gaps_.count(); ++gap) {
      const size_t first = gaps_.starts[gap];
      const size_t size = gaps_.size(gap);
      for (size_t v = 0; v < size; ++v)
        scratch_[v] = base_[first + v] + coldness * (inputs[first + v] - base_[first + v]);
      const float highest =
          sweep == 0 ? *std::max_element(scratch_.begin(), scratch_.begin() + size) : 0;
      const float total = kernels.relative_exp(scratch_.data(), size, 1);
      if (sweep == 0) log_weight += highest + std::log(total);
      const uint32_t value = first + Draw({scratch_.data(), size}, total, random);
      for (size_t v = 0; v < size && sweep >= cooling; ++v)
        tally.sums[first + v] += scratch_[v] / total;
      if (sweep > 0 && value == state[gap]) continue;
      if (sweep > 0)
        kernels.add_to_rows(&couplings_[state[gap] * width_], -1, inputs.data(), width_, kFirstRow);
      kernels.add_to_rows(&couplings_[value * width_], 1, inputs.data(), width_, kFirstRow);
      state[gap] = value;
    }
    if (sweep >= cooling) continue;
    for (const uint32_t value : state)
      log_weight += ((inputs[value] + fields_[value]) / 2 - base_[value]) / cooling;
  }
  return log_weight;
}

}  // namespace harmonium::completion
