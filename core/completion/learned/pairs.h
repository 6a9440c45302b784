#pragma once

#include <span>
#include <vector>

#include "core/completion/learned/examples.h"

namespace harmonium::completion {

// A trace for each pair of values of two features, and one for each single value.
struct Pairs {
  static constexpr size_t kMostItems = 2048;

  size_t width() const { return bias.size(); }

  std::vector<float> bias;     // Per item, padded to whole groups.
  std::vector<float> weights;  // A symmetric square of that width.
};

// Fits pairs by Besag's pseudo-likelihood: each cell is predicted from the rest of its row. The
// penalty is on the size of each two features' whole table, so unrelated features drop out.
class PairFitter {
 public:
  explicit PairFitter(const Sample& sample);

  // Goes on from where the last call ended.
  Task<> Fit(float penalty, size_t steps, Pace& pace);
  Ticks step_cost() const;

  // For each item, its chance given the row's other features.
  Ticks Predict(std::span<const int16_t> row, float* chances);
  Pairs Result() const;

 private:
  void Forward(std::span<const int16_t> row);
  void Backward(std::span<const int16_t> row);
  void Centre(size_t feature);
  void Uncentre(size_t feature);
  void Penalise(size_t a, size_t b, float penalty);

  const Sample& sample_;
  const Items& items_;
  size_t width_;
  size_t batch_;
  size_t next_ = 0;
  size_t steps_ = 0;
  // Rows: one per item; then the bias; then each feature's mean row, which stands in for a gap.
  std::vector<float> weights_;
  std::vector<float> gradient_;
  std::vector<float> mean_;
  std::vector<float> square_;
  std::vector<float> start_;  // The bias less all the mean rows, which centres the inputs.
  std::vector<uint32_t> row_;
  std::vector<float> chances_;
};

}  // namespace harmonium::completion
