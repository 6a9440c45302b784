// The two-layer dynamics of Smolensky's harmony theory (1986). All traces decide at once whether
// they are active, and then all features take values from the active traces. It is slower than the
// default method, and is here for callers who want the classical machine.

#include "core/completion/written/two_layer.h"

#include <algorithm>
#include <vector>

#include "core/anneal/rounds.h"
#include "core/base/tuning.h"
#include "core/completion/network/elimination.h"

namespace harmonium::completion {
namespace {

struct Tuning {
  static constexpr const char* kName = "completion.two_layer";

  // The first temperature, beside a trace's mean strength.
  OURS(double, hot, 0.3);
  // The last.
  OURS(double, cold, 0.05);
  // In sweeps.
  OURS(double, first_round, 400);
  // With no limits, the fruitless sweeps after which a run may stop.
  OURS(double, patience, 10'000);
};
const Tuning kTuning;

class TwoLayerSearch final : public Search {
 public:
  TwoLayerSearch(const TraceModel& model, const Values& given, const Dynamics& dynamics)
      : model_(model),
        given_(given),
        dynamics_(dynamics),
        schedule_{dynamics.schedule, dynamics.temperatures} {
    for (const uint32_t size : model.features().sizes()) starts_.push_back(starts_.back() + size);
    if (!schedule_.temperatures.empty()) return;
    double total = model.traces().empty() ? 1 : 0;
    for (const Trace& trace : model.traces()) total += trace.strength;
    const double strength = total / std::max<double>(1, model.traces().size());
    schedule_.temperatures = {kTuning.hot * strength, kTuning.cold * strength};
  }

  Task<> Prepare(Strand& strand) override {
    Offer(Scrambled(strand.random()), strand);
    co_await strand.Spend(model_.evaluation_cost());
  }

  Task<> Explore(Strand& strand) override {
    RoundPlan plan(kTuning.first_round * sweep_cost(), kInfinity);
    std::vector<double> inputs(starts_.back());
    do {
      Values state = Scrambled(strand.random());
      Round round(strand, plan.Next(strand), model_.evaluation_cost());
      double phase = 0;
      for (uint64_t sweep = 1; phase < 1; ++sweep) {
        phase = dynamics_.sweeps ? static_cast<double>(sweep) / *dynamics_.sweeps : round.Phase();
        co_await Sweep(phase, state, inputs, strand);
      }
    } while (!dynamics_.sweeps);
  }

  Ticks patience() const override { return kTuning.patience * sweep_cost(); }

 private:
  Ticks sweep_cost() const {
    return 100 + 25.0 * model_.traces().size() + 2 * model_.evaluation_cost() +
           10.0 * starts_.back();
  }

  Values Scrambled(Random& random) const {
    Values state = given_;
    for (size_t f = 0; f < state.size(); ++f) {
      if (state[f] == kMissing)
        state[f] = static_cast<int32_t>(random.Below(model_.features().sizes()[f]));
    }
    return state;
  }

  double Offer(const Values& state, Strand& strand) const {
    const Score score = model_.Evaluate(state, given_);
    if (strand.Wants(score)) strand.Report({state, score, true});
    return score.energy;
  }

  Task<> Sweep(double phase, Values& state, std::vector<double>& inputs, Strand& strand) const {
    const double temperature = schedule_.At(phase);
    const double kappa = model_.kappa() * std::min(1.0, 2 * phase);
    std::ranges::fill(inputs, 0);
    co_await strand.ForEach(model_.traces().size(), [&](size_t t) {
      const Trace& trace = model_.traces()[t];
      const double gain = trace.strength * (trace.Match(state) - kappa);
      if (-gain < DrawThreshold(AcceptanceRule::kLogistic, temperature, strand.random())) {
        // A match is worth two more than a mismatch.
        const double input = 2 * trace.strength / trace.features.size();
        for (size_t k = 0; k < trace.features.size(); ++k)
          inputs[starts_[trace.features[k]] + trace.values[k]] += input;
      }
      return 25 + 3.0 * trace.features.size();
    });
    double changes = 0;
    for (size_t f = 0; f < state.size(); ++f) {
      if (given_[f] != kMissing) continue;
      const auto value = static_cast<int32_t>(
          Pick({&inputs[starts_[f]], starts_[f + 1] - starts_[f]}, temperature, strand.random()));
      changes += std::exchange(state[f], value) != value ? 1 : 0;
    }
    strand.Observe({temperature, Offer(state, strand),
                    changes / std::max<double>(1, std::ranges::count(given_, kMissing))});
    co_await strand.Spend(100 + model_.evaluation_cost() + 10.0 * starts_.back());
  }

  const TraceModel& model_;
  const Values& given_;
  const Dynamics& dynamics_;
  Schedule schedule_;
  std::vector<size_t> starts_ = {0};
};

}  // namespace

std::unique_ptr<Search> NewTwoLayerSearch(const TraceModel& model, const Values& given,
                                          const Dynamics& dynamics) {
  return std::make_unique<TwoLayerSearch>(model, given, dynamics);
}

}  // namespace harmonium::completion
