#include "core/quadratic/search/fusion.h"

#include "core/base/tuning.h"
#include "core/quadratic/search/contraction.h"
#include "core/quadratic/search/population.h"

namespace harmonium::quadratic {
namespace {

struct Tuning {
  static constexpr const char* kName = "quadratic.fusion";

  // A contraction must leave at most this share of the spins.
  OURS(double, least_shrinking, 0.75);
  // The blocks are annealed for this many sweeps, and one more for each.
  OURS(size_t, least_sweeps, 20);
  // Of the allowance, for this level.
  OURS(double, annealing_share, 0.6);
  // Of the allowance, for the levels below.
  OURS(double, deeper_share, 0.4);
  // Small, so that the next level has several parents.
  OURS(double, sweeps_per_island, 30);
  // With no more blocks than this, annealing has solved it.
  OURS(size_t, fewest_blocks, 30);
};
const Tuning kTuning;

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): each level is at most three quarters of the one above.
Task<> Fuse(const Ising& ising, State& best, std::span<const State> others, Ticks allowance,
            Strand& strand) {
  const Contraction blocks =
      co_await Contract(ising, best, others, DrawWeakness(strand.random()), strand);
  if (blocks.ising.size() > kTuning.least_shrinking * ising.size()) co_return;

  const std::unique_ptr<const Layout> layout = co_await ChooseLayout(blocks.ising, strand);
  Population population(blocks.ising, *layout, strand);
  co_await population.Start();
  // Small problems are solved long before the allowance is spent.
  const Ticks enough = (kTuning.least_sweeps + blocks.ising.size()) * population.sweep_cost();
  const Population::Plan plan = {.length = std::min(kTuning.annealing_share * allowance, enough),
                                 .reserve = kTuning.deeper_share * allowance,
                                 .sweeps_per_island = kTuning.sweeps_per_island,
                                 .shown = false};
  std::vector<State> found = co_await population.Anneal(plan);

  State fused = blocks.unchanged;
  if (found.front().energy <= fused.energy) std::swap(fused, found.front());
  Merger merger(blocks.ising);
  for (const State& other : found) co_await merger.Merge(fused, other.spins, 0, strand);
  if (blocks.ising.size() > kTuning.fewest_blocks)
    co_await Fuse(blocks.ising, fused, found, kTuning.deeper_share * allowance, strand);
  blocks.Apply(fused, best);
  assert(ising.Confirms(best.spins, best.energy));
}

}  // namespace harmonium::quadratic
