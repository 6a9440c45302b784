#pragma once

#include <span>
#include <vector>

#include "core/completion/learned/examples.h"

namespace harmonium::completion {

// The examples themselves as traces, of which one is active. Only those most like a row count.
struct Neighbours {
  static constexpr size_t kMostRows = 16'384;

  struct Near {
    std::vector<uint32_t> rows;
    std::vector<float> likeness;  // Padded to whole groups.
  };

  static Task<Neighbours> Keep(const Sample& sample, Pace& pace);

  size_t size() const { return numbers.size(); }
  int32_t cell(size_t row, size_t feature) const;  // Negative where it is missing.

  // Adds to each example's score, or with a sign of −1 takes back, its likeness in one feature.
  void Compare(const Items& items, size_t feature, int32_t value, int16_t sign,
               std::vector<int16_t>& scores) const;
  std::vector<int16_t> NewScores() const;

  // The likest examples that know any of the gaps. One that knows none has nothing to say, and may
  // well be the asking row itself, which would outweigh all the others.
  void Select(const Items& items, const std::vector<int16_t>& scores,
              std::span<const uint32_t> gaps, Near& near) const;

  // Calls add(value, chance) for what an example with this cell says about its feature. The
  // returned rest of the chance is spread as in the whole column.
  template <typename Add>
  static float Spread(const Items& items, size_t feature, int32_t cell, Add add) {
    if (cell < 0) return 1;
    if (items.ordered[feature]) {
      add(std::max(cell - 1, 0), 0.19F);
      add(std::min<int32_t>(cell + 1, items.size(feature) - 1), 0.19F);
    }
    add(cell, items.ordered[feature] ? 0.61F : 0.99F);
    return 0.01F;
  }

  // For each sharpness and item, the item's chance given the row's other features.
  Ticks Predict(const Items& items, std::span<const int16_t> row,
                std::span<const float> sharpnesses, std::span<float* const> chances) const;

  float sharpness = 1;
  std::vector<int16_t> cells;  // Column by column, each padded.
  std::vector<uint32_t> numbers;
};

}  // namespace harmonium::completion
