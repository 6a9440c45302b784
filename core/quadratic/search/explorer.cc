#include "core/quadratic/search/explorer.h"

#include <algorithm>
#include <iterator>

#include "core/base/tuning.h"
#include "core/quadratic/search/fusion.h"

namespace harmonium::quadratic {
namespace {

struct Tuning {
  static constexpr const char* kName = "quadratic.explorer";

  // The results of earlier rounds that are kept as parents.
  OURS(size_t, recent_states, 24);
  // Of a round, for merging and fusing.
  OURS(double, recombination_share, 0.2);
  // Of a long round, for annealing the best state again from warm.
  OURS(double, reheat_share, 0.3);
  // Of a round, for compound moves, where they pay.
  OURS(double, chain_share, 0.8);
  // Rounds may grow to this many sweeps.
  OURS(double, least_longest_round, 2000);
  // Or to this share of the budget, if that is more.
  OURS(double, longest_round_share, 0.2);
  // In sweeps.
  OURS(double, first_round, 32);
  // A longer round would gain nothing.
  OURS(double, most_sweeps_per_spin, 100.0);
  // Chains are first probed once the run has cost this many probes.
  OURS(double, first_probe, 15);
  // And again each time that the work has grown by this factor.
  OURS(double, probe_growth, 8);
  // The sweeps from which a round counts as long.
  OURS(double, reheat_from, 5000);
  // The passes that must have been saved up for it.
  OURS(double, least_recombination, 10);
  // A round has one island for each this many sweeps.
  OURS(double, sweeps_per_island, 300.0);
  // The same when it starts from the best state.
  OURS(double, reheated_sweeps_per_island, 600.0);
  // The fruitless fusions in a row after which it stops.
  OURS(int, fusion_misses, 3);
  // Of the recombination's work, for one fusion.
  OURS(double, fusion_share, 0.5);
};
const Tuning kTuning;

// Fusion needs several rounds, but one long round beats many that are too short to settle.
RoundPlan PlanRounds(Ticks sweep, uint32_t size, const Strand& strand) {
  const Ticks longest = std::max(kTuning.least_longest_round * sweep,
                                 kTuning.longest_round_share * strand.remaining());
  return {kTuning.first_round * sweep,
          std::min(longest, kTuning.most_sweeps_per_spin * size * sweep)};
}

}  // namespace

Explorer::Explorer(const Reduction& reduction, const Layout& layout, Strand& strand)
    : reduction_(reduction),
      ising_(reduction.ising()),
      strand_(strand),
      population_(ising_, layout, strand),
      merger_(ising_),
      chains_(ising_, strand),
      plan_(PlanRounds(population_.sweep_cost(), ising_.size(), strand)),
      next_probe_(kTuning.first_probe * chains_.probe_cost()) {}

Task<> Explorer::Start(const Values& warm_start) {
  best_ = co_await population_.Start();
  co_await reduction_.Offer(best_, strand_);
  warm_ = !warm_start.empty();
  if (warm_) co_await Learn(warm_start);
}

Task<> Explorer::Learn(const Values& values) {
  std::vector<State> found(1);
  found[0].spins = reduction_.Project(values);
  if (found[0].spins == best_.spins) co_return;
  found[0].energy = co_await ising_.Energy(found[0].spins, strand_);
  co_await Keep(std::move(found));
  co_await merger_.Merge(best_, recent_.front().spins, 0, strand_);
  co_await reduction_.Offer(best_, strand_);
}

Task<> Explorer::RunRound() {
  if (!chains_pay_ && strand_.spent() >= next_probe_) {
    chains_pay_ = co_await chains_.Probe(best_);
    next_probe_ = kTuning.probe_growth * strand_.spent();
  }
  const Ticks length = std::min(plan_.Next(strand_), strand_.remaining());
  // A warm start may hold far more work than the early rounds, so it is built on from the first.
  const bool reheat = warm_ || length > kTuning.reheat_from * population_.sweep_cost();
  const Ticks reheating = reheat ? kTuning.reheat_share * length : 0;
  co_await Anneal(length - reheating, reheating, nullptr);
  if (reheat) co_await Anneal(reheating, 0, &best_);
}

Task<> Explorer::Anneal(Ticks length, Ticks reserve, const State* origin) {
  const Ticks recombination = kTuning.recombination_share * length;
  const Ticks chaining = chains_pay_ ? kTuning.chain_share * length : 0;
  recombination_credit_ += recombination;
  // Even a contraction that finds nothing takes several passes, which a short round can't afford.
  const bool recombining = recombination_credit_ > kTuning.least_recombination * ising_.PassCost();

  const Population::Plan plan = {.length = length - chaining,
                                 .reserve = reserve + (recombining ? recombination : 0),
                                 .sweeps_per_island = origin == nullptr
                                                          ? kTuning.sweeps_per_island
                                                          : kTuning.reheated_sweeps_per_island,
                                 .origin = origin};
  std::vector<State> found = co_await population_.Anneal(plan);
  if (chains_pay_) {
    const State& start = origin == nullptr ? found.front() : *origin;
    found.front() = co_await chains_.Anneal(start, chaining);
  }
  const size_t fresh = found.size();
  co_await Keep(std::move(found));
  if (recombining) co_await Recombine(fresh, recombination);
}

Task<> Explorer::Keep(std::vector<State> found) {
  for (State& state : found) {
    co_await reduction_.Offer(state, strand_);
    // An equal state takes over too, so that the search drifts along plateaus.
    if (state.energy <= best_.energy) std::swap(state, best_);
  }
  recent_.insert(recent_.begin(), std::move_iterator(found.begin()),
                 std::move_iterator(found.end()));
  recent_.resize(std::min(recent_.size(), kTuning.recent_states));
}

Task<> Explorer::Recombine(size_t fresh, Ticks allowance) {
  const Ticks began = strand_.spent();
  for (size_t k = 0; k < fresh && strand_.spent() - began < allowance / 2; ++k) {
    co_await merger_.Merge(best_, recent_[k].spins, DrawWeakness(strand_.random()), strand_);
    co_await reduction_.Offer(best_, strand_);
  }
  // Each fusion draws other parents, so it can succeed where the last one failed.
  std::vector<State> parents = recent_;
  for (int misses = 0; misses < kTuning.fusion_misses && strand_.spent() - began < allowance;) {
    const double before = best_.energy;
    co_await Fuse(ising_, best_, parents, allowance * kTuning.fusion_share, strand_);
    co_await reduction_.Offer(best_, strand_);
    misses = best_.energy < before ? 0 : misses + 1;
    strand_.random().Shuffle(parents);
  }
  recombination_credit_ = std::min(0.0, recombination_credit_ - (strand_.spent() - began));
}

}  // namespace harmonium::quadratic
