// Chooses how a problem's weights are stored. Narrower integers put more replicas in a vector, so
// it takes the narrowest that hold the weights exactly or round them finely enough.

#include "core/quadratic/kernels/replicas.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "core/base/tuning.h"
#include "core/quadratic/kernels/kernels.h"

namespace harmonium::quadratic {
namespace {

struct Tuning {
  static constexpr const char* kName = "quadratic.layout";

  // The spins from which the typical weight is read.
  OURS(size_t, samples, 256);
  // The typical weight is that of the weakest spin but one in this many.
  OURS(size_t, weak_parts, 10);
  // A dense problem has this many neighbours a spin, or more.
  OURS(double, dense_degree, 100);
  // And at least one pair in this many is coupled.
  OURS(double, dense_parts, 16.0);
  // The integer steps in a typical weight, at least, for the dense kernels.
  OURS(double, dense_resolution, 16);
  // The same for the sparse kernels, whose few weights average out less.
  OURS(double, lane_resolution, 32);
};
const Tuning kTuning;

struct Profile {
  double largest_field = 0;  // The most that any local field can reach.
  double largest_weight = 0;
  double most_neighbors = 0;
  double typical_weight = 0;  // A mean weight among the weaker spins.
  CommonStep step;
};

Task<Profile> Measure(const Ising& ising, Pace& pace) {
  const Graph& graph = *ising.graph;
  Profile profile;
  profile.step = graph.step;
  std::vector<double> mean_weights;
  const size_t stride = 1 + ising.size() / kTuning.samples;
  co_await pace.ForEach(ising.size(), 8, [&](size_t i) {
    const Graph::RowSummary& row = graph.summary[i];
    profile.largest_field =
        std::max(profile.largest_field, row.strength + std::abs(ising.field[i]));
    profile.largest_weight = std::max(profile.largest_weight, row.largest);
    profile.most_neighbors = std::max<double>(profile.most_neighbors, graph.degree(i));
    profile.step.Add(ising.field[i]);
    if (i % stride == 0 && graph.degree(i) > 0)
      mean_weights.push_back(row.strength / graph.degree(i));
  });
  std::ranges::sort(mean_weights);
  profile.typical_weight =
      mean_weights.empty() ? 0 : mean_weights[mean_weights.size() / kTuning.weak_parts];
  co_return profile;
}

// The rounding that fits weights into Weight and local fields into T, if one is good enough.
template <typename Weight, typename T>
std::optional<Rounding> Fit(const Profile& profile, double steps_per_typical_weight) {
  const double most_weight = std::numeric_limits<Weight>::max();
  const double most_field = std::numeric_limits<T>::max() - 1;
  const double exact = profile.step.step();
  if (exact > 0 && profile.largest_field <= exact * most_field &&
      profile.largest_weight <= exact * most_weight) {
    return Rounding{exact, true};
  }
  // Rounding may add half a step for each neighbour.
  const double room = most_field - (profile.most_neighbors + 1) / 2;
  const double step = std::max(profile.largest_field / room, profile.largest_weight / most_weight);
  if (room <= 0 || step * steps_per_typical_weight > profile.typical_weight) return std::nullopt;
  return Rounding{step > 0 ? step : 1, false};
}

}  // namespace

Task<std::unique_ptr<const Layout>> ChooseLayout(const Ising& ising, Pace& pace) {
  const Profile profile = co_await Measure(ising, pace);
  const double degree = static_cast<double>(ising.graph->entries()) / ising.size();
  Task<std::unique_ptr<const Layout>> layout;
  // The lanes visit every coupling on every sweep; the dense kernel only the rows that flip.
  const bool dense = degree >= kTuning.dense_degree && degree >= ising.size() / kTuning.dense_parts;
  if (const auto bytes = Fit<int8_t, int16_t>(profile, kTuning.dense_resolution); dense && bytes) {
    const bool ternary = bytes->exact && profile.largest_weight < 1.5 * bytes->step;
    layout =
        (ternary ? LayOutDense<Trits, int16_t> : LayOutDense<int8_t, int16_t>)(ising, *bytes, pace);
  } else if (const auto words = Fit<int16_t, int32_t>(profile, kTuning.dense_resolution);
             dense && words) {
    layout = LayOutDense<int16_t, int32_t>(ising, *words, pace);
  } else if (const auto narrow = Fit<int8_t, int8_t>(profile, kInfinity); narrow && narrow->exact) {
    layout = LayOutLanes<int8_t>(ising, *narrow, pace);
  } else if (const auto middle = Fit<int16_t, int16_t>(profile, kTuning.lane_resolution); middle) {
    layout = LayOutLanes<int16_t>(ising, *middle, pace);
  } else {
    layout =
        LayOutLanes<int32_t>(ising, Fit<int32_t, int32_t>(profile, 0).value_or(Rounding{}), pace);
  }
  co_return co_await layout;
}

}  // namespace harmonium::quadratic
