#pragma once

#include <deque>
#include <span>
#include <vector>

#include "core/anneal/random.h"
#include "core/completion/learned/learned.h"

namespace harmonium::completion {

// Rows held back from fitting, and how well sets of traces predict each of their cells from the
// rest of its row. A small table is split several ways, so that enough of it is held back.
class Trials {
 public:
  struct Fold {
    Sample fitted;
    size_t first_held;
    size_t end_held;
  };

  // A chance for each held-back row and item.
  using Predictions = std::vector<float>;

  // For each candidate, its weight for each feature.
  using Mix = std::vector<std::vector<float>>;

  explicit Trials(const Sample& all);

  const std::deque<Fold>& folds() const { return folds_; }
  Predictions NewPredictions() const { return Predictions(held_ * all_.items.count()); }

  // Calls predict(row, place in the predictions), which returns the ticks that it took.
  template <typename Predict>
  Task<> ForEachHeld(const Fold& fold, Pace& pace, Predict predict) const {
    return pace.ForEach(fold.end_held - fold.first_held, [this, &fold, predict](size_t k) {
      return predict(all_[fold.first_held + k], (fold.first_held + k) * all_.items.count());
    });
  }

  double Loss(const Predictions& predictions) const;

  // Fits the weights of a mix : first for all features together, then
  // for each. Returns each feature's summed log-loss.
  Task<std::vector<double>> Weigh(std::span<const Predictions* const> candidates, Mix& mix,
                                  Pace& pace) const;

  Task<std::vector<ColumnScore>> Score(std::span<const Predictions* const> candidates,
                                       const Mix& mix, std::span<const Dependency> dependencies,
                                       Pace& pace) const;

  size_t cells(size_t feature) const { return truths_[feature].size(); }

 private:
  const Sample& all_;
  size_t held_ = 0;
  std::deque<Fold> folds_;
  std::vector<std::vector<uint32_t>> truths_;  // For each feature, places in the predictions.
};

}  // namespace harmonium::completion
