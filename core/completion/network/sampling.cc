// Inference where exact elimination would cost too much. Annealing finds the best completions, and
// parallel tempering (Hukushima and Nemoto, 1996) estimates the probabilities. Each sweep draws
// whole blocks of variables exactly. Several chains run apart, and their spread is the reported
// error. Each chain looks for modes with short anneals, which take about a twentieth of its sweeps.

#include "core/completion/network/sampling.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/tuning.h"
#include "core/completion/model/chain_spread.h"
#include "core/completion/model/ranking.h"
#include "core/completion/network/blocks.h"
#include "core/completion/network/ladder.h"

namespace harmonium::completion {
namespace {

struct Tuning {
  static constexpr const char* kName = "completion.sampling";

  // Each chain looks for up to this many modes, with short anneals.
  OURS(size_t, most_modes, 16);
  // The length of such an anneal.
  OURS(size_t, sweeps_per_scout, 8);
  // There is one for each this many sweeps of tempering.
  OURS(size_t, sweeps_between_scouts, 160);
  // Up to this many.
  OURS(size_t, most_scouts_per_epoch, 8);
  // Of the work, where probabilities are wanted too.
  OURS(double, annealing_share, 0.15);
  // What an impossible entry costs a warm replica.
  OURS(double, impossible_nats, 14);
  // The coldest temperature is the lower quartile of the tables' ranges, divided by this.
  OURS(double, frozen_parts, 10);
  // Each temperature in the search for the melting point gets one of this many parts of the work.
  OURS(double, probe_parts, 1000);
  // Up to this many sweeps.
  OURS(double, most_probe_sweeps, 8.0);
  // That search ends at this many times the coldest temperature.
  OURS(double, coldest_probe, 3);
  // It divides the temperature by this at each step.
  OURS(double, probe_step, 1.5);
  // Or by this, where work is short.
  OURS(double, hasty_probe_step, 4);
  // The melting point is where changes have slowed to this share of their fastest.
  OURS(double, melting_rate, 0.3);
  // An anneal ends with one sweep at zero temperature for each this many.
  OURS(size_t, sweeps_per_quench, 4);
  // An anneal costs this many times its sweeps, with its quenches.
  OURS(double, round_caution, 1.3);
  // In sweeps.
  OURS(double, first_round, 8.0);
  // The factor from each round of annealing to the next.
  OURS(double, round_growth, 3);
  // A state crosses the ladder in about the square of its rungs, so they are kept to the root of
  // the sweeps divided by this.
  OURS(double, crossing_margin, 3);
  // However much work there is.
  OURS(double, most_rungs, 32.0);
  // The hottest rung, beside the coldest.
  OURS(double, least_span, 1.5);
  // Until the ladder is respaced.
  OURS(size_t, first_rungs, 10);
  // In steps. Each epoch is twice as long as the last.
  OURS(size_t, first_epoch, 8);
  // From this length on, a small error ends the run.
  OURS(size_t, trusted_epoch, 256);
  // After an epoch of this length the ladder stays as it is.
  OURS(size_t, last_respacing, 64);
};
const Tuning kTuning;

constexpr size_t kTemperedChains = 4;

class Sampler {
 public:
  Sampler(const Network& network, double constant, const QueryOptions& query_options,
          Budget& budget)
      : network_(network),
        constant_(constant),
        query_options_(query_options),
        budget_(budget),
        blocks_(network),
        ranking_(query_options, network.rounding) {}

  Task<Answer> Run() {
    co_await Soften();
    co_await blocks_.Choose(budget_);
    co_await FindMeltingPoint();
    for (Chain& chain : chains_) chain.best_visits.sums.resize(blocks_.starts().back());
    co_await AnnealInRounds((query_options_.probabilities ? kTuning.annealing_share : 1) *
                            budget_.left());
    Answer answer;
    if (query_options_.probabilities) co_await Temper(answer);
    ranking_.MoveInto(answer);
    co_return answer;
  }

 private:
  struct Replica {
    Values state;
    double softened = 0;
    bool possible = false;
  };

