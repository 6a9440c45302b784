#include "core/quadratic/search/chains.h"

#include <algorithm>
#include <utility>

#include "core/anneal/calibration.h"
#include "core/anneal/rounds.h"
#include "core/base/tuning.h"

namespace harmonium::quadratic {
namespace {

struct Tuning {
  static constexpr const char* kName = "quadratic.chains";

  // The most spins in a chain.
  OURS(size_t, longest, 12);
  // The chains that are tried to see whether chains pay.
  OURS(size_t, probes, 64);
  // A chain ends where its next flip would cost more than its first, divided by this.
  OURS(double, barrier_parts, 2);
  // A chain pays if it costs less than this share of its first flip alone.
  OURS(double, paying_share, 0.3);
  // Chains are used if one probe in this many pays.
  OURS(size_t, paying_parts, 3);
  // The share of uphill chains that pass at the start.
  OURS(double, hot_rate, 0.1);
  // The last temperature, beside the first.
  OURS(double, cooling, 0.1);
};
const Tuning kTuning;

}  // namespace

Chains::Chains(const Ising& ising, Strand& strand)
    : ising_(ising), strand_(strand), current_(ising), in_chain_(ising.size()) {}

Ticks Chains::probe_cost() const {
  return ising_.PassCost() * (1 + kTuning.probes * 30.0 / ising_.size());
}

uint32_t Chains::CheapestFollower() {
  uint32_t cheapest = chain_.front();
  double least = kInfinity;
  const auto consider = [&](uint32_t j, double /*weight*/) {
    if (const double cost = current_.FlipCost(j); cost < least && in_chain_[j] == 0) {
      least = cost;
      cheapest = j;
    }
  };
  const Graph& graph = *ising_.graph;
  if (chain_.size() * graph.degree(chain_.back()) > graph.size()) {
    for (uint32_t j = 0; j < graph.size(); ++j) consider(j, 0);
    unpaid_ += graph.size();
    return cheapest;
  }
  for (const uint32_t member : chain_) {
    graph.ForEachNeighbor(member, consider);
    unpaid_ += graph.RowCost(member);
  }
  return cheapest;
}

double Chains::Try(uint32_t first, double threshold) {
  const double barrier = current_.FlipCost(first);
  double total = 0;
  double least = kInfinity;
  size_t best_length = 0;
  for (uint32_t next = first; in_chain_[next] == 0 && chain_.size() < kTuning.longest;) {
    total += current_.FlipCost(next);
    current_.Flip(next);
    chain_.push_back(next);
    in_chain_[next] = 1;
    unpaid_ += 10 + ising_.graph->RowCost(next);
    if (total < least) {
      least = total;
      best_length = chain_.size();
    }
    next = CheapestFollower();
    // The cheapest way on would break something new.
    if (current_.FlipCost(next) > barrier / kTuning.barrier_parts) break;
  }
  const size_t kept = least <= threshold ? best_length : 0;
  for (; !chain_.empty(); chain_.pop_back()) {
    if (chain_.size() > kept) current_.Flip(chain_.back());
    in_chain_[chain_.back()] = 0;
  }
  return least;
}

Task<bool> Chains::Probe(const State& minimum) {
  co_await current_.MoveTo(minimum.spins, strand_);
  std::vector<double> chains;
  co_await strand_.ForEach(kTuning.probes, [&](size_t /*probe*/) {
    const uint32_t first = strand_.random().Below(ising_.size());
    const double single = std::abs(current_.FlipCost(first));
    const double chain = std::abs(Try(first, -kInfinity));
    if (chain > 1e-12 * single && chain < kTuning.paying_share * single) chains.push_back(chain);
    return std::exchange(unpaid_, 0);
  });
  if (chains.size() < kTuning.probes / kTuning.paying_parts) co_return false;
  schedule_.temperatures.assign(2, TemperatureForRate(chains, kTuning.hot_rate));
  schedule_.temperatures.back() *= kTuning.cooling;
  co_return true;
}

Task<State> Chains::Anneal(const State& start, Ticks length) {
  co_await current_.MoveTo(start.spins, strand_);
  State best = current_.state();
  Round round(strand_, length, 3 * ising_.PassCost());
  for (double phase = 0; phase < 1;) {
    const double temperature = schedule_.At(phase);
    double accepted = 0;
    constexpr size_t kBatch = 64;
    co_await strand_.ForEach(kBatch, [&](size_t /*move*/) {
      const double threshold = temperature * strand_.random().Exponential();
      accepted += Try(strand_.random().Below(ising_.size()), threshold) <= threshold;
      return std::exchange(unpaid_, 0);
    });
    if (current_.state().energy < best.energy) {
      best = current_.state();
      co_await strand_.Spend(ising_.size() / 16.0);
    }
    strand_.Observe({.temperature = temperature * ising_.scale,
                     .energy = ising_.CallersEnergy(current_.state().energy),
                     .acceptance_rate = accepted / kBatch});
    phase = round.Phase();
  }
  // Millions of penalties added and taken away leave some rounding in the running total.
  best.energy = co_await ising_.Energy(best.spins, strand_);
  co_return best;
}

}  // namespace harmonium::quadratic
