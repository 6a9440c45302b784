#include "core/tour/prepare/circuit.h"

#include <algorithm>
#include <cmath>

#include "core/base/audit.h"
#include "core/base/disjoint_sets.h"

namespace harmonium::tour {

Circuit::Circuit(const TourModel& model, std::vector<uint32_t> stops, Buffer<Point> places)
    : model_(model),
      stops_(std::move(stops)),
      index_(stops_.size()),
      places_(std::move(places)),
      metric_(model.spec().distances.metric),
      directed_(model.spec().directed),
      plain_(!places_.empty() && model.spec().forbidden.empty()),
      size_((stops_.size() + (model.spec().open ? 1 : 0)) * (directed_ ? 2 : 1)),
      // A power of two keeps whole distances exact. The bound costs at most 2^34.
      scale_(std::ldexp(1, 33 - std::ilogb(std::max(model.distance_bound(), 1e-200)))) {
  for (size_t i = 0; i < stops_.size(); ++i) index_[stops_[i]] = i;
  if (model.spec().open) depot_ = size_ - (directed_ ? 2 : 1);
  FixEdges();
}

void Circuit::Fix(Node a, Node b) {
  if (fixed_.empty()) fixed_.assign(size_, kNoneFixed);
  contradictory_ |= fixed_[a][1] != kNoNode || fixed_[b][1] != kNoNode;
  fixed_[a][fixed_[a][0] == kNoNode ? 0 : 1] = b;
  fixed_[b][fixed_[b][0] == kNoNode ? 0 : 1] = a;
}

void Circuit::FixEdges() {
  const Spec& spec = model_.spec();
  const Node leaving = directed_ ? 1 : 0;
  for (Node v = 0; directed_ && v < size_; v += 2) Fix(v, v + 1);
  if (spec.start && spec.open) Fix(depot_ + leaving, FirstNodeOf(*spec.start));
  if (spec.end) Fix(FirstNodeOf(*spec.end) + leaving, depot_);
  for (const auto& [from, to] : spec.required) {
    Fix(FirstNodeOf(from) + leaving, FirstNodeOf(to));
    contradictory_ |= model_.Forbids(from, to);
  }
  if (spec.required.empty()) return;
  // A cycle of fixed edges must be the whole tour.
  DisjointSets runs(size_);
  bool cycle = false;
  for (Node v = 0; v < size_; ++v) {
    for (const Node other : fixed_[v]) cycle |= other < v && !runs.Join(v, other);
  }
  contradictory_ |= cycle && runs.count() > 1;
}

double Circuit::ArcLength(double squared_chord) const {
  // 2·asin(c/2), by its series for all but very long edges.
  const double c = std::sqrt(squared_chord);
  const double s = squared_chord;
  const double angle = s < 0.01 ? c * (1 + s * (1.0 / 24 + s * (3.0 / 640 + s * (5.0 / 7168))))
                                : 2 * std::asin(std::min(1.0, c / 2));
  if (metric_ == Metric::kGreatCircle) return geometry::kEarthRadius * angle;
  return static_cast<double>(static_cast<int64_t>(geometry::kTsplibEarthRadius * angle + 1));
}

Cost Circuit::SpecialCost(Node a, Node b) const {
  if (directed_) {
    if ((a ^ b) % 2 == 0 || a / 2 == b / 2) return kForbidden;
    if (a % 2 == 0) std::swap(a, b);
    a /= 2;
    b /= 2;
  }
  if (a == stops_.size() || b == stops_.size()) return depot_cost_;
  if (!model_.spec().forbidden.empty() && model_.Forbids(stops_[a], stops_[b])) return kForbidden;
  if (!places_.empty()) return PlaceCost(a, b);
  const double entry = model_.spec().distances.matrix[a * stops_.size() + b];
  const double bound = model_.distance_bound();
  if (std::abs(entry) <= bound) return static_cast<Cost>(scale_ * entry);
  if (entry == kInfinity) return kForbidden;
  // Outliers keep their order but not their size, so that they leave the others their precision.
  const double squeezed = bound * (1 + (std::log(std::abs(entry)) - std::log(bound)) / 64);
  return static_cast<Cost>(scale_ * std::copysign(squeezed, entry));
}

Cost Circuit::Length(const Order& order) const {
  Cost length = 0;
  Node before = order.back();
  for (const Node v : order) {
    if (!IsFixed(before, v)) length += cost(before, v);
    before = v;
  }
  return length;
}

Order Circuit::Assemble(std::span<const Node> preference) const {
  Order order;
  order.reserve(size_);
  std::vector<bool> placed(size_);
  const auto follow = [&](Node v) {
    while (v != kNoNode && !placed[v]) {
      placed[v] = true;
      order.push_back(v);
      const auto [one, other] = fixed(v);
      v = one != kNoNode && !placed[one] ? one : other;
    }
  };
  const auto enter = [&](Node v) {
    if (fixed(v)[1] == kNoNode && (!directed_ || v % 2 == 0)) follow(v);
  };
  for (const Node v : preference) enter(v);
  for (Node v = 0; v < size_ && order.size() < size_; ++v) enter(v);
  follow(0);  // Left only where the fixed edges are the whole tour.
  return order;
}

Task<std::optional<double>> Circuit::Offer(Order order, Strand& strand) const {
  assert(order.size() == size_);
  co_await strand.Spend(3.0 * size_);
  std::ranges::rotate(order, std::ranges::find(order, depot_ == kNoNode ? 0 : depot_));
  if (directed_ && order[1] != order[0] + 1) std::reverse(order.begin() + 1, order.end());
  Solution solution{Values(stops_.size()), {}, true};
  const size_t stride = directed_ ? 2 : 1;
  const size_t skipped = depot_ == kNoNode ? 0 : 1;
  co_await strand.ForEach(stops_.size(), 5, [&](size_t k) {
    solution.values[k] = static_cast<int32_t>(stops_[order[(k + skipped) * stride] / stride]);
  });
  model_.Normalize(solution.values);
  co_await strand.Spend(model_.evaluation_cost());  // So that a long one has a slice to itself.
  const Score score = solution.score = model_.Evaluate(solution.values);
  if (score.feasible() && strand.Wants(score)) strand.Report(std::move(solution));
  co_await strand.Spend(2.0 * size_);
  co_return score.feasible() ? std::optional(score.energy) : std::nullopt;
}

Task<Buffer<Point>> Embed(const Distances& distances, Pace& pace) {
  const std::vector<Point>& points = distances.points;
  Buffer<Point> places(points.size());
  if (!IsSpherical(distances.metric)) {
    co_await pace.ForEach(points.size(), 8, [&](size_t i) { places[i] = points[i]; });
    co_return places;
  }
  const double tilt = Radians(distances.metric, points.front()[0]);
  const double turn = Radians(distances.metric, points.front()[1]);
  co_await pace.ForEach(points.size(), 40,
                        [&, sine = std::sin(tilt), cosine = std::cos(tilt)](size_t i) {
                          const double latitude = Radians(distances.metric, points[i][0]);
                          const double longitude = Radians(distances.metric, points[i][1]) - turn;
                          const double out = std::cos(latitude) * std::cos(longitude);
                          const double up = std::sin(latitude);
                          places[i] = {std::cos(latitude) * std::sin(longitude),
                                       up * cosine - out * sine, up * sine + out * cosine};
                        });
  co_return places;
}

}  // namespace harmonium::tour
