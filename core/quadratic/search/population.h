#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/anneal/schedule.h"
#include "core/quadratic/kernels/replicas.h"
#include "core/quadratic/search/merger.h"

namespace harmonium::quadratic {

// One thread's replicas of a problem, annealed a round at a time. While they cool, the better
// replicas of each island replace its worse ones, as in population annealing (Hukushima and Iba,
// 2003). The islands stay apart, so that there is something to recombine afterwards.
class Population {
 public:
  Population(const Ising& ising, const Layout& layout, Strand& strand);

  Ticks sweep_cost() const { return replicas_->sweep_cost(); }

  // Takes random states straight downhill, fits the cooling to them, and returns the best.
  Task<State> Start();

  struct Plan {
    Ticks length = 0;
    Ticks reserve = 0;  // Of the strand's budget, for the caller's own work afterwards.
    // A long round has the time for several lines of descent; a short one needs them pooled.
    double sweeps_per_island = 0;
    // If set, all replicas start here, and cool enough to keep much of it.
    const State* origin = nullptr;
    bool shown = true;  // Whether progress follows this cooling.
  };

  // Returns each island's result, best first.
  Task<std::vector<State>> Anneal(const Plan& plan);

 private:
  // The replicas of each island, best first.
  using Islands = std::vector<std::vector<uint8_t>>;

  Task<> Select(const Islands& islands);
  Task<> Quench();
  Task<State> Extract(size_t replica, double rounded_energy);
  Task<std::vector<State>> Harvest(size_t island_count, Ticks allowance);

  const Ising& ising_;
  const Layout& layout_;
  Strand& strand_;
  std::unique_ptr<Replicas> replicas_;
  Merger merger_;
  Schedule schedule_;
};

}  // namespace harmonium::quadratic
