#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

namespace harmonium::geometry {

enum class Metric : uint8_t {
  kMatrix,
  kEuclidean,
  kGreatCircle,  // Kilometres, between points of latitude and longitude in degrees.
  // TSPLIB's, which all give whole numbers.
  kRoundedEuclidean,
  kCeiledEuclidean,
  kManhattan,
  kMaximum,
  kPseudoEuclidean,  // ATT
  kGeographic,       // GEO: latitude and longitude as DDD.MM.
};

using Point = std::array<double, 3>;  // The last is zero in a plane or on the globe.

inline constexpr double kEarthRadius = 6371.0088;  // The IUGG's mean radius.
inline constexpr double kTsplibEarthRadius = 6378.388;

inline bool IsSpherical(Metric metric) {
  return metric == Metric::kGreatCircle || metric == Metric::kGeographic;
}

inline double SquaredDistance(const Point& a, const Point& b) {
  const double x = a[0] - b[0];
  const double y = a[1] - b[1];
  const double z = a[2] - b[2];
  return x * x + y * y + z * z;
}

// For every metric that is neither a matrix nor spherical.
inline double FlatDistance(Metric metric, const Point& a, const Point& b) {
  // Casts, because floor and ceil are library calls on a baseline x86-64.
  const auto down = [](double x) { return static_cast<double>(static_cast<int64_t>(x)); };
  const auto up = [&](double x) { return down(x) + static_cast<double>(down(x) < x); };
  const auto apart = [&](size_t axis) { return std::abs(a[axis] - b[axis]); };
  switch (metric) {
    case Metric::kRoundedEuclidean:
      return down(std::sqrt(SquaredDistance(a, b)) + 0.5);
    case Metric::kCeiledEuclidean:
      return up(std::sqrt(SquaredDistance(a, b)));
    case Metric::kManhattan:
      return down(apart(0) + apart(1) + apart(2) + 0.5);
    case Metric::kMaximum:
      return down(std::max({apart(0), apart(1), apart(2)}) + 0.5);
    case Metric::kPseudoEuclidean:
      return up(std::sqrt(SquaredDistance(a, b) / 10));
    default:
      return std::sqrt(SquaredDistance(a, b));
  }
}

// A coordinate of a spherical metric, in radians.
double Radians(Metric metric, double coordinate);

// The distances between stops, exactly as the caller defined them.
struct Distances {
  double Between(size_t from, size_t to) const;

  // No finite distance is larger in size than this.
  double Bound() const;

  Metric metric = Metric::kEuclidean;
  uint32_t size = 0;
  std::vector<Point> points;
  std::vector<double> matrix;  // Row by row, with infinity for a leg that can't be used.
};

}  // namespace harmonium::geometry
