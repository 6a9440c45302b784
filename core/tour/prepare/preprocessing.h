#pragma once

#include <memory>
#include <optional>

#include "core/tour/prepare/candidates.h"

namespace harmonium::tour {

// What all threads search from: the circuit, a first tour, and the candidate edges.
class Preprocessing {
 public:
  // Reports better tours as it goes. Returns null if the fixed edges rule out every route.
  static Task<std::unique_ptr<Preprocessing>> Run(const TourModel& model, const Values& warm_start,
                                                  Strand& strand);

  const Circuit& circuit() const { return circuit_; }
  const Candidates& candidates() const { return candidates_; }
  // A greedy tour under slightly changed costs, different each time.
  Task<Order> RandomTour(Strand& strand) const;

  const Order& first_tour() const { return first_tour_; }

  Preprocessing(const TourModel& model, std::vector<uint32_t> stops, Buffer<Point> places)
      : circuit_(model, std::move(stops), std::move(places)) {}

 private:
  Task<> FindEdges(const geometry::KdTree* tree, Strand& strand);
  Task<> AddTourEdges(const Order& order, Pace& pace);
  Task<> Refine(const Values& warm_start, Strand& strand);

  Circuit circuit_;
  Edges seeds_;
  Edges edges_;
  Penalties penalties_;
  Candidates candidates_;
  Order first_tour_;
};

}  // namespace harmonium::tour