  struct Chain {
    std::vector<Replica> replicas;  // Coldest first.
    std::vector<Values> modes;  // Its own, so that the chains' spread shows any that are missed.
    Tally earlier;
    Tally latest;
    Tally best_visits;  // At any temperature, the best states are equally likely.
  };

  // Gives warmer replicas a way through impossible entries, and finds the network's own scale.
  Task<> Soften() {
    softened_ = network_.for_probabilities();
    const double unit = network_.temperature;
    const double penalty = unit * kTuning.impossible_nats;
    std::vector<double> ranges;

    co_await budget_.pace.ForEach(network_.factors.size(), [&](size_t f) {
      const Network::Factor& factor = network_.factors[f];
      const std::span table(softened_.data() + factor.first, factor.size);
      const double high = std::ranges::max(table);
      double low = high;
      for (const double entry : table) low = Possible(entry) ? std::min(low, entry) : low;
      for (double& entry : table) entry = Possible(entry) ? entry : low - penalty;

      if (high > low) ranges.push_back(high - low);

      return 20 + 5.0 * factor.size;
    });
    if (ranges.empty()) ranges = {1};
    std::ranges::nth_element(ranges, ranges.begin() + ranges.size() / 4);
    frozen_ = ranges[ranges.size() / 4] / kTuning.frozen_parts;
    hot_ = std::max(penalty, std::ranges::max(ranges)) * std::sqrt(1.0 + ranges.size());
    if (unit > 0) frozen_ = std::min(frozen_, unit / 2);
  }

  Values Scrambled() const {
    Values state;
    for (const uint32_t size : network_.sizes)
      state.push_back(static_cast<int32_t>(budget_.random.Below(size)));
    return state;
  }

  // Cools quickly until the variables between the blocks start to stick. They are what tempering
  // has to free.
  Task<> FindMeltingPoint() {
    const auto sweeps =
        static_cast<int>(std::clamp(budget_.left() / (kTuning.probe_parts * blocks_.sweep_cost()),
                                    1.0, kTuning.most_probe_sweeps));
    Values state = Scrambled();
    double molten = 0;
    for (double temperature = hot_;
         temperature > kTuning.coldest_probe * frozen_ && budget_.left() > 0;
         temperature /= sweeps > 1 ? kTuning.probe_step : kTuning.hasty_probe_step) {
      for (int k = 0; k < sweeps; ++k)
        co_await blocks_.Sweep(softened_, temperature, state, nullptr, budget_);
      const double rate = blocks_.TakeChangeRate();
      molten = std::max(molten, rate);
      if (rate < kTuning.melting_rate * molten) break;
      hot_ = temperature;
    }
  }

  // Scores a state, and offers it as a completion.
  Ticks Visit(Replica& replica, Chain& chain) {
    const double harmony = constant_ + network_.Sum(network_.entries, replica.state);
    replica.softened = network_.Sum(softened_, replica.state);
    replica.possible = Possible(harmony);
    harmony_ = harmony;
    if (ranking_.Wants(harmony)) {
      const Values visible(replica.state.begin(), replica.state.begin() + network_.visible);
      if (ranking_.Add(visible, harmony)) {
        improved_ = true;
        for (Chain& each : chains_)
          each.best_visits = {std::vector<double>(blocks_.starts().back())};
      }
    }
    if (network_.temperature == 0 && ranking_.Tied(harmony, ranking_.best())) {
      ++chain.best_visits.weight;
      for (size_t v = 0; v < network_.visible; ++v)
        ++chain.best_visits.sums[blocks_.starts()[v] + replica.state[v]];
    }
    return 50 + 8.0 * network_.factors.size();
  }

  void Show(double temperature, const Values& before, const Replica& replica) {
    size_t changed = 0;
    for (size_t v = 0; v < before.size(); ++v) changed += before[v] != replica.state[v] ? 1 : 0;
    budget_.observe(
        {temperature, constant_ + replica.softened, static_cast<double>(changed) / before.size(),
         std::exchange(improved_, false) ? &ranking_.wholes().front().values : nullptr});
  }

