// Finds a temperature from a wanted rate of acceptance, by bisection on a logarithmic scale.

#include "core/anneal/calibration.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"

namespace harmonium {
namespace {

struct Tuning {
  static constexpr const char* kName = "calibration";

  // The bisection ends once its bounds are within this ratio.
  OURS(double, precision, 1.05);
};
const Tuning kTuning;

}  // namespace

double TemperatureForRate(std::span<const double> costs, double rate) {
  // It lies between the answers for the cheapest move alone and for the dearest alone.
  const auto [cheapest, dearest] = std::ranges::minmax(costs);
  double low = cheapest / -std::log(rate);
  double high = dearest / -std::log(rate);
  while (high > kTuning.precision * low) {
    const double middle = std::sqrt(low) * std::sqrt(high);
    if (middle <= low) break;
    double passed = 0;
    for (const double cost : costs) passed += std::exp(-cost / middle);
    (passed < rate * static_cast<double>(costs.size()) ? low : high) = middle;
  }
  return (low + high) / 2;
}

}  // namespace harmonium
