#include "core/completion/learned/neighbours.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/tuning.h"
#include "core/completion/model/kernels.h"

namespace harmonium::completion {
namespace {

struct Tuning {
  static constexpr const char* kName = "completion.neighbours";

  // About this many of the likest examples count.
  OURS(size_t, wanted, 96);
  // The nats that one matching cell may add to an example's likeness.
  OURS(float, most_gain, 5);
  // How fast a match fades with the distance between two bins: by this many times its gain over the
  // whole range.
  OURS(double, bin_slope, 1.5);
};
const Tuning kTuning;

constexpr int16_t kBlank = -1000;

size_t Stride(size_t rows) { return Padded(rows, 2 * kGroup); }

// Scores count in these fractions of a nat, and fit 16 bits.
float Unit(const Items& items) {
  return std::max(1.0F / 16, kTuning.most_gain * items.features() / 30'000);
}

}  // namespace

Task<Neighbours> Neighbours::Keep(const Sample& sample, Pace& pace) {
  const size_t features = sample.items.features();
  const size_t count = std::min({sample.size(), kMostRows, (size_t{1} << 21) / features});
  Neighbours kept;
  kept.cells.assign(Stride(count) * features, kBlank);
  co_await pace.ForEach(count, 20 + 2.0 * features, [&](size_t r) {
    kept.numbers.push_back(sample.examples.numbers[sample.rows[r]]);
    for (size_t f = 0; f < features; ++f) {
      if (sample[r][f] >= 0) kept.cells[f * Stride(count) + r] = sample[r][f];
    }
  });
  co_return kept;
}

int32_t Neighbours::cell(size_t row, size_t feature) const {
  return cells[feature * Stride(size()) + row];
}

std::vector<int16_t> Neighbours::NewScores() const { return std::vector<int16_t>(Stride(size())); }

void Neighbours::Compare(const Items& items, size_t feature, int32_t value, int16_t sign,
                         std::vector<int16_t>& scores) const {
  // A rare match says more than a common one.
  const float nats =
      std::min(kTuning.most_gain, std::log1p(1 / items.shares[items.starts[feature] + value]));
  const auto gain = static_cast<int16_t>(std::lround(nats / Unit(items)));
  const auto slope = static_cast<int16_t>(
      items.ordered[feature] ? std::ceil(kTuning.bin_slope * gain / items.size(feature)) : gain);
  BestKernels().add_likeness(&cells[feature * scores.size()], static_cast<int16_t>(value), gain,
                             slope, sign, scores.size(), scores.data());
}

void Neighbours::Select(const Items& items, const std::vector<int16_t>& scores,
                        std::span<const uint32_t> gaps, Near& near) const {
  // The examples are in random order, so the first few show how high the best of all score.
  std::array<int16_t, 8> top{};
  for (size_t r = 0; r < size() * top.size() / kTuning.wanted; ++r) {
    if (scores[r] <= top[0]) continue;
    top[0] = scores[r];
    for (size_t k = 0; k + 1 < top.size() && top[k] > top[k + 1]; ++k)
      std::swap(top[k], top[k + 1]);
  }
  const Kernels& kernels = BestKernels();
  thread_local std::vector<uint32_t> places(2 * kMostRows);
  size_t found = kernels.find_at_least(scores.data(), size(), static_cast<int16_t>(top[0] + 1),
                                       size(), places.data());
  near.rows.assign(places.begin(), places.begin() + found);
  if (found < kTuning.wanted) {
    found = kernels.find_at_least(scores.data(), size(), top[0], kTuning.wanted, places.data());
    std::copy_if(places.begin(), places.begin() + found, std::back_inserter(near.rows),
                 [&](uint32_t r) { return scores[r] == top[0]; });
  }
  std::erase_if(near.rows, [&](uint32_t r) {
    return std::ranges::all_of(gaps, [&](uint32_t f) { return cell(r, f) < 0; });
  });
  near.likeness.assign(Padded(near.rows.size()), 0);
  const float unit = Unit(items);
  for (size_t k = 0; k < near.rows.size(); ++k) near.likeness[k] = unit * scores[near.rows[k]];
}

Ticks Neighbours::Predict(const Items& items, std::span<const int16_t> row,
                          std::span<const float> sharpnesses,
                          std::span<float* const> chances) const {
  std::vector<int16_t> scores = NewScores();
  for (size_t f = 0; f < row.size(); ++f) {
    if (row[f] >= 0) Compare(items, f, row[f], 1, scores);
  }
  Near near;
  std::vector<float> weights;
  for (size_t f = 0; f < row.size(); ++f) {
    if (row[f] < 0) continue;
    Compare(items, f, row[f], -1, scores);
    Select(items, scores, std::array{static_cast<uint32_t>(f)}, near);
    Compare(items, f, row[f], 1, scores);
    const int16_t* column = &cells[f * scores.size()];
    for (size_t s = 0; s < sharpnesses.size(); ++s) {
      weights = near.likeness;
      const float scale =
          near.rows.empty()
              ? 0
              : 1 / BestKernels().relative_exp(weights.data(), near.rows.size(), sharpnesses[s]);
      float* out = chances[s] + items.starts[f];
      float rest = near.rows.empty() ? 1 : 0;
      for (size_t k = 0; k < near.rows.size(); ++k) {
        const float weight = scale * weights[k];
        rest += weight * Spread(items, f, column[near.rows[k]],
                                [&](int32_t v, float chance) { out[v] += weight * chance; });
      }
      for (size_t v = 0; v < items.size(f); ++v) out[v] += rest * items.shares[items.starts[f] + v];
    }
  }
  return row.size() * (600 + 0.5 * size() + 400.0 * sharpnesses.size());
}

}  // namespace harmonium::completion
