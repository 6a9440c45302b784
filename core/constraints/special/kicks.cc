// Annealing over local optima, for costs and constraints on one or two variables each. A few nearby
// variables are forced to new values, the rest respond, and the Metropolis rule judges the outcome.
// That crosses barriers which are far too high for single changes at any useful temperature.

#include <algorithm>
#include <cmath>
#include <deque>

#include "core/anneal/rounds.h"
#include "core/base/tuning.h"
#include "core/constraints/kernels/kernels.h"
#include "core/constraints/local/state.h"
#include "core/constraints/local/track.h"
#include "core/constraints/special/tactics.h"

namespace harmonium::constraints {
namespace {

struct Tuning {
  static constexpr const char* kName = "cost_tables";

  // The steps of work after which a descent pauses.
  OURS(Ticks, longest_descent, 1e5);
  // The best assignment is offered at least this often.
  OURS(double, offers_per_cooling, 16);
  // The search waits until the run has spent a tick on each cell of its tables, less this many.
  OURS(double, head_start, 1e4);
  // The most variables that one kick forces.
  OURS(int, most_forced, 3);
  // The first worse outcome sets the temperature, to its rise divided by this.
  OURS(double, first_rise_in_temperatures, 10);
  // The share of worse outcomes that should pass at the start.
  OURS(double, hot_rate, 0.3);
  // The factor by which that has fallen by the end.
  OURS(double, rate_fall, 0.003);
  // How strongly the temperature follows the difference from that share.
  OURS(double, gain, 0.4);
  // The largest table for one constraint.
  OURS(double, most_cells_each, 1e5);
  // The most cells in all tables.
  OURS(double, most_cells, 2e7);
};
const Tuning kTuning;

double CellsOf(const Scope& scope) {
  double cells = 1;
  for (size_t k = 0; k < scope.size(); ++k) cells *= static_cast<double>(scope.domain(k).size());
  return cells;
}

// A breach costs twice the range of the energy, so this share of it parts the totals that have one
// from those that have none.
constexpr double kBetweenEnergyAndBreach = 0.75;

class Kicks final : public Tactic {
 public:
  Kicks(Incumbent& incumbent, double cells)
      : incumbent_(incumbent),
        cells_(cells),
        model_(incumbent.model()),
        random_(incumbent.strand().random()),
        breach_cost_(2 * (model_.energy_upper_bound() - model_.energy_lower_bound())) {}

  Task<bool> Play(Ticks length) override {
    Strand& strand = incumbent_.strand();
    if (state_ == nullptr) co_await SetUp();
    if (movable_.empty()) co_return false;
    co_await StartFromBest();
    Round round(strand, length, 2 * model_.evaluation_cost());
    double phase = 0;
    const auto step = [&] {
      phase = round.Phase();
      awake_.empty() ? Kick(phase) : Descend();
      // Breaches cost more than any energy, so a total within its range has none.
      if (total_ < model_.energy_lower_bound() + kBetweenEnergyAndBreach * breach_cost_) {
        const Score score = model_.Limited({0, total_});
        assert(!AuditIsDue(model_.evaluation_cost()) ||
               model_.Confirms(state_->assignment.now, score));
        best_so_far_.Consider(state_->assignment.now, score);
      }
      journal_.clear();
      return state_->TakeTicks();
    };
    const Ticks piece = std::min(length, strand.remaining()) / kTuning.offers_per_cooling;
    while (phase < 1 && !incumbent_.concluded())
      co_await Wander(incumbent_, best_so_far_, piece, step, std::identity());
    co_return false;
  }

  double claim() const override {
    // An easy problem is solved before the tables would be built.
    const bool ready = state_ == nullptr ? incumbent_.strand().spent() > cells_ - kTuning.head_start
                                         : !movable_.empty();
    return ready ? kClaims.cost_tables : 0;
  }

 private:
  Task<> SetUp() {
    Strand& strand = incumbent_.strand();
    Values values = incumbent_.best().values;
    const State::Tracking track = [&](const Constraint& constraint, State& state) {
      Track(constraint, values, state);
    };
    state_ = co_await State::Create(model_, incumbent_.domains(), values, strand, track);
    const Violations& violations = state_->assignment.violations;
    if (!violations.hard().empty() || !violations.soft().empty()) co_return;
    marks_.resize(model_.size());
    co_await strand.ForEach(model_.size(), 3, [&](uint32_t variable) {
      if (IsFree(variable)) movable_.push_back(variable);
    });
  }

