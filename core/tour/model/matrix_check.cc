#include "core/tour/model/matrix_check.h"

#include <algorithm>
#include <cmath>

#include "core/base/exact_sum.h"

namespace harmonium::tour {
namespace {

// If the entries that pass the test fit in one triangle, for some order of the stops, returns the
// share of that triangle which they fill. Else 0. That order is a topological one, by Kahn's
// method.
template <typename IsGiven>
absl::StatusOr<double> ShareOfOneTriangle(const Distances& distances, IsGiven is_given,
                                          Checkpoint& checkpoint) {
  const size_t size = distances.size;
  const auto given = [&](size_t i, size_t j) {
    return i != j && is_given(distances.matrix[i * size + j]);
  };
  std::vector<uint32_t> arrivals(size);
  double count = 0;
  for (size_t i = 0; i < size; ++i) {
    RETURN_IF_ERROR(checkpoint.Pass(4.0 * size));
    for (size_t j = 0; j < size; ++j) {
      if (!given(i, j)) continue;
      if (given(j, i)) return 0;
      ++arrivals[j];
      ++count;
    }
  }
  std::vector<size_t> order;
  for (size_t j = 0; j < size; ++j) {
    if (arrivals[j] == 0) order.push_back(j);
  }
  for (size_t k = 0; k < order.size(); ++k) {
    RETURN_IF_ERROR(checkpoint.Pass(2.0 * size));
    for (size_t j = 0; j < size; ++j) {
      if (given(order[k], j) && --arrivals[j] == 0) order.push_back(j);
    }
  }
  return order.size() < size || count == 0 ? 0 : count / (size * (size - 1.0) / 2);
}

// Road atlases and spreadsheets give each distance once, and leave the other half blank or zero.
absl::Status SettleHalfMatrix(Spec& spec, Checkpoint& checkpoint) {
  constexpr double kMostlyFull = 0.5;
  Distances& distances = spec.distances;
  const size_t size = distances.size;
  ASSIGN_OR_RETURN(const double nonzero,
                   ShareOfOneTriangle(distances, [](double d) { return d != 0; }, checkpoint));
  if (size > 2 && nonzero > kMostlyFull) {
    return Invalid(
        "matrix.distances: one triangle is all zeros; if the distances are the same both ways, "
        "leave "
        "it blank (NaN), and if those legs really are free, send the matrix as JSON with "
        "\"directed\": true");
  }
  ASSIGN_OR_RETURN(
      const double filled,
      ShareOfOneTriangle(distances, [](double d) { return !std::isnan(d); }, checkpoint));
  // A few one-way legs can make a path, but those of one triangle never make a round trip.
  if (filled <= (spec.open || spec.end ? kMostlyFull : 0)) return absl::OkStatus();
  checkpoint.Note(
      "one triangle of the matrix is blank, so the distances are taken to be the same both ways");
  for (size_t i = 0; i < size; ++i) {
    RETURN_IF_ERROR(checkpoint.Pass(4.0 * size));
    for (size_t j = 0; j < size; ++j) {
      if (double& entry = distances.matrix[i * size + j]; std::isnan(entry))
        entry = distances.matrix[j * size + i];
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<size_t> SettleMatrix(Spec& spec, Checkpoint& checkpoint) {
  if (spec.distances.metric != Metric::kMatrix) return 0;
  std::vector<double>& matrix = spec.distances.matrix;
  const size_t size = spec.distances.size;
  if (!spec.directed) RETURN_IF_ERROR(SettleHalfMatrix(spec, checkpoint));
  ExactSum longest_tour;
  size_t unusable = 0;
  for (size_t i = 0; i < size; ++i) {
    RETURN_IF_ERROR(checkpoint.Pass(4.0 * size));
    matrix[i * size + i] = 0;
    double longest = 0;
    for (size_t j = 0; j < size; ++j) {
      double& entry = matrix[i * size + j];
      if (entry == -kInfinity)
        return Invalid("matrix.distances[", i * size + j, "]: is minus infinity");
      if (std::isfinite(entry)) {
        longest = std::max(longest, std::abs(entry));
        longest_tour.Add(entry, /*times=*/0);
      } else {
        entry = kInfinity;
        ++unusable;
      }
      spec.directed = spec.directed || (j < i && entry != matrix[j * size + i]);
    }
    longest_tour.Add(longest);
  }
  if (!longest_tour.Holds()) {
    return Invalid(
        "matrix.distances: are too large to add up exactly (the limit for integers is "
        "2^53); give infinity for a leg that can't be used");
  }
  if (unusable > 0)
    checkpoint.Note("legs with no finite distance are never used; the matrix has ", unusable);
  return unusable;
}

}  // namespace harmonium::tour
