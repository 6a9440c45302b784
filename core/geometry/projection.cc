#include "core/geometry/projection.h"

#include <cmath>
#include <numbers>

namespace harmonium::geometry {

std::vector<std::array<double, 2>> Project(const Distances& distances) {
  std::vector<std::array<double, 2>> plane;
  plane.reserve(distances.points.size());
  if (!IsSpherical(distances.metric)) {
    for (const Point& point : distances.points) plane.push_back({point[0], point[1]});
    return plane;
  }
  double latitude = 0;
  double sine = 0;
  double cosine = 0;
  for (const Point& point : distances.points) {
    const auto [east, north] = plane.emplace_back(
        std::array{Radians(distances.metric, point[1]), Radians(distances.metric, point[0])});
    latitude += north / distances.size;
    sine += std::sin(east);
    cosine += std::cos(east);
  }
  const double longitude = std::atan2(sine, cosine);
  for (auto& [east, north] : plane)
    east = std::remainder(east - longitude, 2 * std::numbers::pi) * std::cos(latitude);
  return plane;
}

}  // namespace harmonium::geometry
