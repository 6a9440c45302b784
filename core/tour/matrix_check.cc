#include "core/tour/matrix_check.h"

#include <algorithm>
#include <cmath>

#include "core/base/exact_sum.h"

namespace harmonium::tour {
namespace {

// The entries on one side of the diagonal.
class Triangle {
 public:
  Triangle(Distances& distances, bool upper) : distances_(distances), upper_(upper) {}

  const char* name() const { return upper_ ? "upper" : "lower"; }
  Triangle Other() const { return {distances_, !upper_}; }

  // For column < row, whichever side it is.
  double& At(size_t row, size_t column) const {
    return distances_
        .matrix[upper_ ? column * distances_.size + row : row * distances_.size + column];
  }

  template <typename Test>
  bool All(Test test) const {
    for (size_t row = 1; row < distances_.size; ++row) {
      for (size_t column = 0; column < row; ++column) {
        if (!test(At(row, column))) return false;
      }
    }
    return true;
  }

 private:
  Distances& distances_;
  bool upper_;
};

// Road atlases and spreadsheets give each distance once, and leave the other half blank or zero.
absl::Status SettleTriangle(const Triangle& triangle, size_t size, Checkpoint& checkpoint) {
  const auto is_blank = [](double entry) { return std::isnan(entry); };
  const auto is_zero = [](double entry) { return entry == 0; };
  const Triangle other = triangle.Other();
  if (size > 2 && triangle.All(is_zero) && !other.All(is_zero) && !other.All(is_blank)) {
    return Invalid(
        "matrix.distances: the ", triangle.name(),
        " triangle is all zeros; if the distances are the same both ways, leave it blank "
        "(NaN), and if those legs really are free, set matrix.directed or use TSPLIB's ATSP");
  }
  if (!triangle.All(is_blank) || other.All(is_blank)) return absl::OkStatus();
  checkpoint.Note("the matrix's ", triangle.name(),
                  " triangle is blank, so the distances are taken to be the same both ways");
  for (size_t row = 1; row < size; ++row) {
    RETURN_IF_ERROR(checkpoint.Pass(4.0 * row));
    for (size_t column = 0; column < row; ++column)
      triangle.At(row, column) = other.At(row, column);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<size_t> SettleMatrix(Spec& spec, Checkpoint& checkpoint) {
  if (spec.distances.metric != Metric::kMatrix) return 0;
  std::vector<double>& matrix = spec.distances.matrix;
  const size_t size = spec.distances.size;
  for (const bool upper : {true, false}) {
    if (!spec.directed) RETURN_IF_ERROR(SettleTriangle({spec.distances, upper}, size, checkpoint));
  }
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
