#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/anneal/strand.h"
#include "core/base/buffer.h"
#include "core/tour/model/model.h"

namespace harmonium::tour {

using Node = uint32_t;
using Cost = int64_t;
using Order = std::vector<Node>;  // Every node once, around a cycle.

inline constexpr Node kNoNode = UINT32_MAX;

struct Edge {
  Node a;
  Node b;
  Cost cost;
};

// Any route problem as the one kind that the search knows: a closed, symmetric tour with whole
// costs and some fixed edges. Whole costs mean that ties can never make a search go in circles.
//
// - An open path gets one more stop, the depot, equally far from all and fixed to the given ends.
// - A directed problem gets two nodes a stop, fixed together: 2s to arrive and 2s + 1 to leave
//   (Jonker and Volgenant, 1983).
// - A forbidden edge costs far more than any other.
class Circuit {
 public:
  static constexpr Cost kForbidden = Cost{1} << 40;

  // `stops` gives the order in which nodes are numbered, so that near ones share cache lines.
  // `places` are Embed's points in that order, or empty for a matrix.
  Circuit(const TourModel& model, std::vector<uint32_t> stops, Buffer<Point> places);

  uint32_t size() const { return size_; }
  bool directed() const { return directed_; }
  const Buffer<Point>& places() const { return places_; }
  size_t forbidden_count() const { return model_.spec().forbidden.size(); }
  bool IsDepot(Node v) const { return (directed_ ? v / 2 : v) == stops_.size(); }
  Node FirstNodeOf(uint32_t stop) const { return directed_ ? 2 * index_[stop] : index_[stop]; }
  Node depot() const { return depot_; }  // Its first node, or kNoNode for a closed tour.

  // Whether the fixed edges alone rule out every route.
  bool contradictory() const { return contradictory_; }
  const std::array<Node, 2>& fixed(Node v) const { return fixed_.empty() ? kNoneFixed : fixed_[v]; }
  bool IsFixed(Node a, Node b) const { return fixed(a)[0] == b || fixed(a)[1] == b; }

  // Meaningless for an edge that is fixed.
  Cost cost(Node a, Node b) const {
    if (!plain_ || a == depot_ || b == depot_) return SpecialCost(a, b);
    return PlaceCost(a, b);
  }

  // Any value gives the same best route. One near a long edge's lets the search move the ends.
  void set_depot_cost(Cost cost) { depot_cost_ = cost; }

  double ToDistance(Cost cost) const { return static_cast<double>(cost) / scale_; }
  Cost Length(const Order& order) const;  // Of the edges that are not fixed.

  // Takes the nodes in the given order, but each run of fixed edges as a whole.
  Order Assemble(std::span<const Node> preference) const;

  // Reports the route if it keeps the rules, and then returns its length.
  Task<std::optional<double>> Offer(Order order, Strand& strand) const;

 private:
  static constexpr std::array<Node, 2> kNoneFixed = {kNoNode, kNoNode};

  Cost PlaceCost(Node a, Node b) const {
    const double distance = IsSpherical(metric_)
                                ? ArcLength(geometry::SquaredDistance(places_[a], places_[b]))
                                : FlatDistance(metric_, places_[a], places_[b]);
    return static_cast<Cost>(distance * scale_);
  }
  double ArcLength(double squared_chord) const;
  Cost SpecialCost(Node a, Node b) const;
  void FixEdges();
  void Fix(Node a, Node b);

  const TourModel& model_;
  std::vector<uint32_t> stops_;
  Buffer<uint32_t> index_;  // The inverse of stops_.
  Buffer<Point> places_;
  Metric metric_;
  bool directed_;
  bool plain_;
  uint32_t size_;
  Node depot_ = kNoNode;
  double scale_;
  Cost depot_cost_ = 0;
  std::vector<std::array<Node, 2>> fixed_;
  bool contradictory_ = false;
};

// Points whose straight-line distances rank neighbours as the metric does, or nearly. A globe
// becomes a unit sphere, turned so that its first two axes lie along the ground at the first stop.
Task<Buffer<Point>> Embed(const Distances& distances, Pace& pace);

}  // namespace harmonium::tour
