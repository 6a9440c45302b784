#include "core/completion/learned/prototypes.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/tuning.h"
#include "core/completion/model/kernels.h"

namespace harmonium::completion {
namespace {

struct Tuning {
  static constexpr const char* kName = "completion.prototypes";

  // Each prototype is drawn towards the whole table by the weight of this many rows.
  OURS(float, smoothing, 0.4F);
  // Of expectation and maximisation.
  OURS(int, rounds, 20);
  // The rows that an early round sees.
  OURS(size_t, early_rows, 1000);
  // Or this many for each prototype.
  OURS(size_t, early_rows_per_prototype, 12);
  // Over this many last rounds, each sees four times the rows of the one before.
  OURS(int, late_rounds, 4);
  // The share of a bin's count that goes to each neighbour, in a prototype with few rows.
  OURS(float, bin_sharing, 0.3F);
  // The rows for each bin at which that is halved.
  OURS(int, rows_per_bin, 4);
};
const Tuning kTuning;

// Expectation-maximisation. Early rounds see only a part of a large table.
class Fitter {
 public:
  Fitter(const Sample& sample, size_t count)
      : sample_(sample),
        items_(sample.items),
        count_(count),
        width_(Padded(count)),
        counts_(items_.count() * width_),
        sizes_(width_),
        weights_(width_) {
    out_.prior.resize(width_);
    out_.logs.resize(counts_.size());
  }

  Task<Prototypes> Run(Random& random, Pace& pace) {
    size_t next = random.Below(sample_.size());
    for (size_t c = 0; c < count_; ++c) {
      items_.List(sample_[next++ % sample_.size()], row_);
      for (const uint32_t item : row_) counts_[item * width_ + c] = kTuning.smoothing / 2;
      sizes_[c] = 1;
    }
    const Ticks row_cost = 40 + 2.0 * items_.features() + (0.7 + 0.08 * items_.features()) * width_;
    for (int round = 0; round < kTuning.rounds; ++round) {
      co_await Maximise(pace);
      const size_t part =
          std::max<size_t>(kTuning.early_rows, kTuning.early_rows_per_prototype * count_)
          << std::max(0, 2 * (round + kTuning.late_rounds - kTuning.rounds));

      co_await pace.ForEach(std::min(part, sample_.size()), row_cost,
                            [&](size_t) { Expect(next++ % sample_.size()); });
    }
    co_await Maximise(pace);
    out_.Finish();
    co_await pace.Spend(2.0 * counts_.size());
    co_return std::move(out_);
  }

 private:
  void Expect(size_t r) {
    items_.List(sample_[r], row_);
    kernels_.sum_rows(out_.prior.data(), out_.logs.data(), width_, row_, weights_.data());
    const float scale = 1 / kernels_.relative_exp(weights_.data(), width_, 1);

    kernels_.add_to_rows(weights_.data(), scale, counts_.data(), width_, row_);
    kernels_.add_to_rows(weights_.data(), scale, sizes_.data(), width_, kFirstRow);
  }

  Task<> Maximise(Pace& pace) {
    for (size_t c = 0; c < width_; ++c)
      out_.prior[c] = c < count_ ? std::log(sizes_[c] + 0.01F) : -1e20F;
    co_await pace.ForEach(items_.features(), [&](size_t f) {
      Maximise(f);
      return 2.5 * items_.size(f) * width_;
    });
    std::ranges::fill(sizes_, 0);
  }

  void Maximise(size_t feature) {
    const size_t values = items_.size(feature);
    float* counts = &counts_[items_.starts[feature] * width_];
    float* logs = &out_.logs[items_.starts[feature] * width_];
    std::vector<float>& totals = weights_;
    std::ranges::fill(totals, 0);
    for (size_t v = 0; v < values; ++v) {
      for (size_t c = 0; c < width_; ++c) totals[c] += counts[v * width_ + c];
    }
    for (size_t v = 0; v < values; ++v) {
      const float expected = kTuning.smoothing * items_.shares[items_.starts[feature] + v];
      const float* own = counts + v * width_;
      for (size_t c = 0; c < width_; ++c)
        logs[v * width_ + c] = (own[c] + expected) / (totals[c] + kTuning.smoothing);
      if (!items_.ordered[feature]) continue;
      // The fewer rows a prototype has, the more its neighbouring bins share.
      const float* below = v > 0 ? own - width_ : own;
      const float* above = v + 1 < values ? own + width_ : own;
      for (size_t c = 0; c < width_; ++c) {
        const float sharing = kTuning.bin_sharing * kTuning.rows_per_bin * values /
                              (kTuning.rows_per_bin * values + totals[c]);
        logs[v * width_ + c] +=
            sharing * (below[c] + above[c] - 2 * own[c]) / (totals[c] + kTuning.smoothing);
      }
    }
    kernels_.log_floats(logs, values * width_);
    std::fill_n(counts, values * width_, 0);
  }

  const Kernels& kernels_ = BestKernels();
  const Sample& sample_;
  const Items& items_;
  size_t count_;
  size_t width_;
  std::vector<float> counts_;
  std::vector<float> sizes_;
  std::vector<float> weights_;
  std::vector<uint32_t> row_;
  Prototypes out_;
};

}  // namespace

Task<Prototypes> Prototypes::Fit(const Sample& sample, size_t count, Random& random, Pace& pace) {
  Fitter fitter(sample, count);
  co_return co_await fitter.Run(random, pace);
}

void Prototypes::Finish() {
  chances = logs;
  BestKernels().exp_floats(chances.data(), chances.size());
}

void Prototypes::Weigh(std::span<const uint32_t> given, std::vector<float>& weights) const {
  const Kernels& kernels = BestKernels();
  weights.assign(width(), 0);
  kernels.sum_rows(weights.data(), logs.data(), width(), given, weights.data());
  for (size_t c = 0; c < width(); ++c) weights[c] = sharpness * weights[c] + prior[c];
  const float scale = 1 / kernels.relative_exp(weights.data(), width(), 1);
  for (float& weight : weights) weight *= scale;
}

Ticks Prototypes::Predict(const Items& items, std::span<const int16_t> row,
                          float* predicted) const {
  const Kernels& kernels = BestKernels();
  std::vector<uint32_t> given;
  items.List(row, given);
  std::vector<float> scratch(3 * width());
  float* all = scratch.data();
  float* weights = all + width();
  kernels.sum_rows(all, logs.data(), width(), given, all);
  const float trust = sharpness;
  for (size_t f = 0; f < items.features(); ++f) {
    if (row[f] < 0) continue;
    const float* own = &logs[(items.starts[f] + row[f]) * width()];
    for (size_t c = 0; c < width(); ++c) weights[c] = trust * (all[c] - own[c]) + prior[c];
    const float total = kernels.relative_exp(weights, width(), 1);
    for (size_t item = items.starts[f]; item < items.starts[f + 1]; ++item) {
      predicted[item] =
          kernels.multiply(weights, &chances[item * width()], width(), weights + width()) / total;
    }
  }
  return items.features() * (30 + 1.0 * width()) + items.count() * (5 + 0.1 * width());
}

}  // namespace harmonium::completion