  // Any kind of constraint on so few variables becomes a table of costs.
  void Track(const Constraint& constraint, Values& values, State& state) const {
    const Scope scope = model_.ScopeOf(constraint);
    if (scope.size() == 0) return;
    if (scope.size() > 2) {
      TrackRule(*constraint.rule, scope, constraint.weight, state);
      return;
    }
    const uint32_t first = scope.variable(0);
    const uint32_t last = scope.variable(scope.size() - 1);
    const auto cost = [&](int32_t value) {
      values[last] = value;
      const double amount = constraint.rule->Amount(scope, values);
      if (!constraint.hard()) return constraint.weight * amount;
      return amount > 0 ? breach_cost_ : 0;
    };
    state.assignment.ticks += CellsOf(scope) * constraint.rule->cost(scope) / 4;
    if (first == last) {
      state.costs.AddSingle(last, cost, state.assignment);
      return;
    }
    const Domain& columns = scope.domain(1);
    std::vector<double> costs;
    costs.reserve(static_cast<size_t>(CellsOf(scope)));
    for (int32_t row = scope.domain(0).first; row <= scope.domain(0).last; ++row) {
      values[first] = row;
      for (int32_t value = columns.first; value <= columns.last; ++value)
        costs.push_back(cost(value));
    }
    state.costs.AddPair(first, last, 1, state.costs.Keep(std::move(costs), columns.size()),
                        state.assignment);
  }

  bool IsFree(uint32_t variable) const {
    return !incumbent_.domains().fixed(variable) && state_->costs.Watches(variable);
  }

  Task<> StartFromBest() {
    Strand& strand = incumbent_.strand();
    co_await state_->MoveTo(incumbent_.best().values, strand);
    total_ = state_->score().energy;
    co_await strand.ForEach(model_.constraints().size(), [&](size_t k) {
      const Constraint& constraint = model_.constraints()[k];
      const Scope scope = model_.ScopeOf(constraint);
      if (!constraint.hard()) return 1.0;
      if (constraint.rule->Amount(scope, state_->assignment.now) > 0) total_ += breach_cost_;
      return constraint.rule->cost(scope);
    });
    co_await strand.ForEach(movable_.size(), 3, [&](size_t k) { Wake(movable_[k]); });
    best_so_far_.Start(state_->assignment.now);
    best_so_far_.Release(strand.cutoff());
  }

  void Wake(uint32_t variable) {
    if (!std::exchange(marks_[variable].awake, true)) awake_.push_back(variable);
  }

  void Set(uint32_t variable, int32_t value) {
    const CostTable& costs = state_->costs;
    total_ += costs.At(variable, value) - costs.At(variable, state_->assignment.now[variable]);
    state_->Propose(variable, value);
    state_->Commit();
    best_so_far_.NoteChange(variable);
  }

  void Move(uint32_t variable, int32_t value) {
    const int32_t held = state_->assignment.now[variable];
    const int32_t first = model_.variables()[variable].first;
    journal_.push_back({variable, held});
    Set(variable, value);
    for (const CostTable::Link& link : state_->costs.LinksOf(variable)) {
      const auto [begin, end] = link.Concerns(held - first, value - first);
      if (begin < end) Wake(link.other);
    }
  }

  // Each woken variable takes its cheapest value, until all are content or the step grows long.
  void Descend() {
    const Domains& domains = incumbent_.domains();
    const auto least_of = kernels_.least;
    while (!awake_.empty() && state_->assignment.ticks < kTuning.longest_descent) {
      const uint32_t variable = awake_.front();
      awake_.pop_front();
      marks_[variable].awake = false;
      if (marks_[variable].forced) continue;
      const int32_t low = domains.low(variable);
      const auto span = static_cast<size_t>(domains.span(variable));
      const double* costs = state_->costs.From(variable, low);
      // The margin keeps the drift of the cached costs from making cycles.
      double least = costs[state_->assignment.now[variable] - low] - 1e-13 * breach_cost_;
      state_->assignment.ticks += 4 + 0.1 * span;
      if (least_of(costs, span) >= least) continue;
      int32_t best = state_->assignment.now[variable];
      for (size_t left = span, k = random_.Below(span); left > 0;
           --left, k = k + 1 < span ? k + 1 : 0) {
        if (costs[k] >= least || !domains.Allows(variable, low + k)) continue;
        least = costs[k];
        best = static_cast<int32_t>(low + k);
      }
      state_->assignment.ticks += 10 + 0.5 * span;
      if (best != state_->assignment.now[variable]) Move(variable, best);
    }
  }

