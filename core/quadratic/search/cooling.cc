#include "core/quadratic/search/cooling.h"

#include <numeric>

#include "core/anneal/calibration.h"
#include "core/base/tuning.h"

namespace harmonium::quadratic {
namespace {

struct Tuning {
  static constexpr const char* kName = "quadratic.cooling";

  // The spins whose flips are priced.
  OURS(size_t, samples, 400);
  // The share of flips that pass at the start, where spins have very many neighbours.
  OURS(double, hot_rate, 0.14);
  // That share falls by this over the root of the number of neighbours.
  OURS(double, sparseness, 1.3);
  // The least first temperature, beside the cost of a flip at the ninth decile.
  OURS(double, least_hot, 0.11);
  // The highest last temperature, beside the first.
  OURS(double, most_cold, 0.21);
  // The share of flips that pass at the end.
  OURS(double, cold_rate, 0.003);
};
const Tuning kTuning;

}  // namespace

Task<Schedule> FitCooling(const Ising& ising, const Spins& minimum, Pace& pace) {
  constexpr uint64_t kPrime = 2654435761;  // Steps through the spins in no pattern of the caller's.
  std::vector<double> costs;
  size_t sampled = std::min<size_t>(ising.size(), kTuning.samples);
  co_await pace.ForEach(sampled, [&](size_t k) {
    const size_t i = k * kPrime % ising.size();
    const double cost = -2 * minimum[i] * ising.LocalField(i, minimum);
    // Ties, and what rounding makes of them, say nothing about the scale.
    if (cost > 1e-12 * ising.graph->summary[i].strength) costs.push_back(cost);
    return 100 + ising.graph->RowCost(i);
  });
  if (costs.empty()) {
    const auto& rows = ising.graph->summary;
    const auto top = std::ranges::max_element(rows, {}, &Graph::RowSummary::largest);
    costs.push_back(top != rows.end() && top->largest > 0 ? 4 * top->largest : 1);
  }
  // A mean would follow hubs that freeze at once, and a rate alone would follow the weakest spins.
  std::ranges::sort(costs);
  // A sparse graph starts to freeze at a lower rate of flips than a dense one.
  const double degree = 2 + static_cast<double>(ising.graph->entries()) / (1 + ising.size());
  const double hot_rate = kTuning.hot_rate * (1 - kTuning.sparseness / std::sqrt(degree));
  const double hot = std::max(TemperatureForRate(costs, hot_rate),
                              kTuning.least_hot * costs[costs.size() * 9 / 10]);
  const double cold =
      std::min(hot * kTuning.most_cold, TemperatureForRate(costs, kTuning.cold_rate));
  Schedule schedule;
  schedule.temperatures.push_back(hot);
  schedule.temperatures.push_back(cold);
  co_return schedule;
}

}  // namespace harmonium::quadratic
