// Constraint weighting over whole variables, after Morris's breakout method. Where no sampled move
// helps, the broken constraints gain weight, and "better than the best so far" is one of them.

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"
#include "core/constraints/local/local_search.h"
#include "core/constraints/local/tactics.h"

namespace harmonium::constraints {
namespace {

struct Tuning {
  static constexpr const char* kName = "constraints.weighting";

  // The steps of work between two looks at the best assignment.
  OURS(double, stride, 5000);
  // One step in this many may go uphill from a feasible assignment.
  OURS(int, climb_odds, 16);
  // The moves that a step samples, if one of them gains.
  OURS(int, samples_once_gaining, 8);
  // The moves that it samples before it gives up on a gain.
  OURS(int, most_samples, 24);
  // One sample in this many is of any kind; the others assign one variable.
  OURS(int, kind_cycle, 4);
  // The chance of taking the best repair though it makes things worse.
  OURS(double, walk_chance, 0.3);
  // A moved variable rests for fewer than this many further steps.
  OURS(int, tenure, 3);
  // The draws in search of a change that lowers the cost.
  OURS(int, cost_tries, 16);
  // The usual size of a change in cost is a mean over about this many moves.
  OURS(double, scale_memory, 1000.0);
  // The weight that the cost gains at a local minimum, beside a constraint's.
  OURS(double, cost_increment, 0.1);
  // At each local minimum.
  OURS(double, increment_growth, 1.001);
  // At this size, all weights are scaled back.
  OURS(double, most_increment, 1e6);
};
const Tuning kTuning;

class Weighting final : public LocalSearch {
 public:
  using LocalSearch::LocalSearch;

  Task<bool> Play(Ticks length) override {
    if (state_ == nullptr || incumbent_.best().score < left_best_) {
      can_move_ = co_await StartFromBest();
      free_at_.resize(state_->assignment.now.size());
      Rescale(0);
      energy_weight_ = 0;
    }
    if (!can_move_) co_return false;
    co_await Walk(length, [this] {
      while (state_->assignment.ticks < kTuning.stride) Step();
      Observe(0, 1);
      return state_->TakeTicks();
    });
    left_best_ = incumbent_.best().score;
    co_return false;
  }

  double claim() const override {
    if (!can_move_) return 0;
    return incumbent_.best().score.feasible() ? kClaims.weighting
                                              : kClaims.weighting_until_feasible;
  }

 private:
  void Step() {
    Assignment& assignment = state_->assignment;
    const bool too_dear = incumbent_.model().has_costs() && incumbent_.best().score.feasible() &&
                          state_->score().energy >= incumbent_.best().score.energy;
    const bool feasible = assignment.violations.broken().empty();
    // Weights can't lift the walk out of a feasible local minimum, so now and then it climbs.
    const bool may_climb = random_.Below(kTuning.climb_odds) == 0;
    double least = kInfinity;
    best_move_.clear();
    for (int sample = 0; sample < (least < 0 ? kTuning.samples_once_gaining : kTuning.most_samples);
         ++sample) {
      const bool mend = !feasible && (!too_dear || sample % 2 == 0);
      const MoveKind kind = sample % kTuning.kind_cycle < kTuning.kind_cycle - 1
                                ? MoveKind::kAssign
                                : mover_->kinds()[random_.Below(mover_->kinds().size())];
      mover_->Propose(kind, mend ? RepairBroken() : CheaperChange(), random_);
      if (!assignment.moved.empty() && free_at_[assignment.moved.front()] <= steps_) {
        const Delta delta = state_->Weigh();
        NoteScale(delta.energy);
        const double total = delta.penalty + energy_weight_ * delta.energy;
        if (total < least && (total < 0 || (feasible ? may_climb || delta.energy <= 0 : mend))) {
          least = total;
          best_move_.clear();
          for (const uint32_t variable : assignment.moved)
            best_move_.push_back({variable, assignment.next[variable]});
        }
      }
      state_->Drop();
    }
    ++steps_;
    if (least >= 0) Raise(too_dear);
    if (least > 0 && !feasible && random_.Uniform() > kTuning.walk_chance) return;
    for (const auto [variable, value] : best_move_) {
      state_->Propose(variable, value);
      free_at_[variable] = steps_ + 1 + random_.Below(kTuning.tenure);
    }
    Commit();
  }

  // A change that may lower the energy.
  Change CheaperChange() {
    Assignment& assignment = state_->assignment;
    const std::vector<uint32_t>& soft = assignment.violations.soft();
    Change change{};
    for (int tries = 0; tries < kTuning.cost_tries; ++tries) {
      assignment.ticks += 10;
      change = mover_->AnyChange(random_);
      const uint32_t variable = change.variable;
      if (state_->costs.At(variable, change.value) <
          state_->costs.At(variable, assignment.now[variable]))
        break;
      if (soft.empty()) continue;
      const uint32_t entry = soft[random_.Below(soft.size())];
      if (assignment.violations[entry].amount > 0) return state_->RepairMove(entry, random_);
    }
    return change;
  }

  void NoteScale(double energy) {
    if (energy == 0) return;
    scale_count_ = std::min(scale_count_ + 1, kTuning.scale_memory);
    energy_scale_ += (std::abs(energy) - energy_scale_) / scale_count_;
  }

  void Raise(bool too_dear) {
    Assignment& assignment = state_->assignment;
    for (const uint32_t id : assignment.violations.broken()) {
      assignment.violations.Reweigh(
          id, assignment.violations[id].weight + increment_ / assignment.violations[id].unit);
    }
    assignment.ticks += 3 * static_cast<Ticks>(assignment.violations.broken().size());
    if (too_dear && energy_scale_ > 0) {
      energy_weight_ += kTuning.cost_increment * increment_ / energy_scale_;
    }
    // A growing increment lets old weights fade.
    increment_ *= kTuning.increment_growth;
    if (increment_ > kTuning.most_increment) Rescale(1 / increment_);
  }

  void Rescale(double factor) {
    Violations& violations = state_->assignment.violations;
    for (const uint32_t id : violations.hard()) {
      violations.Reweigh(id, std::max(factor * violations[id].weight, 1.0 / violations[id].unit));
    }
    state_->assignment.ticks += 3 * static_cast<Ticks>(violations.hard().size());
    energy_weight_ *= factor;
    increment_ = 1;
  }

  bool can_move_ = true;
  Score left_best_ = kWorstScore;  // The best solution's, when the last turn ended.
  std::vector<uint64_t> free_at_;  // The step from which a variable may move again.
  std::vector<Change> best_move_;
  uint64_t steps_ = 0;
  double increment_ = 1;
  double energy_weight_ = 0;
  double energy_scale_ = 0;
  double scale_count_ = 0;
};

}  // namespace

TacticPtr NewWeighting(Incumbent& incumbent) { return std::make_unique<Weighting>(incumbent); }

}  // namespace harmonium::constraints
