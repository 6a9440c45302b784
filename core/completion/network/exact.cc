// Exact inference on a network, where an elimination order can be found that the work and the
// memory allow. It lists the best completions first, and then works out the probabilities.

#include "core/completion/network/exact.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>
#include <set>
#include <utility>

#include "core/base/tuning.h"
#include "core/completion/model/ranking.h"
#include "core/completion/network/elimination.h"
#include "core/completion/network/ordering.h"

namespace harmonium::completion {
namespace {

struct Tuning {
  static constexpr const char* kName = "completion.exact";

  // Of the work that is left, for the passes.
  OURS(double, work_share, 0.7);
  // A first order may be this many times too dear, and further tries still have a chance.
  OURS(double, hopeful_ratio, 256);
  // Of the work of the passes, for finding a better order.
  OURS(double, ordering_share, 0.15);
  // The first orders are all drawn afresh.
  OURS(int, fresh_tries, 20);
  // After those, one in this many is, and the others vary the best.
  OURS(int, fresh_odds, 8);
  // A variation changes the bias of one variable in this many.
  OURS(int, varied_odds, 10);
  // With hidden variables, many states give one completion, so this many are listed for each.
  OURS(int, states_per_completion, 8);
};
const Tuning kTuning;

constexpr double kMostStored = 0x1p26;

// Varies the best order so far, for as long as that costs little beside what it would itself.
Task<std::optional<Ordering>> FindOrder(const Network& network, double passes, Budget& budget) {
  const std::vector<double> hold_nothing;
  const Ticks start = budget.pace.spent();
  const Ticks per_entry = passes * Elimination::kTicksPerEntry;
  const double most = std::max(1e3, kTuning.work_share * budget.left() / per_entry);
  std::vector<double> biases = NewBiases(network, budget.random);
  // A looser cap than can be used shows whether further tries have a chance.
  Ordering best =
      co_await Order(network, kTuning.hopeful_ratio * most, hold_nothing, biases, budget.pace);
  if (!best.held.empty()) co_return std::nullopt;
  for (int tries = 1; budget.pace.spent() - start <
                      kTuning.ordering_share * per_entry * std::min(most, best.entries);
       ++tries) {
    std::vector<double> varied = NewBiases(network, budget.random);
    for (size_t v = 0;
         v < varied.size() && tries > kTuning.fresh_tries && tries % kTuning.fresh_odds != 0; ++v) {
      varied[v] = budget.random.Below(kTuning.varied_odds) == 0
                      ? biases[v] * std::exp(budget.random.Uniform() - 0.5)
                      : biases[v];
    }
    Ordering tried = co_await Order(network, best.entries, hold_nothing, varied, budget.pace);
    if (!tried.held.empty() || tried.entries > best.entries) continue;
    best = std::move(tried);
    biases = std::move(varied);
  }
  if (best.entries > most || best.stored > kMostStored) co_return std::nullopt;
  if (best.stored > 1e5 && !budget.borrow("exact inference", 12 * best.stored))
    co_return std::nullopt;
  co_return best;
}

// Lists states from the best down, by Lawler's method: each differs from an earlier one first at
// some position, and is as good as can be from there on.
class Lister {
 public:
  Lister(const Network& network, Elimination& elimination, double constant,
         const QueryOptions& query_options)
      : network_(network),
        elimination_(elimination),
        constant_(constant),
        ranking_(query_options, network.rounding),
        most_states_(query_options.completion_count * (network.visible < network.sizes.size()
                                                           ? kTuning.states_per_completion
                                                           : 1) +
                     8 * kMostTies) {}

  Task<> Run(Answer& answer, Pace& pace) {
    co_await Descend(Values(network_.sizes.size()), elimination_.size(), pace);
    while (!turns_.empty() && ranking_.Wants(turns_.top().harmony) &&
           states_.size() < most_states_) {
      const Turn turn = turns_.top();
      turns_.pop();
      Values state = states_[turn.state];
      state[elimination_.variable(turn.position)] = turn.value;
      co_await Descend(std::move(state), turn.position, pace);
    }
    const bool cut_short = !turns_.empty() && ranking_.Tied(turns_.top().harmony, ranking_.best());
    ranking_.MoveInto(answer);
    answer.more_ties = answer.more_ties || cut_short;
  }

