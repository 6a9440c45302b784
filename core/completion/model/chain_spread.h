#pragma once

#include <cmath>
#include <span>
#include <vector>

namespace harmonium::completion {

// What one independent chain has seen: weighted sums of each value's probability.
struct Tally {
  std::vector<double> sums;
  double weight = 0;
};

// Puts the chains' common estimate into `probabilities`. Returns its expected total-variation
// distance from the truth, averaged over the features, as the chains' spread suggests it.
inline double Combine(std::span<const Tally> tallies, size_t features,
                      std::vector<double>& probabilities) {
  double weight = 0;
  double squares = 0;
  for (const Tally& tally : tallies) {
    weight += tally.weight;
    squares += tally.weight * tally.weight;
  }
  // With weights, the chains count as fewer than they are.
  const double dominance = squares / (weight * weight);
  double error = 0;
  probabilities.assign(tallies.front().sums.size(), 0);
  for (size_t k = 0; k < probabilities.size(); ++k) {
    for (const Tally& tally : tallies) probabilities[k] += tally.sums[k] / weight;
    double variance = 0;
    for (const Tally& tally : tallies) {
      const double deviation = (tally.sums[k] - tally.weight * probabilities[k]) / weight;
      variance += deviation * deviation;
    }
    error += std::sqrt(variance);
  }
  if (dominance > 0.99) return 0.5;
  return std::min(0.5, error / std::sqrt(1 - dominance) / 2 / static_cast<double>(features));
}

}  // namespace harmonium::completion
