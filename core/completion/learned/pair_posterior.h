#pragma once

#include <span>
#include <vector>

#include "core/anneal/random.h"
#include "core/completion/learned/pairs.h"
#include "core/completion/model/chain_spread.h"

namespace harmonium::completion {

// The missing features of one row. Their values are numbered in one list, like items.
struct Gaps {
  size_t count() const { return features.size(); }
  size_t size(size_t gap) const { return starts[gap + 1] - starts[gap]; }

  std::vector<uint32_t> features;
  std::vector<uint32_t> starts = {0};
  std::vector<uint32_t> items;  // For each of their values.
};

// What the pairs say about a row's gaps: by enumeration where that fits `cap`, and otherwise from
// independent chains that are cooled and weighted as in Neal's annealed importance sampling.
class PairPosterior {
 public:
  PairPosterior(const Pairs& pairs, const Items& items, std::span<const uint32_t> given,
                const Gaps& gaps, Ticks cap, Random& random);

  // What a value adds to the logarithm of a completion's weight, beside the values before it.
  double Gain(uint32_t value, std::span<const uint32_t> others) const {
    double gain = fields_[value];
    for (const uint32_t other : others) gain += couplings_[value * width_ + other];
    return gain;
  }

  double log_total() const { return log_total_; }
  double most_probable() const { return most_probable_; }  // No completion's probability is higher.
  const std::vector<double>& probabilities() const { return probabilities_; }
  bool exact() const { return exact_; }
  double error() const { return error_; }
  Ticks ticks() const { return ticks_; }

 private:
  void Enumerate();
  double Descend(size_t gap, double weight);
  void SampleChains(const Items& items, Ticks cap, Random& random);
  double RunChain(size_t sweeps, Tally& tally, Random& random);

  const Gaps& gaps_;
  size_t width_;
  std::vector<float> fields_;
  std::vector<float> couplings_;
  std::vector<float> factors_;  // Enumeration: e^coupling.
  std::vector<float> base_;     // Sampling: the fields with the other gaps at their means.
  std::vector<float> scratch_;
  std::vector<double> probabilities_;
  double log_total_ = 0;
  double most_probable_ = 0;
  bool exact_ = false;
  double error_ = 0;
  Ticks ticks_ = 0;
};

}  // namespace harmonium::completion
