#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "core/anneal/solution.h"
#include "core/base/pace.h"

namespace harmonium::completion {

// The harmony of a weight of zero. Unlike −∞ it never makes a NaN, and its sums count exactly.
inline constexpr double kImpossible = -0x1p300;
inline bool Possible(double harmony) { return harmony > kImpossible / 2; }

inline constexpr size_t kMostTableEntries = size_t{1} << 25;

using Scope = absl::InlinedVector<uint32_t, 4>;

// Harmony as a sum of tables over discrete variables.
struct Network {
  struct Factor {
    Scope scope;  // The last variable changes fastest in the table.
    size_t first;
    size_t size;
  };

  // Appends a table of zeros.
  std::span<double> Add(Scope scope);

  size_t IndexOf(const Factor& factor, const Values& state) const {
    size_t index = 0;
    for (const uint32_t variable : factor.scope) index = index * sizes[variable] + state[variable];
    return factor.first + index;
  }

  double Sum(const std::vector<double>& tables, const Values& state) const {
    double sum = 0;
    for (const Factor& factor : factors) sum += tables[IndexOf(factor, state)];
    return sum;
  }

  std::span<const double> Table(const Factor& factor) const {
    return {entries.data() + factor.first, factor.size};
  }

  const std::vector<double>& for_probabilities() const { return summed.empty() ? entries : summed; }

  // Where each variable's values start in a list of all, and last the length of that list.
  std::vector<uint32_t> ValueStarts() const;

  size_t bytes() const {
    return 8 * (entries.size() + summed.size()) + sizeof(Factor) * factors.size();
  }

  std::vector<uint32_t> sizes;
  uint32_t visible = 0;  // The variables from here on are no part of an answer.
  std::vector<Factor> factors;
  std::vector<double> entries;
  std::vector<double> summed;  // Other entries for probabilities, if they differ.

  // P ∝ e^(H/T). At zero, the best states share the probability equally.
  double temperature = 1;

  // Two sums of entries that should be equal differ by no more than this. Clamping works it out.
  double rounding = kInfinity;
};

}  // namespace harmonium::completion
