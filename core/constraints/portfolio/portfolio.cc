// The default method for constraint sets. No one search suits all models, and a model's shape tells
// little about which will. So after propagation several tactics take turns, in rounds of growing
// length, and most of the work goes to whichever is making progress.
//
// A tactic's share of a round is its claim, from the table in claims.h, times its credit. The
// credit is full after a turn that made progress, and shrinks after one that made none.

#include "core/constraints/portfolio/portfolio.h"

#include <algorithm>
#include <optional>
#include <ranges>

#include "core/anneal/rounds.h"
#include "core/anneal/search.h"
#include "core/base/tuning.h"
#include "core/constraints/conflict/conflict.h"
#include "core/constraints/local/tactics.h"
#include "core/constraints/sat/encoder.h"
#include "core/constraints/sat/tactics.h"
#include "core/constraints/special/tactics.h"

namespace harmonium::constraints {
namespace {

struct Tuning {
  static constexpr const char* kName = "portfolio";

  // The ticks of the first round, beyond one sweep over the model.
  OURS(double, first_round, 3e5);
  // Until there is a feasible answer, a round takes at most one of this many parts of the work.
  OURS(double, feasibility_parts, 4);
  // In ticks.
  OURS(double, shortest_round, 1e4);
  // Where there is no solution, the search for the least broken assignment takes about twice this
  // many sweeps.
  OURS(double, repair_sweeps, 10);
  // The most ticks that it gets beyond one such set of sweeps.
  OURS(double, repair_most, 5e6);
  // The least ticks that it gets.
  OURS(double, repair_least, 1e5);
  // It takes at most one of this many parts of the work that is left.
  OURS(double, repair_parts, 4);
  // Each of the two searches that complete a partial warm start gets this many sweeps.
  OURS(double, completion_sweeps, 300);
  // But at most one of this many parts of the work.
  OURS(double, completion_parts, 10);
  // With no limits, the fruitless ticks after which a run may stop.
  OURS(double, least_patience, 2e7);
  // The sweeps that are added to that.
  OURS(double, patience_sweeps, 5000);
  // Their sum is cut to this many ticks.
  OURS(double, most_patience, 4e9);
  // Annealing keeps a second copy of the clauses, so larger formulas go without it.
  OURS(size_t, most_clauses_to_anneal, 200'000);
  // No tactic is ever starved, since it may only need a longer turn.
  OURS(double, least_credit, 0.1);
  // A turn without progress divides the credit by this.
  OURS(double, credit_decay, 2);
};
const Tuning kTuning;

struct Player {
  double share() const { return credit * tactic->claim(); }

  TacticPtr tactic;
  double credit = 1;
};

class Portfolio final : public Search {
 public:
  Portfolio(const ConstraintModel& model, const RunOptions& options)
      : model_(model), options_(options) {}

  Task<> Prepare(Strand& strand) override {
    domains_ = co_await Domains::Create(model_, strand);
    co_await ReportStart(domains_, strand);
    infeasible_ = !co_await domains_.Propagate(model_, strand);
    if (infeasible_) {
      domains_ = co_await Domains::Create(model_, strand);
      co_return;
    }
    co_await ReportStart(domains_, strand);
    if (std::ranges::contains(options_.warm_start, kUnset)) co_await CompleteStart(strand);
    if (FitsEnumeration(model_, domains_)) {
      Incumbent incumbent(model_, domains_, strand, start_);
      co_await Enumerate(incumbent);
      if (incumbent.infeasible()) co_await ExplainAndEnd(incumbent);
      co_return;
    }
    for (uint32_t variable = 0; variable < model_.size(); ++variable) {
      if (domains_.span(variable) > 2) co_return;
    }
    cnf_ =
        std::make_unique<Cnf>(co_await Encoder::Encode(model_, domains_, strand, strand.borrow()));
    infeasible_ = cnf_->contradiction;
    if (!cnf_->native || cnf_->atoms == kTrue || infeasible_) co_return;
    index_ = std::make_unique<ClauseIndex>(*cnf_, domains_);
    co_await index_->Build(strand);
  }

