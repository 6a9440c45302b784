// Finds a row's best completions under a blend: a climb for a good one, and then branch and bound
// over the gaps, which proves it the best or runs out of work.

#include "core/completion/learned/best_blend.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/tuning.h"
#include "core/completion/model/kernels.h"

namespace harmonium::completion {
namespace {

struct Tuning {
  static constexpr const char* kName = "completion.ranking";

  // With no more gaps, branching alone is quicker.
  OURS(size_t, most_gaps_unclimbed, 4);
  // The climb tries the values that have this share of the likeliest one's probability.
  OURS(double, least_likelihood, 0.3);
};
const Tuning kTuning;

// Chances count relative to each component's best, so that a partial product is also a bound.
class Searcher {
 public:
  Searcher(const Blend& blend, Values given, const std::vector<double>& probabilities,
           Ranking& ranking)
      : blend_(blend),
        gaps_(blend.gaps),
        width_(blend.width),
        probabilities_(probabilities),
        ranking_(ranking),
        whole_(std::move(given)),
        ratios_(blend.chances),
        products_((gaps_.count() + 2) * width_),
        choice_(gaps_.count()),
        order_(gaps_.items.size()) {
    std::vector<float> peaks(blend.weights);
    for (float& peak : peaks) peak += 1e-30F;
    kernels_.log_floats(peaks.data(), width_);
    std::vector<float> best(width_);
    for (size_t gap = 0; gap < gaps_.count(); ++gap) {
      const std::span own(&ratios_[gaps_.starts[gap] * width_], gaps_.size(gap) * width_);
      std::ranges::fill(best, 1e-20F);
      for (size_t at = 0; at < own.size(); at += width_) {
        for (size_t c = 0; c < width_; ++c) best[c] = std::max(best[c], own[at + c]);
      }
      for (size_t at = 0; at < own.size(); at += width_) {
        for (size_t c = 0; c < width_; ++c) own[at + c] /= best[c];
      }
      kernels_.log_floats(best.data(), width_);
      for (size_t c = 0; c < width_; ++c) peaks[c] += best[c];
      const std::span values(&order_[gaps_.starts[gap]], gaps_.size(gap));
      std::iota(values.begin(), values.end(), gaps_.starts[gap]);
      std::ranges::sort(values, {}, [&](uint32_t v) { return std::pair(-probabilities[v], v); });
      choice_[gap] = values[0];
    }
    log_unit_ = std::ranges::max(peaks);
    per_unit_ = std::exp(std::min(600.0, -log_unit_));
    strongest_ = std::ranges::max_element(peaks) - peaks.begin();
    kernels_.relative_exp(peaks.data(), width_, 1);
    std::ranges::copy(peaks, products_.begin());
    ticks_ = 1.0 * ratios_.size();
  }

  BlendSearch Run(Ticks cap) {
    cap_ = cap;
    Climb();
    if (Branch(0, 0, blend_.pairs ? blend_.pairs->most_probable() : 0)) return {true, ticks_};
    // Where the components disagree, each gap's likeliest value may suit none of them.
    for (size_t gap = 0; gap < gaps_.count(); ++gap) {
      const std::span values(&order_[gaps_.starts[gap]], gaps_.size(gap));
      choice_[gap] = std::ranges::max(values, {},
                                      [&](uint32_t v) { return ratios_[v * width_ + strongest_]; });
    }
    Climb();
    return {false, ticks_};
  }

 private:
  float Extend(size_t depth, uint32_t value) {
    ticks_ += 15 + 0.1 * width_;
    return kernels_.multiply(&products_[depth * width_], &ratios_[value * width_], width_,
                             &products_[(depth + 1) * width_]);
  }

  double Gain(size_t gap, uint32_t value) const {
    return blend_.pairs ? blend_.pairs->Gain(value, std::span(choice_).first(gap)) : 0;
  }