  Task<Replica> Anneal(Chain& chain, size_t sweeps) {
    Replica replica{Scrambled()};
    const size_t quenches = std::min(blocks_.count(), 1 + sweeps / kTuning.sweeps_per_quench);
    for (size_t k = 0; k < sweeps + quenches && (k == 0 || budget_.left() > 0); ++k) {
      const double temperature =
          k < sweeps ? hot_ * std::pow(frozen_ / hot_, (k + 1.0) / sweeps) : 0;
      const Values before = budget_.observe ? replica.state : Values();
      co_await blocks_.Sweep(k < sweeps ? softened_ : network_.entries, temperature, replica.state,
                             nullptr, budget_);
      co_await budget_.pace.Spend(Visit(replica, chain));
      if (budget_.observe) Show(temperature, before, replica);
    }
    if (replica.possible && chain.modes.size() < kTuning.most_modes &&
        std::ranges::count(chain.modes, replica.state) == 0)
      chain.modes.push_back(replica.state);
    co_return replica;
  }

  // Tempering can't cross between modes that many tables hold apart, as where variables must all
  // be equal. So the coldest replica is offered a jump: each variable that has its value in one of
  // two modes takes its value in the other. That undoes itself, so Metropolis's rule applies.
  Ticks Jump(Chain& chain, double temperature) {
    Replica& replica = chain.replicas.front();
    if (chain.modes.size() < 2 || !replica.possible) return 0;
    const size_t count = chain.modes.size();
    const size_t first = budget_.random.Below(count);
    const Values& one = chain.modes[first];
    const Values& other = chain.modes[(first + 1 + budget_.random.Below(count - 1)) % count];
    Values state = replica.state;
    for (size_t v = 0; v < state.size(); ++v) {
      if (state[v] == one[v] || state[v] == other[v]) state[v] = one[v] + other[v] - state[v];
    }
    const double harmony = network_.Sum(network_.for_probabilities(), state);
    if (budget_.random.Uniform() < std::exp((harmony - replica.softened) / temperature))
      replica = {std::move(state), harmony, true};
    return 50 + 4.0 * network_.factors.size();
  }

  Task<> Scout(Chain& chain, size_t sweeps_ahead) {
    const size_t scouts =
        std::min(kTuning.most_scouts_per_epoch, sweeps_ahead / kTuning.sweeps_between_scouts);
    for (size_t k = 0; k < scouts && chain.modes.size() < kTuning.most_modes; ++k)
      co_await Anneal(chain, kTuning.sweeps_per_scout);
  }

  // Each chain gets a start of its own. Rounds grow until all of them end at the best harmony.
  Task<> AnnealInRounds(Ticks allowed) {
    const Ticks end = budget_.pace.spent() + allowed;
    const auto affordable = [&] {
      return (end - budget_.pace.spent()) /
             (kTuning.round_caution * kTemperedChains * blocks_.sweep_cost());
    };
    for (double sweeps = std::clamp(affordable(), 1.0, kTuning.first_round);;
         sweeps = std::min(kTuning.round_growth * sweeps, affordable())) {
      const double before = ranking_.best();
      size_t agreeing = 0;
      for (Chain& chain : chains_) {
        Replica replica = co_await Anneal(chain, static_cast<size_t>(sweeps));
        if (chain.replicas.empty() ||
            (replica.possible && replica.softened > chain.replicas[0].softened))
          chain.replicas = {std::move(replica)};
        agreeing += Possible(harmony_) && ranking_.Tied(harmony_, before) ? 1 : 0;
      }
      if ((agreeing == kTemperedChains && query_options_.probabilities) || affordable() < sweeps)
        break;
    }
  }

