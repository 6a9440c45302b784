#include "core/quadratic/search/merger.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"

namespace harmonium::quadratic {
namespace {

struct Tuning {
  static constexpr const char* kName = "quadratic.merger";

  // A cluster may cut couplings up to this share of the strongest at a spin.
  OURS(double, most_weakness, 0.7);
};
const Tuning kTuning;

}  // namespace

double DrawWeakness(Random& random) {
  return random.Coin() ? 0 : kTuning.most_weakness * random.Uniform();
}

Merger::Merger(const Ising& ising)
    : ising_(ising),
      mirror_symmetric_(std::ranges::all_of(ising.field, [](double h) { return h == 0; })),
      cluster_of_(ising.size()),
      members_(ising.size() + 1) {}

Ticks Merger::Grow(uint32_t spin, double weak) {
  const Graph& graph = *ising_.graph;
  const uint32_t cluster = cluster_of_[spin];
  const double bar = weak * graph.summary[spin].largest;
  size_t count = member_count_;
  // No branch: whether a neighbour joins is as good as random.
  graph.ForEachNeighbor(spin, [&](uint32_t j, double weight) {
    const uint32_t joins =
        uint32_t{cluster_of_[j] == kUnclaimed} & uint32_t{std::abs(weight) >= bar};
    members_[count] = j;
    count += joins;
    cluster_of_[j] += joins * (cluster - kUnclaimed);
  });
  member_count_ = count;
  return graph.RowCost(spin);
}

double Merger::BoundaryCost(uint32_t spin, const Spins& spins) const {
  const uint32_t cluster = cluster_of_[spin];
  double local = ising_.field[spin];
  ising_.graph->ForEachNeighbor(spin, [&](uint32_t j, double weight) {
    local += weight * (spins[j] * int{cluster_of_[j] != cluster});
  });
  return -2 * spins[spin] * local;
}

Task<> Merger::Merge(State& state, const Spins& other, double weak, Pace& pace) {
  const uint32_t size = ising_.size();
  // With no fields, the mirror image of `other` is as good, and differs in the other places.
  for (int sign = 1; sign >= (mirror_symmetric_ ? -1 : 1); sign -= 2) {
    co_await pace.ForEach(size, 0.5, [&](size_t i) {
      cluster_of_[i] = state.spins[i] == sign * other[i] ? kAgrees : kUnclaimed;
    });
    // One step grows the current cluster by a spin, prices a spin, or settles it and starts anew.
    uint32_t seed = 0;
    size_t grown = 0;
    size_t priced = 0;
    double cost = 0;
    member_count_ = 0;
    co_await pace.Repeat([&] -> Ticks {
      if (grown < member_count_) return Grow(members_[grown++], weak);
      if (priced < member_count_) {
        cost += BoundaryCost(members_[priced], state.spins);
        return ising_.graph->RowCost(members_[priced++]);
      }
      if (cost < 0) {
        for (size_t m = 0; m < member_count_; ++m) state.spins[members_[m]] *= -1;
        state.energy += cost;
      }
      while (seed < size && cluster_of_[seed] != kUnclaimed) ++seed;
      if (seed == size) return Pace::kDone;
      cluster_of_[seed] = kUnclaimed + 1 + seed;
      members_[0] = seed;
      member_count_ = 1;
      grown = priced = 0;
      cost = 0;
      return 10;
    });
  }
  assert(ising_.Confirms(state.spins, state.energy));
}

}  // namespace harmonium::quadratic
