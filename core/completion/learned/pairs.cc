#include "core/completion/learned/pairs.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/tuning.h"
#include "core/completion/model/kernels.h"

namespace harmonium::completion {

namespace {

struct Tuning {
  static constexpr const char* kName = "completion.pairs";

  // In rows.
  OURS(size_t, smallest_batch, 128);
  // A long table's batches grow to this many rows.
  OURS(size_t, large_batch, 512);
  // As long as it has this many batches.
  OURS(size_t, batches, 50);
  // The pull between neighbouring bins, beside the pull towards zero.
  OURS(float, smoothness, 10);
  // The typical weight at which a table feels the penalty in full. Smaller tables feel more, as
  // under the group lasso.
  OURS(float, group_scale, 0.22F);
  // It keeps the pull on an empty table finite.
  OURS(float, group_floor, 0.02F);
  // The share of the pull towards zero that is kept between ordered features.
  OURS(float, ordered_shrinking, 0.1F);
  // Of Adam (Kingma and Ba, 2015) at the first step, over the root of the number of features.
  OURS(double, learning_rate, 0.6);
  // Adam's β₁.
  OURS(float, gradient_memory, 0.8F);
  // Adam's β₂.
  OURS(float, square_memory, 0.98F);
};
const Tuning kTuning;

// How far a weight stands above those beside it.
float Bulge(const float* weight, size_t stride, bool has_lower, bool has_higher) {
  return 2 * *weight - *(has_lower ? weight - stride : weight) -
         *(has_higher ? weight + stride : weight);
}

}  // namespace

PairFitter::PairFitter(const Sample& sample)
    : sample_(sample),
      items_(sample.items),
      width_(Padded(items_.count())),
      batch_(std::min(sample.size(),
                      std::max<size_t>({kTuning.smallest_batch, width_ / 2,
                                        std::min<size_t>(kTuning.large_batch,
                                                         sample.size() / kTuning.batches)}))),
      weights_((width_ + 1 + items_.features()) * width_),
      gradient_(weights_.size()),
      mean_((width_ + 1) * width_),
      square_(mean_.size()),
      start_(width_),
      chances_(width_) {
  for (size_t item = 0; item < items_.count(); ++item) {
    start_[item] = weights_[width_ * width_ + item] = std::log(items_.shares[item]);
  }
}

Ticks PairFitter::step_cost() const {
  return width_ * (batch_ * (4 + 0.14 * items_.features()) + 2.5 * width_);
}

void PairFitter::Forward(std::span<const int16_t> row) {
  const Kernels& kernels = BestKernels();
  row_.resize(row.size());
  for (size_t f = 0; f < row.size(); ++f)
    row_[f] = row[f] < 0 ? width_ + 1 + f : items_.starts[f] + row[f];
  kernels.sum_rows(start_.data(), weights_.data(), width_, row_, chances_.data());
  for (float& logit : chances_) logit = std::clamp(logit, -35.0F, 60.0F);
  kernels.exp_floats(chances_.data(), width_);
  for (size_t f = 0; f < row.size(); ++f) {
    const std::span own(&chances_[items_.starts[f]], items_.size(f));
    const float scale = row[f] < 0 ? 0 : 1 / std::accumulate(own.begin(), own.end(), 0.0F);
    for (float& chance : own) chance *= scale;
  }
  std::fill(chances_.begin() + items_.count(), chances_.end(), 0);
}

void PairFitter::Backward(std::span<const int16_t> row) {
  for (size_t f = 0; f < row.size(); ++f) {
    if (row[f] >= 0) chances_[row_[f]] -= 1;
  }
  row_.push_back(width_);
  BestKernels().add_to_rows(chances_.data(), 1, gradient_.data(), width_, row_);
}

void PairFitter::Centre(size_t feature) {
  float* mean = &weights_[(width_ + 1 + feature) * width_];
  std::fill_n(mean, width_, 0);
  for (size_t item = items_.starts[feature]; item < items_.starts[feature + 1]; ++item) {
    const float share = items_.shares[item];
    const float* row = &weights_[item * width_];
    for (size_t k = 0; k < width_; ++k) mean[k] += share * row[k];
  }
  for (size_t k = 0; k < width_; ++k) start_[k] -= mean[k];
}

// Passes the gradient of a feature's mean row on to the rows that it is made of.
void PairFitter::Uncentre(size_t feature) {
  float* of_mean = &gradient_[(width_ + 1 + feature) * width_];
  const float* of_bias = &gradient_[width_ * width_];
  for (size_t k = 0; k < width_; ++k) of_mean[k] -= of_bias[k];
  for (size_t item = items_.starts[feature]; item < items_.starts[feature + 1]; ++item) {
    const float share = items_.shares[item];
    float* row = &gradient_[item * width_];
    for (size_t k = 0; k < width_; ++k) row[k] += share * of_mean[k];
  }
}

// Joins the gradients of a table's two halves, and adds the penalty's.
void PairFitter::Penalise(size_t a, size_t b, float penalty) {
  const size_t first_a = items_.starts[a];
  const size_t end_a = items_.starts[a + 1];
  const size_t first_b = items_.starts[b];
  const size_t end_b = items_.starts[b + 1];
  float squares = 0;
  for (size_t i = first_a; i < end_a; ++i) {
    for (size_t j = first_b; j < end_b; ++j)
      squares += weights_[i * width_ + j] * weights_[i * width_ + j];
  }
  const float typical = std::sqrt(squares / static_cast<float>(items_.size(a) * items_.size(b)));
  const float shrinking = penalty * kTuning.group_scale / (typical + kTuning.group_floor);
  const float along_a = items_.ordered[a] ? kTuning.smoothness * shrinking : 0;
  const float along_b = items_.ordered[b] ? kTuning.smoothness * shrinking : 0;
  const float plain = along_a + along_b > 0 ? kTuning.ordered_shrinking * shrinking : shrinking;
  for (size_t i = first_a; i < end_a; ++i) {
    for (size_t j = first_b; j < end_b; ++j) {
      const float* w = &weights_[i * width_ + j];
      float sum = gradient_[i * width_ + j] + gradient_[j * width_ + i] + plain * *w;
      // Neighbouring bins are drawn together.
      if (along_a > 0) sum += along_a * Bulge(w, width_, i > first_a, i + 1 < end_a);
      if (along_b > 0) sum += along_b * Bulge(w, 1, j > first_b, j + 1 < end_b);
      gradient_[i * width_ + j] = gradient_[j * width_ + i] = a == b ? 0 : sum;
    }
  }
}

Task<> PairFitter::Fit(float penalty, size_t steps, Pace& pace) {
  const size_t features = items_.features();
  const float batch_penalty = penalty * batch_ / sample_.size();
  for (size_t step = 0; step < steps; ++step) {
    co_await pace.ForEach(batch_, width_ * (4 + 0.14 * features), [&](size_t) {
      const std::span<const int16_t> row = sample_[next_++ % sample_.size()];
      Forward(row);
      Backward(row);
    });
    const Ticks pass = 0.5 * width_ * width_ / features;
    co_await pace.ForEach(features, pass, [&](size_t f) { Uncentre(f); });
    co_await pace.ForEach(features, 2 * pass + 10.0 * features, [&](size_t a) {
      for (size_t b = 0; b <= a; ++b) Penalise(a, b, batch_penalty);
    });
    // The averages start as plain means, so that the first steps are not biased towards zero.
    const float seen = 1 - 1.0F / ++steps_;
    const float rate =
        kTuning.learning_rate / std::sqrt(features) * (1 - static_cast<float>(step) / steps);
    const AdamStep adam{rate, std::min(kTuning.gradient_memory, seen),
                        std::min(kTuning.square_memory, seen)};
    co_await pace.InPieces(width_ + 1, width_, [&](size_t begin, size_t end) {
      const size_t at = begin * width_;
      BestKernels().adam(&gradient_[at], (end - begin) * width_, adam, &mean_[at], &square_[at],
                         &weights_[at]);
    });
    std::ranges::fill(gradient_, 0);
    std::copy_n(&weights_[width_ * width_], width_, start_.begin());
    co_await pace.ForEach(features, pass, [&](size_t f) { Centre(f); });
  }
}

Ticks PairFitter::Predict(std::span<const int16_t> row, float* chances) {
  Forward(row);
  std::copy_n(chances_.begin(), items_.count(), chances);
  return width_ * (4 + 0.1 * items_.features());
}

Pairs PairFitter::Result() const {
  return {start_, {weights_.begin(), weights_.begin() + width_ * width_}};
}

}  // namespace harmonium::completion
