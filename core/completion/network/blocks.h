#pragma once

#include <deque>
#include <vector>

#include "core/base/grouped.h"
#include "core/completion/model/answer.h"
#include "core/completion/network/elimination.h"

namespace harmonium::completion {

// Blocked Gibbs sampling. A block is as large a part of the network as is cheap to eliminate, so
// it is drawn whole and exactly. A sweep draws one block, and then each variable outside it.
class Blocks {
 public:
  explicit Blocks(const Network& network) : network_(network), starts_(network.ValueStarts()) {}

  // Sizes the blocks to the work that is left.
  Task<> Choose(Budget& budget);

  // Where `sums` is given, adds each value's probability to it, given the variables held.
  Task<> Sweep(const std::vector<double>& tables, double temperature, Values& state, double* sums,
               Budget& budget);

  // The share of the variables outside the blocks that have changed, since the last call.
  double TakeChangeRate() {
    return std::exchange(changes_, 0) / std::max(1.0, std::exchange(draws_, 0));
  }

  size_t count() const { return blocks_.size(); }
  Ticks sweep_cost() const { return sweep_cost_; }
  const std::vector<uint32_t>& starts() const { return starts_; }

 private:
  struct Block {
    Elimination elimination;
    std::vector<uint32_t> held;
  };

  struct Place {
    uint32_t factor;
    uint32_t stride;
  };

  Ticks DrawOne(uint32_t variable, const std::vector<double>& tables, double temperature,
                Values& state, double* sums, Random& random);

  const Network& network_;
  std::vector<uint32_t> starts_;
  Grouped<Place> places_;  // Of each variable in the factors.
  std::deque<Block> blocks_;
  std::vector<double> choices_;
  Ticks sweep_cost_ = 0;
  double draws_ = 0;
  double changes_ = 0;
};

}  // namespace harmonium::completion