  double Harmony(double components, double gain) const {
    const double of_components = std::log(components + 1e-37) + log_unit_;
    if (!blend_.pairs) return of_components;
    const double of_pairs = std::log(blend_.pair_weight) + gain - blend_.pairs->log_total();
    return std::max(of_components, of_pairs) +
           std::log1p(std::exp(-std::abs(of_components - of_pairs)));
  }

  double Evaluate() {
    double components = 0;
    double gain = 0;
    for (size_t gap = 0; gap < gaps_.count(); ++gap) {
      components = Extend(gap, choice_[gap]);
      gain += Gain(gap, choice_[gap]);
    }
    return Harmony(components, gain);
  }

  void Offer(double harmony) {
    for (size_t gap = 0; gap < gaps_.count(); ++gap)
      whole_[gaps_.features[gap]] = static_cast<int32_t>(choice_[gap] - gaps_.starts[gap]);
    ranking_.Add(whole_, harmony);
    ticks_ += 100;
    const double last = ranking_.wholes().back().harmony;
    if (!ranking_.Wants(last - 1)) bar_ = std::exp(last - log_unit_) * (1 - 1e-6);
  }

  // Tries each gap's likely values in turn, within a small part of the work.
  void Climb() {
    double best = Evaluate();
    const Ticks end = ticks_ + cap_ / 2;
    for (size_t gap = 0, unchanged = 0;
         unchanged < gaps_.count() && ticks_ < end && gaps_.count() > kTuning.most_gaps_unclimbed;
         gap = (gap + 1) % gaps_.count()) {
      ++unchanged;
      for (size_t k = gaps_.starts[gap];
           k < gaps_.starts[gap + 1] &&
           probabilities_[order_[k]] >
               kTuning.least_likelihood * probabilities_[order_[gaps_.starts[gap]]];
           ++k) {
        const uint32_t before = std::exchange(choice_[gap], order_[k]);
        const double harmony = before == order_[k] ? best : Evaluate();
        if (harmony <= best) choice_[gap] = before;
        if (harmony > best) unchanged = 0;
        best = std::max(best, harmony);
      }
    }
    Offer(best);
  }

  // Returns false if the work ran out. `pair_bound` is on the pairs' probability of what follows.
  bool Branch(size_t gap, double gain, double pair_bound) {  // NOLINT(misc-no-recursion)
    for (size_t k = gaps_.starts[gap]; k < gaps_.starts[gap + 1]; ++k) {
      const uint32_t value = choice_[gap] = order_[k];
      // No completion is more probable than one of its values.
      if (probabilities_[value] * per_unit_ < bar_) break;
      if (ticks_ > cap_) return false;
      const double components = Extend(gap, value);
      const double bound =
          blend_.pairs ? std::min(pair_bound, blend_.pairs->probabilities()[value]) : 0;
      if (components + blend_.pair_weight * bound * per_unit_ < bar_) continue;
      const double sum = gain + Gain(gap, value);
      if (gap + 1 < gaps_.count()) {
        if (!Branch(gap + 1, sum, bound)) return false;
      } else if (const double harmony = Harmony(components, sum); ranking_.Wants(harmony)) {
        Offer(harmony);
      } else {
        ticks_ += 50;
      }
    }
    return true;
  }

  const Kernels& kernels_ = BestKernels();
  const Blend& blend_;
  const Gaps& gaps_;
  size_t width_;
  const std::vector<double>& probabilities_;
  Ranking& ranking_;
  Values whole_;
  std::vector<float> ratios_;
  std::vector<float> products_;  // For each depth and component.
  Blend::Choice choice_;
  std::vector<uint32_t> order_;  // Each gap's values, likeliest first.
  double log_unit_ = 0;          // Of the products.
  double per_unit_ = 0;
  size_t strongest_ = 0;
  double bar_ = 0;
  Ticks ticks_ = 0;
  Ticks cap_ = 0;
};

}  // namespace

BlendSearch RankCompletions(const Blend& blend, const Values& given,
                            const std::vector<double>& probabilities, Ticks cap, Ranking& ranking) {
  return Searcher(blend, given, probabilities, ranking).Run(cap);
}

}  // namespace harmonium::completion
