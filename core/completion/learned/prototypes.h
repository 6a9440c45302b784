#pragma once

#include <span>
#include <vector>

#include "core/anneal/random.h"
#include "core/completion/learned/examples.h"

namespace harmonium::completion {

// Traces that span all features, of which one is active: a latent class model.
struct Prototypes {
  static Task<Prototypes> Fit(const Sample& sample, size_t count, Random& random, Pace& pace);

  // Derives the chances from the logs.
  void Finish();

  size_t width() const { return prior.size(); }

  // Each prototype's chance of being active, given these items.
  void Weigh(std::span<const uint32_t> given, std::vector<float>& weights) const;

  // For each item, its chance given the row's other features.
  Ticks Predict(const Items& items, std::span<const int16_t> row, float* predicted) const;

  float sharpness = 1;       // Below 1, it trusts the evidence less than Bayes' rule would.
  std::vector<float> prior;  // Logarithms, padded to whole groups.
  std::vector<float> logs;   // Of each item's chance under each prototype.
  std::vector<float> chances;
};

}  // namespace harmonium::completion
