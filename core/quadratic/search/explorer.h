#pragma once

#include <optional>
#include <vector>

#include "core/anneal/rounds.h"
#include "core/quadratic/search/chains.h"
#include "core/quadratic/search/population.h"
#include "core/quadratic/search/reduction.h"

namespace harmonium::quadratic {

// One thread of the default method. Each round anneals afresh, and then fuses what it found with
// the best state so far and with the results of recent rounds. A long round also reheats the best.
class Explorer {
 public:
  Explorer(const Reduction& reduction, const Layout& layout, Strand& strand);

  Task<> Start(const Values& warm_start);
  Task<> Learn(const Values& values);
  Task<> RunRound();

 private:
  Task<> Anneal(Ticks length, Ticks reserve, const State* origin);
  Task<> Keep(std::vector<State> found);
  Task<> Recombine(size_t fresh, Ticks allowance);

  const Reduction& reduction_;
  const Ising& ising_;
  Strand& strand_;
  Population population_;
  Merger merger_;
  Chains chains_;
  RoundPlan plan_;
  State best_;
  std::vector<State> recent_;  // Newest first, and never the best itself.
  Ticks recombination_credit_ = 0;
  bool warm_ = false;
  bool chains_pay_ = false;
  Ticks next_probe_;
};

}  // namespace harmonium::quadratic