  uint32_t AnyNeighbour(uint32_t variable) {
    const std::span<const CostTable::Link> links = state_->costs.LinksOf(variable);
    return links.empty() ? variable : links[random_.Below(links.size())].other;
  }

  void Force(uint32_t variable) {
    const auto draw = [&] { return state_->assignment.AnyChange(variable, random_).value; };
    const int32_t one = draw();
    const int32_t other = draw();
    Move(variable,
         state_->costs.At(variable, one) <= state_->costs.At(variable, other) ? one : other);
    marks_[variable].forced = true;
  }

  void Kick(double phase) {
    const double before = total_;
    uint32_t variable = movable_[random_.Below(movable_.size())];
    for (uint32_t count = 1 + random_.Below(kTuning.most_forced); count > 0; --count) {
      if (IsFree(variable)) Force(variable);
      variable = AnyNeighbour(variable);
      if (random_.Coin()) variable = AnyNeighbour(variable);
    }
    const size_t forced = journal_.size();
    Descend();
    for (const Change& change : std::span(journal_).first(forced)) {
      marks_[change.variable].forced = false;
      Wake(change.variable);
    }
    Descend();
    for (; !awake_.empty(); awake_.pop_back()) marks_[awake_.back()].awake = false;
    if (Accepts(total_ - before, phase)) return;
    for (const Change& change : journal_) {
      if (!std::exchange(marks_[change.variable].forced, true)) Set(change.variable, change.value);
    }
    for (const Change& change : journal_) marks_[change.variable].forced = false;
    total_ = before;
  }

  // The temperature follows the share of the worse outcomes that should pass.
  bool Accepts(double rise, double phase) {
    if (rise <= 1e-13 * breach_cost_) return true;
    if (rise > 0.5 * breach_cost_) return false;
    if (temperature_ == 0) temperature_ = rise / kTuning.first_rise_in_temperatures;
    const double wanted = kTuning.hot_rate * std::pow(kTuning.rate_fall, phase);
    const double chance = std::exp(-rise / temperature_);
    temperature_ *= std::exp(kTuning.gain * (wanted - chance));
    incumbent_.strand().Observe({temperature_, total_, wanted});
    return random_.Uniform() < chance;
  }

  struct Marks {
    bool awake = false;
    bool forced = false;
  };

  Incumbent& incumbent_;
  double cells_;
  const ConstraintModel& model_;
  Random& random_;
  const Kernels kernels_ = BestKernels();
  double breach_cost_;
  std::unique_ptr<State> state_;
  std::vector<uint32_t> movable_;
  std::vector<Marks> marks_;
  std::deque<uint32_t> awake_;
  std::vector<Change> journal_;  // The values that this kick's moves replaced.
  BestSoFar<Values> best_so_far_;
  double total_ = 0;  // The energy, and the cost of the breaches.
  double temperature_ = 0;
};

}  // namespace

TacticPtr NewKicks(Incumbent& incumbent) {
  const ConstraintModel& model = incumbent.model();
  double cells = 0;
  for (const Constraint& constraint : model.constraints()) {
    const Scope scope = model.ScopeOf(constraint);
    // A wider part of the objective may still be a sum of such costs, which shows later.
    if (scope.size() > 2 && constraint.origin.index == Constraint::kObjective) continue;
    if (scope.size() > 2 || CellsOf(scope) > kTuning.most_cells_each) return nullptr;
    cells += CellsOf(scope);
  }
  if (!model.has_costs() || cells > kTuning.most_cells) return nullptr;
  constexpr double kBytesPerCell = 16;
  const Strand& strand = incumbent.strand();
  if (!strand.borrow()("the search over cost tables", kBytesPerCell * cells * strand.count()))
    return nullptr;
  return std::make_unique<Kicks>(incumbent, cells);
}

}  // namespace harmonium::constraints
