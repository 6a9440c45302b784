#include "core/tour/search/team.h"

#include <cmath>
#include <utility>

namespace harmonium::tour {

std::optional<double> Team::EnergyOf(const Tour& tour) const {
  if (!anchor_) return std::nullopt;
  return anchor_->second + preprocessing_.circuit().ToDistance(tour.length() - anchor_->first);
}

Task<> Team::Consider(const Tour& tour, Strand& strand) {
  const bool better = tour.length() < best_.length();
  if (better) {
    best_ = tour;
    co_await strand.Spend(5.0 * size());
  }
  const std::optional<double> energy = EnergyOf(tour);
  // The slack keeps rounding from making a tie with the last one kept look better.
  const bool runner_up = energy && strand.Wants({.energy = *energy + 1e-8 * std::abs(*energy)});
  const bool first = !std::exchange(offered_, true);
  if (!better && !runner_up && !first) co_return;
  const std::optional<double> exact =
      co_await preprocessing_.circuit().Offer(tour.ToOrder(), strand);
  if (exact) anchor_.emplace(tour.length(), *exact);
}

}  // namespace harmonium::tour
