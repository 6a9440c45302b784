#pragma once

#include <optional>
#include <vector>

#include "core/completion/learned/learned.h"
#include "core/completion/learned/pair_posterior.h"
#include "core/completion/model/answer.h"

namespace harmonium::completion {

// The distribution of one row's gaps: a mix of the pairs' and of components, under each of which
// the gaps are independent. A component is a prototype or an example that fits the given values.
struct Blend {
  // A value for each gap, in the numbering of Gaps.
  using Choice = std::vector<uint32_t>;

  struct Source {
    int32_t member;  // Among the prototypes, or −1 for an example.
    uint32_t index;
  };

  Blend(const Learned& learned, const Values& given, Ticks cap, Random& random);
  Blend(const Blend&) = delete;

  std::vector<double> Probabilities() const;

  // The logarithm of each component's part in a completion's probability, and last the pairs'.
  std::vector<double> LogParts(const Choice& choice) const;

  Gaps gaps;
  std::vector<Source> sources;
  size_t width = 0;  // The components, padded to whole groups.
  std::vector<float> weights;
  std::vector<float> chances;  // For each value and component.
  std::optional<PairPosterior> pairs;
  double pair_weight = 0;
  Ticks ticks = 0;

 private:
  void FillChances(const Learned& learned);
  void ApplyDependencies(const Learned& learned, const Values& given);
};

}  // namespace harmonium::completion