 private:
  struct Turn {
    bool operator<(const Turn& other) const { return harmony < other.harmony; }
    double harmony;
    uint32_t state;
    uint32_t position;
    int32_t value;
  };

  Task<> Descend(Values state, size_t from, Pace& pace) {
    std::vector<Turn> turns;
    co_await pace.ForEach(from, 80, [&](size_t k) {
      const auto position = static_cast<uint32_t>(from - 1 - k);
      const uint32_t variable = elimination_.variable(position);
      const std::span<double> choices = elimination_.Choices(position, state);
      const int32_t best = state[variable] = std::ranges::max_element(choices) - choices.begin();
      if (variable >= network_.visible && elimination_.is_leaf(position)) return;
      for (int32_t v = 0; std::cmp_less(v, choices.size()); ++v) {
        if (v == best || !Possible(choices[v])) continue;
        turns.push_back(
            {choices[v] - choices[best], static_cast<uint32_t>(states_.size()), position, v});
      }
    });
    const double harmony = constant_ + network_.Sum(network_.entries, state);
    ranking_.Add(Values(state.begin(), state.begin() + network_.visible), harmony);
    for (Turn& turn : turns) {
      turn.harmony += harmony;
      if (ranking_.Wants(turn.harmony)) turns_.push(turn);
    }
    states_.push_back(std::move(state));
    co_await pace.Spend(200 + 6.0 * network_.factors.size() + 20.0 * ranking_.wholes().size());
  }

  const Network& network_;
  Elimination& elimination_;
  double constant_;
  Ranking ranking_;
  size_t most_states_;
  std::vector<Values> states_;
  std::priority_queue<Turn> turns_;
};

// So cold that only the best states count, yet above the rounding of any sum: far above it, unless
// some entries are so close that this would blur them.
double NearZero(const Network& network) {
  constexpr size_t kMostLevels = 4096;
  constexpr double kNatsPerGap = 40;
  double scale = 1e-100;
  std::set<double> levels = {0};
  for (const Network::Factor& factor : network.factors) {
    double largest = 0;
    for (const double entry : network.Table(factor)) {
      if (!Possible(entry) || entry == 0) continue;
      largest = std::max(largest, std::abs(entry));
      if (levels.size() < kMostLevels) levels.insert(entry);
    }
    scale += largest;
  }
  double temperature = scale * 0x1p-32;
  double below = -kInfinity;
  for (const double level : levels) {
    const double gap = level - std::exchange(below, level);
    if (gap > network.rounding) temperature = std::min(temperature, gap / kNatsPerGap);
  }
  return std::max(temperature, scale * 0x1p-48);
}

}  // namespace

Task<std::optional<Answer>> InferExactly(const Network& network, double constant,
                                         const QueryOptions& query_options, Budget& budget) {
  Pace& pace = budget.pace;
  const std::optional<Ordering> ordering =
      co_await FindOrder(network, query_options.probabilities ? 2.5 : 0.5, budget);
  if (!ordering) co_return std::nullopt;
  Elimination elimination(network);
  const Values none_held;
  co_await elimination.Plan(ordering->order, pace);
  co_await elimination.Collect(network.entries, 0, none_held, pace);
  Answer answer;
  answer.exact = true;
  Lister lister(network, elimination, constant, query_options);
  co_await lister.Run(answer, pace);
  if (!query_options.probabilities || !Possible(answer.wholes.front().harmony)) co_return answer;

  const std::vector<uint32_t> starts = network.ValueStarts();
  answer.probabilities.resize(starts.back());
  if (network.temperature == 0 && !answer.more_ties) {
    for (size_t k = 0; k < answer.tie_count; ++k) {
      for (size_t v = 0; v < network.visible; ++v)
        ++answer.probabilities[starts[v] + answer.wholes[k].values[v]];
    }
  } else {
    const double temperature = network.temperature > 0 ? network.temperature : NearZero(network);
    co_await elimination.Collect(network.for_probabilities(), temperature, none_held, pace);
    co_await elimination.AddProbabilities(starts, answer.probabilities.data(), /*keep=*/false,
                                          pace);
  }
  co_return answer;
}

}  // namespace harmonium::completion
