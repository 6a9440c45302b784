#include "core/completion/learned/trials.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/tuning.h"

namespace harmonium::completion {
namespace {

struct Tuning {
  static constexpr const char* kName = "completion.trials";

  // About this many cells are held back.
  OURS(size_t, cells_wanted, 12'000);
  // It is added to each prediction, so that one surprise can't rule a model out.
  OURS(float, least_chance, 1e-4F);
  // The factor on the mixer's stride after a step that paid.
  OURS(float, stride_growth, 2.0F);
  // The factor after one that didn't.
  OURS(float, stride_cut, 0.25F);
  // At least this many rows are held back, over all folds.
  OURS(size_t, fewest_rows, 200);
  // Of a long table, one row in this many.
  OURS(size_t, long_table_parts, 50);
  // Up to this many.
  OURS(size_t, most_rows, 2000);
  // The chances that are kept for each candidate.
  OURS(size_t, most_predictions, 2'000'000);
  // The most ways in which a small table is split.
  OURS(size_t, folds, 5);
  // The cells that each candidate is credited with, in the mix for all columns.
  OURS(float, common_pull, 0.1F);
  // Of the mixer, for all columns together.
  OURS(size_t, common_steps, 24);
  // A column's own mix starts with this share of the common one.
  OURS(float, common_share, 0.9F);
  // And with this share of an even one.
  OURS(float, even_share, 0.1F);
  // It is drawn towards that start by the weight of this many cells.
  OURS(float, column_pull, 20.0F);
  // Of the mixer, for each column.
  OURS(size_t, column_steps, 12);
};
const Tuning kTuning;

// For each cell, the chance that each candidate gave its true value.
using Chances = std::vector<float>;

// Finds the weights of a mix with the least log-loss, by exponentiated gradient steps that grow
// while they pay. `pull` counts as so many more cells that each candidate alone explains.
class Mixer {
 public:
  Mixer(std::span<const Chances> columns, std::vector<float> pull, std::vector<float> start)
      : columns_(columns), pull_(std::move(pull)), weights_(start), tried_(std::move(start)) {}

  Ticks Step() {
    const size_t count = pull_.size();
    std::vector<float> slopes(count);
    double loss = 0;
    Ticks ticks = 50.0 * count;
    for (const Chances& chances : columns_) {
      for (size_t at = 0; at < chances.size(); at += count) {
        const float mixed = std::inner_product(tried_.begin(), tried_.end(), &chances[at], 0.0F);
        for (size_t m = 0; m < count; ++m) slopes[m] += chances[at + m] / mixed;
        loss -= std::log(mixed);
      }
      ticks += 1.5 * chances.size();
    }
    double objective = loss;
    for (size_t m = 0; m < count; ++m) {
      objective -= pull_[m] * std::log(tried_[m]);
      slopes[m] += pull_[m] / tried_[m];
    }
    stride_ *= objective < objective_ ? kTuning.stride_growth : kTuning.stride_cut;
    if (objective < objective_) {
      objective_ = objective;
      loss_ = loss;
      weights_ = tried_;
      slopes_ = std::move(slopes);
    }
    const float mean = std::inner_product(weights_.begin(), weights_.end(), slopes_.begin(), 0.0F);
    for (size_t m = 0; m < count; ++m) {
      tried_[m] = 1e-5F + weights_[m] * std::exp(std::clamp(stride_ * std::log(slopes_[m] / mean),
                                                            -2.0F, 2.0F));
    }
    const float total = std::reduce(tried_.begin(), tried_.end());
    for (float& weight : tried_) weight /= total;
    return ticks;
  }

  const std::vector<float>& weights() const { return weights_; }
  double loss() const { return loss_; }

