#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/tour/exact/exact.h"

namespace harmonium::tour {
namespace {

size_t LongestAxis(const std::vector<Point>& points) {
  Point reach{};
  for (const Point& point : points) {
    for (size_t a = 0; a < 3; ++a) reach[a] = std::max(reach[a], std::abs(point[a] - points[0][a]));
  }
  return std::ranges::max_element(reach) - reach.begin();
}

bool OnOneLine(const std::vector<Point>& points, const Point& low, const Point& high) {
  const double tolerance = 1e-14 * geometry::SquaredDistance(low, high);
  return std::ranges::all_of(points, [&](const Point& point) {
    for (size_t a = 0; a < 3; ++a) {
      const size_t b = (a + 1) % 3;
      const double cross =
          (point[a] - low[a]) * (high[b] - low[b]) - (point[b] - low[b]) * (high[a] - low[a]);
      if (std::abs(cross) > tolerance) return false;
    }
    return true;
  });
}

// A merge sort that can pause.
template <typename Less>
Task<> SortInPieces(Values& values, Less less, Pace& pace) {
  Values merged(values.size());
  for (size_t run = 1; run < values.size(); run *= 2) {
    size_t left = 0;
    size_t right = 0;
    size_t left_end = 0;
    size_t right_end = 0;
    co_await pace.ForEach(values.size(), 15, [&](size_t k) {
      if (k == right_end) {
        left = k;
        right = left_end = std::min(values.size(), k + run);
        right_end = std::min(values.size(), k + 2 * run);
      }
      const bool take_right =
          left == left_end || (right < right_end && less(values[right], values[left]));
      merged[k] = values[take_right ? right++ : left++];
    });
    values.swap(merged);
  }
}

}  // namespace

// Any route must cover the line from end to end, and a closed one twice.
Task<bool> SolveIfOnALine(const TourModel& model, Strand& strand) {
  const Spec& spec = model.spec();
  const std::vector<Point>& points = spec.distances.points;
  const Metric metric = spec.distances.metric;
  if (points.empty() || !spec.required.empty() || !spec.forbidden.empty()) co_return false;
  const size_t axis = LongestAxis(points);
  const auto extremes =
      std::ranges::minmax(points, {}, [axis](const Point& point) { return point[axis]; });
  if (IsSpherical(metric) ? extremes.min != extremes.max
                          : !OnOneLine(points, extremes.min, extremes.max)) {
    co_return false;
  }
  Values route(points.size());
  std::iota(route.begin(), route.end(), 0);
  // Among stops at one place, the start comes first and the end last.
  const auto key = [&](uint32_t stop) {
    return std::pair(points[stop][axis], (spec.end == stop) - (spec.start == stop));
  };
  co_await SortInPieces(route, [&](uint32_t a, uint32_t b) { return key(a) < key(b); }, strand);
  model.Normalize(route);
  const Score score = model.Evaluate(route);
  if (!score.feasible()) co_return false;

  // Rounded distances add up along the line only if none of them needed rounding.
  bool additive = true;
  for (size_t k = 1;
       k < route.size() && metric != Metric::kEuclidean && extremes.min != extremes.max; ++k) {
    const double exact =
        std::sqrt(geometry::SquaredDistance(points[route[k - 1]], points[route[k]]));
    additive &= exact == spec.distances.Between(route[k - 1], route[k]);
  }
  strand.Report({std::move(route), score, true});
  if (additive) strand.End(Ending::kOptimal);
  co_return additive;
}

}  // namespace harmonium::tour
