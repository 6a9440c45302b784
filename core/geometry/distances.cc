#include "core/geometry/distances.h"

#include <numbers>

namespace harmonium::geometry {

double Radians(Metric metric, double coordinate) {
  if (metric == Metric::kGreatCircle) return coordinate * (std::numbers::pi / 180);
  // TSPLIB's published optima depend on its short π, and on cutting off the degrees.
  constexpr double kTsplibPi = 3.141592;  // NOLINT(modernize-use-std-numbers)
  const double degrees = std::trunc(coordinate);
  return kTsplibPi * (degrees + 5 * (coordinate - degrees) / 3) / 180;
}

double Distances::Between(size_t from, size_t to) const {
  if (from == to) return 0;
  if (metric == Metric::kMatrix) return matrix[from * size + to];
  if (!IsSpherical(metric)) return FlatDistance(metric, points[from], points[to]);
  const double latitude_a = Radians(metric, points[from][0]);
  const double latitude_b = Radians(metric, points[to][0]);
  const double longitudes = Radians(metric, points[from][1]) - Radians(metric, points[to][1]);
  if (metric == Metric::kGeographic) {
    const double q1 = std::cos(longitudes);
    const double q2 = std::cos(latitude_a - latitude_b);
    const double q3 = std::cos(latitude_a + latitude_b);
    const double cosine = std::clamp(0.5 * ((1 + q1) * q2 - (1 - q1) * q3), -1.0, 1.0);
    return std::trunc(kTsplibEarthRadius * std::acos(cosine) + 1);
  }
  // The haversine formula, which stays accurate for near neighbours.
  const double north = std::sin((latitude_a - latitude_b) / 2);
  const double east = std::sin(longitudes / 2);
  const double haversine =
      north * north + std::cos(latitude_a) * std::cos(latitude_b) * east * east;
  return 2 * kEarthRadius * std::asin(std::sqrt(std::min(1.0, haversine)));
}

double Distances::Bound() const {
  if (IsSpherical(metric)) return kTsplibEarthRadius * std::numbers::pi + 1;
  double bound = 0;
  for (const double entry : matrix)
    bound = std::max(bound, std::isinf(entry) ? 0 : std::abs(entry));
  if (points.empty()) return bound;
  Point low = points.front();
  Point high = low;
  for (const Point& point : points) {
    for (size_t axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], point[axis]);
      high[axis] = std::max(high[axis], point[axis]);
    }
  }
  for (size_t axis = 0; axis < 3; ++axis) bound += high[axis] - low[axis];
  return metric == Metric::kEuclidean ? bound : bound + 1;
}

}  // namespace harmonium::geometry
