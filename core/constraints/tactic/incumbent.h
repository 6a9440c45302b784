#pragma once

#include "core/anneal/strand.h"
#include "core/base/audit.h"
#include "core/base/index_set.h"
#include "core/constraints/propagation/domains.h"

namespace harmonium::constraints {

// What one thread's methods have found and proved between them.
class Incumbent {
 public:
  Incumbent(const ConstraintModel& model, const Domains& domains, Strand& strand, Solution start);

  const ConstraintModel& model() const { return model_; }
  const Domains& domains() const { return domains_; }
  Strand& strand() { return strand_; }

  // It lies within the domains.
  const Solution& best() const { return best_; }
  bool Wants(Score score) const { return strand_.Wants(score); }

  // Scoring is dear, so a method holds back what it has found until this says so, or its turn ends.
  bool Due(Score score) const;

  // Scores an assignment within the domains and reports it.
  Task<> Offer(Values values);
  void ReadMail();

  // No feasible assignment has a lower energy. Infinity says that there is none.
  void RaiseLowerBound(double energy);
  double lower_bound() const { return lower_bound_; }
  bool infeasible() const { return lower_bound_ == kInfinity; }

  // There is no solution, and the tactic knows why.
  void Refute(Conflict conflict);
  bool explained() const { return explained_; }

  // The solutions that have been offered are the best that there are. If they are feasible,
  // that ends the run.
  void Conclude();
  bool concluded() const { return concluded_; }

 private:
  bool MeetsLowerBound(Score score) const {
    return score.feasible() && score.energy <= lower_bound_;
  }

  const ConstraintModel& model_;
  const Domains& domains_;
  Strand& strand_;
  Solution best_;
  double lower_bound_ = -kInfinity;
  Ticks offered_at_ = 0;
  bool concluded_ = false;
  bool explained_ = false;
};

// The best assignment that a walk has met since it was last taken. Keeping it costs no more than
// the changes that led there.
template <typename State>
class BestSoFar {
 public:
  void Start(const State& state) {
    kept_ = state;
    changed_.Resize(state.size());
  }

  void NoteChange(uint32_t variable) { changed_.Insert(variable); }

  void Consider(const State& now, Score score) {
    if (score >= score_) return;
    score_ = score;
    holds_ = true;
    for (const uint32_t variable : changed_) kept_[variable] = now[variable];
    changed_.Clear();
  }

  bool Ready(const Incumbent& incumbent, bool turn_ends) const {
    return holds_ && (turn_ends || incumbent.Due(score_));
  }
  const State& kept() const { return kept_; }
  Score cutoff() const { return score_; }

  // From now on, keeps what beats the cut-off.
  void Release(Score cutoff) {
    holds_ = false;
    score_ = cutoff;
  }

 private:
  State kept_;
  IndexSet changed_;
  Score score_ = kWorstScore;
  bool holds_ = false;
};

}  // namespace harmonium::constraints