  Task<> Explore(Strand& strand) override {
    Incumbent incumbent(model_, domains_, strand, start_);
    if (infeasible_) incumbent.RaiseLowerBound(kInfinity);
    std::vector<Player> players = Recruit(incumbent);
    RoundPlan plan(sweep_cost() + kTuning.first_round, kInfinity);
    while (!incumbent.concluded() && !incumbent.infeasible()) {
      Ticks length = std::min(plan.Next(strand), strand.remaining());
      // Other tactics lead once there is a feasible answer, and need work left to do so.
      if (model_.has_costs() && !incumbent.best().score.feasible())
        length = std::min(length, std::max(strand.remaining() / kTuning.feasibility_parts,
                                           strand.spent() / kTuning.feasibility_parts));
      co_await PlayRound(players, std::max(kTuning.shortest_round, length), incumbent);
    }
    if (!incumbent.infeasible() || incumbent.best().score.feasible()) co_return;
    players.clear();
    if (!incumbent.concluded()) co_await Repair(incumbent);
    // The others wait for a meeting that never comes, since the run would end with their return.
    if (strand.index() > 0) co_await strand.Meet();
    co_await ExplainAndEnd(incumbent);
  }

  Ticks patience() const override {
    return std::min(kTuning.least_patience + kTuning.patience_sweeps * sweep_cost(),
                    kTuning.most_patience);
  }

 private:
  // Where there is no solution, the answer is an assignment that breaks little.
  Task<> Repair(Incumbent& incumbent) const {
    const TacticPtr last =
        index_ ? NewClauseWeighting(incumbent, *index_) : NewWeighting(incumbent);
    const Ticks sweeps = kTuning.repair_sweeps * sweep_cost();
    const Ticks length = std::min(kTuning.repair_most, kTuning.repair_least + sweeps) + sweeps;
    co_await last->Play(std::min(length, incumbent.strand().remaining() / kTuning.repair_parts));
  }

  Task<> ExplainAndEnd(Incumbent& incumbent) const {
    Strand& strand = incumbent.strand();
    // A random formula's conflict is a large part of it, which takes many proofs to find and tells
    // nobody anything.
    const bool random = cnf_ != nullptr && cnf_->unstructured() && !cnf_->contradiction &&
                        !model_.names_constraints() && model_.clamps().empty();
    if (!random && !incumbent.explained()) co_await FindConflict(model_, strand);
    strand.End(Ending::kInfeasible);
  }

  Ticks sweep_cost() const {
    return 4 * model_.evaluation_cost() + 20 * static_cast<Ticks>(model_.size());
  }

  // The warm start, or else zeros, brought within the domains.
  Task<> ReportStart(const Domains& domains, Strand& strand) {
    Values values = options_.warm_start;
    values.resize(model_.size());
    co_await strand.ForEach(values.size(), 3, [&](uint32_t variable) {
      values[variable] =
          domains.Nearest(variable, values[variable] == kUnset ? 0 : values[variable]);
    });
    if (start_.rescored && values == start_.values) co_return;
    const Score score = co_await model_.Evaluate(values, strand);
    start_ = {std::move(values), score, true};
    strand.Report(start_);
  }

  // Holds the values that a partial warm start gives, and searches briefly for the others. These
  // two tactics prove nothing, so what is true only of the narrower domains can't end the run.
  Task<> CompleteStart(Strand& strand) {
    Domains held = domains_;
    co_await strand.ForEach(model_.size(), 5, [&](uint32_t variable) {
      const int32_t value = options_.warm_start[variable];
      if (held.Allows(variable, value)) held.Restrict(variable, value, value);
    });
    if (!co_await held.Propagate(model_, strand)) co_return;
    co_await ReportStart(held, strand);
    const auto is_fixed = [&](uint32_t variable) { return held.fixed(variable); };
    if (std::ranges::all_of(std::views::iota(size_t{0}, model_.size()), is_fixed)) co_return;
    Incumbent incumbent(model_, held, strand, start_);
    const Ticks length = std::min(kTuning.first_round + kTuning.completion_sweeps * sweep_cost(),
                                  strand.remaining() / kTuning.completion_parts);
    for (const bool anneals : {false, true}) {
      const TacticPtr tactic =
          anneals ? NewAnnealing(incumbent, kClaims.annealing) : NewWeighting(incumbent);
      if (!incumbent.concluded()) co_await tactic->Play(length);
    }
    start_ = incumbent.best();
  }

