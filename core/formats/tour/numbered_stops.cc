#include "core/formats/tour/numbered_stops.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace harmonium::formats {
namespace {

constexpr size_t kFewestNames = 3;

// Small made-up matrices often start with a row such as 1, 2, 3 or 10, 15, 20, 25.
constexpr size_t kFewestCountedByOnes = 4;
constexpr size_t kFewestCountedBySteps = 5;
constexpr double kLeastLongNumber = 100;

// The share of the pairs of other stops for which the first row breaks the triangle inequality,
// by more than this factor.
double ShareImplausible(const geometry::Distances& matrix, double factor) {
  double count = 0;
  for (size_t a = 1; a < matrix.size; ++a) {
    for (size_t b = 1; b < a; ++b) {
      const double between = matrix.Between(a, b);
      const auto [near, far] = std::minmax({matrix.Between(0, a), matrix.Between(0, b)});
      if (std::isfinite(between) &&
          (far - near > factor * between || between > factor * (near + far)))
        ++count;
    }
  }
  return count / ((matrix.size - 1.0) * (matrix.size - 2.0) / 2);
}

}  // namespace

Likelihood FirstRowIsNames(const geometry::Distances& matrix) {
  if (matrix.size <= kFewestNames) return Likelihood::kNo;
  const std::span first(&matrix.matrix[1], matrix.size - 1);
  for (size_t k = 0; k < first.size(); ++k) {
    const bool whole = std::isfinite(first[k]) && first[k] == std::floor(first[k]);
    if (!whole || first[k] != matrix.Between(k + 1, 0)) return Likelihood::kNo;
  }
  std::vector<double> sorted(std::from_range, first);
  std::ranges::sort(sorted);
  if (std::ranges::adjacent_find(sorted) != sorted.end()) return Likelihood::kNo;

  const double step = sorted[1] - sorted[0];
  const auto skips = [step](double a, double b) { return b - a != step; };
  if (std::ranges::adjacent_find(sorted, skips) == sorted.end()) {
    if (step == 1 && sorted[0] >= kLeastLongNumber) return Likelihood::kLikely;
    if (sorted.size() >= (step == 1 ? kFewestCountedByOnes : kFewestCountedBySteps) &&
        ShareImplausible(matrix, 1) > 0)
      return Likelihood::kLikely;
  }
  // Names are mostly in order, which distances are only by chance.
  constexpr double kGrossDetour = 2;
  const double share_needed = std::ranges::is_sorted(first) ? 0.5 : 0.9;
  return ShareImplausible(matrix, kGrossDetour) > share_needed ? Likelihood::kLikely
                                                               : Likelihood::kPerhaps;
}

}  // namespace harmonium::formats