 private:
  std::span<const Chances> columns_;
  std::vector<float> pull_;
  std::vector<float> weights_;
  std::vector<float> tried_;
  std::vector<float> slopes_;
  float stride_ = 1;
  double objective_ = kInfinity;
  double loss_ = 0;
};

}  // namespace

Trials::Trials(const Sample& all) : all_(all), truths_(all.items.features()) {
  const Items& items = all.items;
  const size_t wanted = std::min(
      std::max({kTuning.cells_wanted / items.features(), kTuning.fewest_rows,
                std::min<size_t>(all.size() / kTuning.long_table_parts, kTuning.most_rows)}),
      kTuning.most_predictions / items.count());
  const size_t each =
      std::clamp<size_t>((all.size() + kTuning.folds - 1) / kTuning.folds, 1, wanted);
  while (all.size() > 1 && held_ < all.size() && held_ + each / 2 <= wanted) {
    const size_t end = std::min(all.size(), held_ + each);
    Fold& fold = folds_.emplace_back(Fold{all, held_, end});
    fold.fitted.rows.erase(fold.fitted.rows.begin() + held_, fold.fitted.rows.begin() + end);
    held_ = end;
  }
  for (size_t r = 0; r < held_; ++r) {
    for (size_t f = 0; f < items.features(); ++f) {
      if (all[r][f] >= 0) truths_[f].push_back(r * items.count() + items.starts[f] + all[r][f]);
    }
  }
}

double Trials::Loss(const Predictions& predictions) const {
  double loss = 0;
  for (const auto& places : truths_) {
    for (const uint32_t place : places) loss -= std::log(predictions[place] + kTuning.least_chance);
  }
  return loss;
}

Task<std::vector<double>> Trials::Weigh(std::span<const Predictions* const> candidates, Mix& mix,
                                        Pace& pace) const {
  const size_t count = candidates.size();
  std::vector<Chances> chances(truths_.size());
  co_await pace.ForEach(truths_.size(), [&](size_t f) {
    for (const uint32_t place : truths_[f]) {
      for (const Predictions* candidate : candidates)
        chances[f].push_back((*candidate)[place] + kTuning.least_chance);
    }
    return 20 + 5 * chances[f].size();
  });
  Mixer common(chances, std::vector<float>(count, kTuning.common_pull),
               std::vector<float>(count, 1.0F / count));
  co_await pace.ForEach(kTuning.common_steps, [&](size_t) { return common.Step(); });
  std::vector<float> start = common.weights();
  std::vector<float> pull(count);
  for (size_t m = 0; m < count; ++m) {
    start[m] = kTuning.common_share * start[m] + kTuning.even_share / count;
    pull[m] = kTuning.column_pull * start[m];
  }
  mix.assign(count, std::vector<float>(truths_.size()));
  std::vector<double> losses(truths_.size());
  for (size_t f = 0; f < truths_.size(); ++f) {
    Mixer own({&chances[f], 1}, pull, start);
    co_await pace.ForEach(kTuning.column_steps, [&](size_t) { return own.Step(); });
    losses[f] = own.loss();
    for (size_t m = 0; m < count; ++m) mix[m][f] = own.weights()[m];
  }
  co_return losses;
}

Task<std::vector<ColumnScore>> Trials::Score(std::span<const Predictions* const> candidates,
                                             const Mix& mix,
                                             std::span<const Dependency> dependencies,
                                             Pace& pace) const {
  const Items& items = all_.items;
  std::vector<ColumnScore> scores(truths_.size());
  co_await pace.ForEach(truths_.size(), [&](size_t f) {
    const std::span shares(&items.shares[items.starts[f]], items.size(f));
    const size_t commonest = std::ranges::max_element(shares) - shares.begin();
    std::vector<float> mixed;
    for (const uint32_t place : truths_[f]) {
      const size_t truth = place % items.count() - items.starts[f];
      mixed.assign(shares.size(), 0);
      for (size_t m = 0; m < candidates.size(); ++m) {
        for (size_t v = 0; v < mixed.size(); ++v)
          mixed[v] += mix[m][f] * (*candidates[m])[place - truth + v];
      }
      const std::span<const int16_t> row = all_[place / items.count()];
      const bool fixed_by_others = std::ranges::any_of(dependencies, [&](const Dependency& each) {
        return each.effect == f && row[each.cause] >= 0 && each.repeated[row[each.cause]];
      });
      scores[f].accuracy +=
          fixed_by_others || std::ranges::max_element(mixed) == mixed.begin() + truth ? 1 : 0;
      scores[f].baseline += commonest == truth ? 1 : 0;
    }
    scores[f].cells = cells(f);
    scores[f].accuracy /= std::max<double>(1, cells(f));
    scores[f].baseline /= std::max<double>(1, cells(f));
    return cells(f) * (10.0 + shares.size()) * candidates.size();
  });
  co_return scores;
}

}  // namespace harmonium::completion
