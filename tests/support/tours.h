#pragma once

#include <algorithm>
#include <memory>
#include <numeric>
#include <set>
#include <vector>

#include "core/anneal/random.h"
#include "core/tour/model/model.h"

namespace harmonium::tour {

inline std::shared_ptr<const TourModel> Build(const Spec& spec) {
  Checkpoint checkpoint;
  return TourModel::Create(spec, checkpoint).value();
}

inline Spec WithPoints(std::vector<Point> points, Metric metric = Metric::kEuclidean) {
  return {.distances = {metric, static_cast<uint32_t>(points.size()), std::move(points)}};
}

enum class Kind : uint8_t { kPlane, kSpace, kGlobe, kSymmetric, kAsymmetric };

inline Spec RandomSpec(Kind kind, uint32_t size, Random& random) {
  if (kind == Kind::kSymmetric || kind == Kind::kAsymmetric) {
    Spec spec{.distances = {Metric::kMatrix, size, {}, std::vector<double>(size * size)}};
    for (uint32_t i = 0; i < size; ++i) {
      for (uint32_t j = 0; j < size; ++j) {
        const bool mirrored = kind == Kind::kSymmetric && j < i;
        spec.distances.matrix[i * size + j] =
            mirrored ? spec.distances.matrix[j * size + i] : random.Below(1000) - 100.0;
      }
    }
    return spec;
  }
  std::vector<Point> points(size);
  for (Point& point : points) {
    point = {180 * random.Uniform() - 90, 360 * random.Uniform() - 180,
             kind == Kind::kSpace ? 100 * random.Uniform() : 0};
  }
  return WithPoints(points, kind == Kind::kGlobe ? Metric::kGreatCircle : Metric::kEuclidean);
}

// Gives the problem random ends, and random required and forbidden edges.
inline void AddRules(Spec& spec, uint32_t required, uint32_t forbidden, Random& random) {
  const uint32_t size = spec.distances.size;
  const auto leg = [&] {
    const uint32_t from = random.Below(size);
    return Leg(from, (from + 1 + random.Below(size - 1)) % size);
  };
  const Leg ends = leg();
  spec.open = random.Coin();
  if (random.Coin()) spec.start = ends.first;
  if (spec.open && random.Coin()) spec.end = ends.second;
  std::generate_n(std::back_inserter(spec.required), required, leg);
  std::generate_n(std::back_inserter(spec.forbidden), forbidden, leg);
}

// A route's length straight from the definitions, or infinity if it breaks a rule.
inline double LengthOf(const Spec& spec, bool directed, const Values& route) {
  if (std::set(route.begin(), route.end()).size() != spec.distances.size) return kInfinity;
  if (spec.start.value_or(route.front()) != static_cast<uint32_t>(route.front())) return kInfinity;
  if (spec.end.value_or(route.back()) != static_cast<uint32_t>(route.back())) return kInfinity;
  double length = 0;
  std::vector<int32_t> next(route.size(), -1);
  for (size_t k = 0; k < route.size() - (spec.open ? 1 : 0); ++k) {
    next[route[k]] = route[(k + 1) % route.size()];
    length += spec.distances.Between(route[k], next[route[k]]);
  }
  const auto used = [&](Leg leg) {
    return std::cmp_equal(next[leg.first], leg.second) ||
           (!directed && std::cmp_equal(next[leg.second], leg.first));
  };
  return std::ranges::all_of(spec.required, used) && std::ranges::none_of(spec.forbidden, used)
             ? length
             : kInfinity;
}

inline double BruteForce(const Spec& spec, bool directed) {
  Values route(spec.distances.size);
  std::iota(route.begin(), route.end(), 0);
  double shortest = kInfinity;
  do {
    shortest = std::min(shortest, LengthOf(spec, directed, route));
  } while (std::ranges::next_permutation(route).found);
  return shortest;
}

}  // namespace harmonium::tour
