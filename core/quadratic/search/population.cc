#include "core/quadratic/search/population.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/anneal/rounds.h"
#include "core/base/tuning.h"
#include "core/quadratic/search/cooling.h"

namespace harmonium::quadratic {
namespace {

struct Tuning {
  static constexpr const char* kName = "quadratic.population";

  // A reheated cooling starts at this phase, or later.
  OURS(double, least_reheat_phase, 0.3);
  // By up to this much, at random.
  OURS(double, reheat_phase_range, 0.3);
  // Merging an island's replicas takes at most one of this many parts of a round.
  OURS(double, merging_parts, 10);
  // In replicas.
  OURS(size_t, smallest_island, 4);
  // The share of a round that is kept back for errors in the forecast.
  OURS(double, slack, 0.02);
  // At least.
  OURS(double, sweeps_between_selections, 10);
  // In one cooling.
  OURS(double, most_selections, 50);
  // The copies of each replica among the best.
  OURS(size_t, children, 3);
  // One replica in this many is among the best.
  OURS(size_t, parent_parts, 8);
  // At zero temperature, after a cooling.
  OURS(int, most_quench_sweeps, 12);
  // A quench goes on while each sweep flips less than this share of the last one's.
  OURS(double, quench_fall, 0.9);
  // The fruitless merges in a row after which an island is left.
  OURS(size_t, merge_misses, 3);
};
const Tuning kTuning;

std::vector<std::vector<uint8_t>> RankByIsland(const std::vector<double>& energies, size_t count) {
  std::vector<std::vector<uint8_t>> islands(count);
  for (size_t replica = 0; replica < energies.size(); ++replica) {
    islands[replica % count].push_back(replica);
  }
  for (std::vector<uint8_t>& island : islands) {
    std::ranges::stable_sort(island, {}, [&](uint8_t replica) { return energies[replica]; });
  }
  return islands;
}

}  // namespace

Population::Population(const Ising& ising, const Layout& layout, Strand& strand)
    : ising_(ising),
      layout_(layout),
      strand_(strand),
      replicas_(layout.NewReplicas()),
      merger_(ising) {}

Task<State> Population::Start() {
  co_await replicas_->Randomize(strand_);
  co_await Quench();
  std::vector<State> found = co_await Harvest(1, 0);
  schedule_ = co_await FitCooling(ising_, found.front().spins, strand_);
  co_return std::move(found.front());
}

Task<std::vector<State>> Population::Anneal(const Plan& plan) {
  double first_phase = 0;
  if (plan.origin == nullptr) {
    co_await replicas_->Randomize(strand_);
  } else {
    co_await replicas_->SetAll(plan.origin->spins, strand_);
    first_phase =
        kTuning.least_reheat_phase + kTuning.reheat_phase_range * strand_.random().Uniform();
  }
  const size_t count = replicas_->count();
  const Ticks length = std::min(plan.length, strand_.remaining());
  const Ticks merging =
      std::min(static_cast<Ticks>(count - 1) * merger_.cost(), length / kTuning.merging_parts);
  const auto affordable = static_cast<size_t>(length / sweep_cost() / plan.sweeps_per_island);
  const size_t islands =
      std::max<size_t>(1, std::min(std::bit_floor(affordable), count / kTuning.smallest_island));

  const Ticks extraction = 6.0 * ising_.size() + (layout_.exact ? 0 : ising_.PassCost());
  const Ticks harvest = 10 * sweep_cost() + merging + static_cast<Ticks>(islands + 1) * extraction;
  Round round(strand_, length, plan.reserve + harvest + kTuning.slack * length);
  const Ticks interval =
      std::max(kTuning.sweeps_between_selections * sweep_cost(), length / kTuning.most_selections);
  Ticks next_selection = strand_.spent() + interval;
  Reading reading;
  for (double phase = 0; phase < 1;) {
    const double temperature = schedule_.At(std::lerp(first_phase, 1.0, phase));
    reading.acceptance_rate = co_await replicas_->Sweep(temperature, strand_);
    reading.temperature = temperature * ising_.scale;
    if (strand_.spent() >= next_selection) {
      const std::vector<double> energies = co_await replicas_->Energies(strand_);
      reading.energy = ising_.CallersEnergy(std::ranges::min(energies));
      const Islands ranked = RankByIsland(energies, islands);
      co_await Select(ranked);
      next_selection = strand_.spent() + interval;
    }
    if (plan.shown && reading.energy) strand_.Observe(reading);
    phase = round.Phase();
  }
  co_await Quench();
  co_return co_await Harvest(islands, merging);
}

Task<> Population::Select(const Islands& islands) {
  std::vector<uint8_t> parents(replicas_->count());
  std::iota(parents.begin(), parents.end(), 0);
  for (const std::vector<uint8_t>& island : islands) {
    // With the usual tuning, the best eighth replace the worst three eighths.
    for (size_t k = 0; k < island.size() * kTuning.children / kTuning.parent_parts; ++k) {
      parents[island[island.size() - 1 - k]] = island[k / kTuning.children];
    }
  }
  co_await replicas_->Clone(parents, strand_);
}

// Flips that cost nothing go on for ever, so this stops when the rate of flips stops falling.
Task<> Population::Quench() {
  double before = kInfinity;
  for (int sweep = 0; sweep < kTuning.most_quench_sweeps; ++sweep) {
    const double rate = co_await replicas_->Sweep(0, strand_);
    if (rate == 0 || rate > kTuning.quench_fall * before) break;
    before = rate;
  }
}

Task<State> Population::Extract(size_t replica, double rounded_energy) {
  State state;
  state.spins = co_await replicas_->Extract(replica, strand_);
  state.energy = rounded_energy;
  if (!layout_.exact) state.energy = co_await ising_.Energy(state.spins, strand_);
  assert(ising_.Confirms(state.spins, state.energy));
  co_return state;
}

Task<std::vector<State>> Population::Harvest(size_t island_count, Ticks allowance) {
  std::vector<double> energies = co_await replicas_->Energies(strand_);
  const Islands islands = RankByIsland(energies, island_count);
  std::vector<State> results;
  for (const std::vector<uint8_t>& island : islands) {
    State best = co_await Extract(island.front(), energies[island.front()]);
    const Ticks end = strand_.spent() + allowance / static_cast<Ticks>(island_count);
    for (size_t k = 1, misses = 0; k < island.size() && misses < kTuning.merge_misses; ++k) {
      if (strand_.spent() + merger_.cost() > end) break;
      const Spins other = co_await replicas_->Extract(island[k], strand_);
      const double before = best.energy;
      co_await merger_.Merge(best, other, DrawWeakness(strand_.random()), strand_);
      misses = best.energy < before ? 0 : misses + 1;
    }
    results.push_back(std::move(best));
  }
  std::ranges::stable_sort(results, {}, &State::energy);
  co_return results;
}

}  // namespace harmonium::quadratic
