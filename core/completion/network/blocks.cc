#include "core/completion/network/blocks.h"

#include <algorithm>
#include <utility>

#include "core/base/tuning.h"
#include "core/completion/network/ordering.h"

namespace harmonium::completion {
namespace {

struct Tuning {
  static constexpr const char* kName = "completion.blocks";

  // The different splits of the variables into a block and the rest.
  OURS(size_t, most_blocks, 12);
  // A block's tables are kept small enough for this many sweeps.
  OURS(double, sweeps_wanted, 10'000);
  // Of the work, for choosing the blocks.
  OURS(double, choosing_share, 0.1);
  // The entries that a block's tables may have at first, at least.
  OURS(double, least_table, 8.0);
  // And at most.
  OURS(double, most_first_table, 4096.0);
  // The tables are allowed to grow until they reach this.
  OURS(double, largest_table, 1e5);
  // By this factor at a time, or more.
  OURS(double, least_growth, 4.0);
  // Up to this.
  OURS(double, most_growth, 16.0);
  // Larger tables pay if they leave at most this share of the variables held.
  OURS(double, paying_share, 0.85);
  // Each time that a variable is held, the next block is this much less likely to hold it.
  OURS(double, reluctance_growth, 1.5);
};
const Tuning kTuning;

}  // namespace

Task<> Blocks::Choose(Budget& budget) {
  Pace& pace = budget.pace;
  const auto list = [&](size_t f, auto add) {
    const Scope& scope = network_.factors[f].scope;
    uint32_t stride = 1;
    for (size_t k = scope.size(); k-- > 0; stride *= network_.sizes[scope[k]]) {
      add(scope[k], Place{static_cast<uint32_t>(f), stride});
    }
  };
  co_await places_.Build(network_.sizes.size(), network_.factors.size(), list, pace);

  const Ticks stop_at = pace.spent() + kTuning.choosing_share * budget.left();
  const Ticks overhead = 150.0 * network_.sizes.size() + 30.0 * network_.factors.size();
  const Ticks affordable = std::max(overhead, budget.left() / kTuning.sweeps_wanted);
  std::vector<double> reluctance(network_.sizes.size(), 1);
  std::vector<double> biases = NewBiases(network_, budget.random);
  const double widest = std::ranges::max(network_.sizes);
  double cap = std::min(std::max(kTuning.least_table, widest * widest), kTuning.most_first_table);
  Ordering ordering = co_await Order(network_, cap, reluctance, biases, pace);
  // Larger tables must free a good part of the held variables, or cost next to nothing.
  while (!ordering.held.empty() && cap < kTuning.largest_table && pace.spent() < stop_at) {
    const double larger = cap * std::clamp(widest, kTuning.least_growth, kTuning.most_growth);
    Ordering wider = co_await Order(network_, larger, reluctance, biases, pace);
    const Ticks cost = Elimination::kTicksPerEntry * wider.entries;
    if (cost > overhead &&
        (cost > affordable || wider.held.size() > kTuning.paying_share * ordering.held.size()))
      break;
    cap = larger;
    ordering = std::move(wider);
  }
  sweep_cost_ = overhead + Elimination::kTicksPerEntry * ordering.entries;

  for (;;) {
    Block& block = blocks_.emplace_back(Block{Elimination(network_), ordering.held});
    co_await block.elimination.Plan(ordering.order, pace);
    const bool full = blocks_.size() * (ordering.stored + 3 * overhead / 8) > 0x1p22;
    if (block.held.empty() || blocks_.size() == kTuning.most_blocks || pace.spent() > stop_at ||
        full)
      break;
    for (const uint32_t variable : block.held) reluctance[variable] *= kTuning.reluctance_growth;
    biases = NewBiases(network_, budget.random);
    ordering = co_await Order(network_, cap, reluctance, biases, pace);
  }
}

Task<> Blocks::Sweep(const std::vector<double>& tables, double temperature, Values& state,
                     double* sums, Budget& budget) {
  Block& block = blocks_[budget.random.Below(blocks_.size())];
  co_await block.elimination.Collect(tables, temperature, state, budget.pace);
  if (sums != nullptr)
    co_await block.elimination.AddProbabilities(starts_, sums, /*keep=*/true, budget.pace);
  co_await block.elimination.Draw(state, budget.random, budget.pace);
  co_await budget.pace.ForEach(block.held.size(), [&](size_t k) {
    return DrawOne(block.held[k], tables, temperature, state, sums, budget.random);
  });
}

Ticks Blocks::DrawOne(uint32_t variable, const std::vector<double>& tables, double temperature,
                      Values& state, double* sums, Random& random) {
  choices_.assign(network_.sizes[variable], 0);
  const int32_t before = std::exchange(state[variable], 0);
  for (const Place place : places_[variable]) {
    const double* entry = &tables[network_.IndexOf(network_.factors[place.factor], state)];
    for (size_t v = 0; v < choices_.size(); ++v) choices_[v] += entry[v * place.stride];
  }
  state[variable] = static_cast<int32_t>(Pick(choices_, temperature, random));
  ++draws_;
  changes_ += state[variable] != before ? 1 : 0;
  for (size_t v = 0; v < choices_.size() && sums != nullptr; ++v)
    sums[starts_[variable] + v] += choices_[v];
  return 20 + (6.0 + choices_.size()) * (places_[variable].size() + 5);
}

}  // namespace harmonium::completion