  Task<> Step(Chain& chain, Ladder& ladder, size_t parity) {
    for (size_t rung = 0; rung < ladder.size(); ++rung) {
      Replica& replica = chain.replicas[rung];
      const bool counts = rung == 0 && replica.possible && network_.temperature > 0;
      chain.latest.weight += counts ? 1 : 0;
      co_await blocks_.Sweep(rung == 0 ? network_.for_probabilities() : softened_,
                             ladder.temperature(rung), replica.state,
                             counts ? chain.latest.sums.data() : nullptr, budget_);
      co_await budget_.pace.Spend(Visit(replica, chain));
    }
    // Even and odd pairs take turns, so that a state keeps its direction along the ladder.
    for (size_t rung = parity; rung + 1 < ladder.size(); rung += 2) {
      Replica& colder = chain.replicas[rung];
      Replica& warmer = chain.replicas[rung + 1];
      const double gap = 1 / ladder.temperature(rung) - 1 / ladder.temperature(rung + 1);
      double chance = std::min(1.0, std::exp(gap * (warmer.softened - colder.softened)));
      ladder.Note(rung, chance);
      if (rung == 0 && warmer.possible != colder.possible) chance = warmer.possible ? 1 : 0;
      if (budget_.random.Uniform() < chance) std::swap(colder, warmer);
    }
    co_await budget_.pace.Spend(Jump(chain, ladder.temperature(0)));
  }

  // Estimates from the last two epochs, which leaves out the first quarter as burn-in.
  double Estimate(std::vector<double>& probabilities) const {
    std::vector<Tally> tallies;
    for (const Chain& chain : chains_) {
      Tally& tally =
          tallies.emplace_back(network_.temperature > 0 ? chain.latest : chain.best_visits);
      tally.weight += chain.earlier.weight;
      for (size_t k = 0; k < chain.earlier.sums.size(); ++k) tally.sums[k] += chain.earlier.sums[k];
      tally.sums.resize(blocks_.starts()[network_.visible]);
    }
    if (std::ranges::all_of(tallies, [](const Tally& tally) { return tally.weight == 0; })) {
      tallies[0].weight = 1;
      for (size_t v = 0; v < network_.visible; ++v)
        tallies[0].sums[blocks_.starts()[v] + ranking_.wholes()[0].values[v]] = 1;
    }
    return Combine(tallies, network_.visible, probabilities);
  }

  Task<> Temper(Answer& answer) {
    const double cold = network_.temperature > 0 ? network_.temperature : frozen_;
    const double sweeps = budget_.left() / (kTemperedChains * blocks_.sweep_cost());
    const auto most_rungs = static_cast<size_t>(
        std::clamp(std::sqrt(sweeps) / kTuning.crossing_margin, 2.0, kTuning.most_rungs));
    Ladder ladder(cold, std::max(hot_, kTuning.least_span * cold),
                  std::min<size_t>(most_rungs, kTuning.first_rungs));
    Ticks step_cost = 0;
    for (size_t steps = kTuning.first_epoch;; steps *= 2) {
      for (Chain& chain : chains_) {
        co_await Scout(chain, steps * ladder.size());
        chain.replicas.resize(ladder.size(), Replica(chain.replicas.back()));
        chain.earlier = std::exchange(chain.latest, {std::vector<double>(blocks_.starts().back())});
      }
      // An epoch that would leave too little for the next one takes the rest.
      const bool last = budget_.left() < 2 * steps * step_cost;
      for (size_t step = 0; (last || step < steps) && budget_.left() > step_cost; ++step) {
        const Ticks before = budget_.pace.spent();
        for (Chain& chain : chains_) co_await Step(chain, ladder, step % 2);
        step_cost = budget_.pace.spent() - before;
      }
      answer.error = Estimate(answer.probabilities);
      if (last || budget_.left() <= step_cost ||
          (steps >= kTuning.trusted_epoch && answer.error < kErrorWanted))
        break;
      if (steps <= kTuning.last_respacing) ladder.Respace(most_rungs);
    }
  }

  const Network& network_;
  double constant_;
  const QueryOptions& query_options_;
  Budget& budget_;
  Blocks blocks_;
  Ranking ranking_;
  bool improved_ = false;
  double harmony_ = 0;  // Of the last state visited.
  std::vector<double> softened_;
  double hot_ = 1;
  double frozen_ = 1;
  std::array<Chain, kTemperedChains> chains_;
};

}  // namespace

Task<Answer> InferBySampling(const Network& network, double constant,
                             const QueryOptions& query_options, Budget& budget) {
  Sampler sampler(network, constant, query_options, budget);
  co_return co_await sampler.Run();
}

}  // namespace harmonium::completion