  std::vector<Player> Recruit(Incumbent& incumbent) const {
    std::vector<Player> players;
    const auto recruit = [&](TacticPtr tactic) {
      if (tactic != nullptr) players.push_back({std::move(tactic)});
    };
    if (options_.solution_count == 1) {
      recruit(NewQuadraticAssignment(incumbent));
      if (!players.empty()) return players;
      recruit(NewColouring(incumbent));
    }
    if (!players.empty() && model_.has_costs()) {
      recruit(NewWeighting(incumbent));  // In case the domain has too few colours.
      return players;
    }
    if (index_ == nullptr) {
      recruit(NewWeighting(incumbent));
      recruit(NewAnnealing(incumbent, kClaims.annealing));
      recruit(NewKicks(incumbent));
    } else {
      recruit(NewClauseWeighting(incumbent, *index_));
      if (cnf_->hard_part == cnf_->size()) {
        recruit(NewFocusedWalk(incumbent, *index_));
      } else if (cnf_->size() <= kTuning.most_clauses_to_anneal) {
        recruit(NewAnnealing(incumbent, kClaims.annealing_on_clauses));
      }
    }
    if (incumbent.strand().index() == 0)
      recruit(NewProver(incumbent, cnf_.get(), options_.solution_count));
    return players;
  }

  static Task<> PlayRound(std::vector<Player>& players, Ticks length, Incumbent& incumbent) {
    Strand& strand = incumbent.strand();
    // The favourite goes first, but in the last round it has whatever the others leave.
    const bool last = length >= strand.remaining();
    // Exploring no longer pays then, so the credits are squared, which favours the leaders.
    for (Player& player : players) player.credit *= last ? player.credit : 1;
    std::ranges::stable_sort(players, {},
                             [&](const Player& p) { return last ? p.share() : -p.share(); });
    double total = 1e-9;
    for (const Player& player : players) total += player.share();

    for (Player& player : players) {
      if (incumbent.concluded() || incumbent.infeasible()) co_return;
      if (player.share() == 0) continue;
      incumbent.ReadMail();
      const Score before = incumbent.best().score;
      const bool takes_rest = last && &player == &players.back();
      const Ticks turn =
          takes_rest ? 2 * std::max(length, strand.remaining()) : length * player.share() / total;
      const bool advanced = co_await player.tactic->Play(turn);
      const bool improved = incumbent.best().score < before;

      player.credit = improved || advanced ? 1 : player.credit / kTuning.credit_decay;
      if (!before.feasible() && incumbent.best().score.feasible())
        break;  // The claims have changed.
    }
    // Where nobody got anywhere, their standing stays as it was.
    const double top = std::ranges::max_element(players, {}, &Player::credit)->credit;
    for (Player& player : players)
      player.credit = std::max(kTuning.least_credit, player.credit / top);

    co_await strand.Spend(1000);
  }

  const ConstraintModel& model_;
  const RunOptions& options_;
  Domains domains_;
  Solution start_;
  bool infeasible_ = false;
  std::unique_ptr<Cnf> cnf_;
  std::unique_ptr<ClauseIndex> index_;
};

}  // namespace

std::unique_ptr<Search> NewPortfolio(const ConstraintModel& model, const RunOptions& options) {
  return std::make_unique<Portfolio>(model, options);
}

}  // namespace harmonium::constraints
