// The Boltzmann machine (Ackley, Hinton and Sejnowski, 1985): single flips with exact
// probabilities, cooled or at one temperature. It is far slower than the default method, and is
// here for callers who want the classical dynamics, or true samples.

#include <algorithm>

#include "core/anneal/rounds.h"
#include "core/base/tuning.h"
#include "core/quadratic/search/cooling.h"
#include "core/quadratic/search/reduction.h"
#include "core/quadratic/search/searches.h"

namespace harmonium::quadratic {
namespace {

struct Tuning {
  static constexpr const char* kName = "boltzmann";

  // The sweeps downhill to the minimum at which the temperatures are fitted.
  OURS(int, settling_sweeps, 8);
  // With no limits, the fruitless sweeps after which a run may stop.
  OURS(double, patience, 3000);
  // In sweeps.
  OURS(double, first_round, 32);
  // The samples that are dropped at the start.
  OURS(uint64_t, burn_in, 100);
};
const Tuning kTuning;

constexpr Ticks kProposalCost = 12;

class BoltzmannSearch final : public Search {
 public:
  BoltzmannSearch(const QuadraticModel& model, const RunOptions& options)
      : options_(options), dynamics_(options.dynamics), reduction_(model) {}

  Task<> Prepare(Strand& strand) override {
    co_await reduction_.Begin(options_, strand);
    if (dynamics_.temperatures.empty()) {
      FlipState current(ising());
      co_await current.MoveTo(reduction_.Start(), strand);
      for (int sweep = 0; sweep < kTuning.settling_sweeps; ++sweep)
        co_await Sweep(current, 0, strand);
      schedule_ = co_await FitCooling(ising(), current.state().spins, strand);
    }
    for (const double given : dynamics_.temperatures) {
      schedule_.temperatures.push_back(given / ising().scale);
    }
    schedule_.shape = dynamics_.schedule;
  }

  Task<> Explore(Strand& strand) override {
    FlipState current(ising());
    co_await current.MoveTo(reduction_.Start(), strand);
    if (options_.method == Method::kSampling) {
      co_await Sample(current, strand);
    } else if (dynamics_.sweeps.has_value()) {
      co_await AnnealOnce(current, *dynamics_.sweeps, strand);
    } else if (ising().size() > 0) {
      co_await AnnealInRounds(current, strand);
    }
  }

  bool parallel() const override { return !HasOwnEnd(); }
  Ticks patience() const override {
    return HasOwnEnd() ? kInfinity : kTuning.patience * SweepCost();
  }

 private:
  const Ising& ising() const { return reduction_.ising(); }
  bool HasOwnEnd() const { return options_.method == Method::kSampling || dynamics_.sweeps; }
  Ticks SweepCost() const { return kProposalCost * (ising().size() + 1); }

  // Picks units at random, and now and then none: where every flip is accepted, the chain would
  // otherwise alternate between odd and even states for ever.
  Task<> Sweep(FlipState& current, double temperature, Strand& strand) const {
    const uint32_t size = ising().size();
    double flips = 0;
    co_await strand.ForEach(size + 1, [&](size_t /*proposal*/) {
      const uint32_t i = strand.random().Below(size + 1);
      if (i == size ||
          current.FlipCost(i) > DrawThreshold(dynamics_.rule, temperature, strand.random())) {
        return kProposalCost;
      }
      current.Flip(i);
      ++flips;
      return kProposalCost + ising().graph->RowCost(i);
    });
    strand.Observe({.temperature = temperature * ising().scale,
                    .energy = ising().CallersEnergy(current.state().energy),
                    .acceptance_rate = flips / (size + 1)});
    co_await reduction_.Offer(current.state(), strand);
  }

  Task<> AnnealOnce(FlipState& current, uint64_t sweeps, Strand& strand) const {
    const auto last = static_cast<double>(std::max<uint64_t>(1, sweeps - 1));
    for (uint64_t sweep = 0; sweep < sweeps; ++sweep) {
      co_await Sweep(current, schedule_.At(static_cast<double>(sweep) / last), strand);
    }
  }

  Task<> AnnealInRounds(FlipState& current, Strand& strand) const {
    RoundPlan plan(kTuning.first_round * SweepCost(), kInfinity);
    for (;;) {
      Round round(strand, plan.Next(strand), 2 * SweepCost());
      for (double phase = 0; phase < 1;) {
        co_await Sweep(current, schedule_.At(phase), strand);
        phase = round.Phase();
      }
    }
  }

  Task<> Sample(FlipState& current, Strand& strand) const {
    const uint64_t spacing = dynamics_.sweeps.value_or(10);
    for (uint64_t sample = 0; sample < kTuning.burn_in + dynamics_.sample_count; ++sample) {
      for (uint64_t sweep = 0; sweep < spacing; ++sweep) {
        co_await Sweep(current, schedule_.temperatures.front(), strand);
      }
      if (sample < kTuning.burn_in) continue;
      strand.Record(reduction_.Evaluated(current.state().spins));
      co_await strand.Spend(ising().PassCost());
    }
  }

  const RunOptions& options_;
  const Dynamics& dynamics_;
  Reduction reduction_;
  Schedule schedule_;
};

}  // namespace

std::unique_ptr<Search> NewBoltzmannSearch(const QuadraticModel& model, const RunOptions& options) {
  return std::make_unique<BoltzmannSearch>(model, options);
}

}  // namespace harmonium::quadratic
