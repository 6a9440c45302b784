#pragma once

#include "core/anneal/strand.h"
#include "core/base/audit.h"
#include "core/base/index_set.h"
#include "core/constraints/choices.h"

namespace harmonium::constraints {

// What one thread's methods have found and proved between them.
class Tally {
 public:
  Tally(const ConstraintModel& model, const Choices& choices, Strand& strand, Solution start);

  const ConstraintModel& model() const { return model_; }
  const Choices& choices() const { return choices_; }
  Strand& strand() { return strand_; }

  // It lies within the choices.
  const Solution& best() const { return best_; }
  bool Wants(Score score) const { return strand_.Wants(score); }

  // Scoring is dear, so a method holds back what it has found until this says so, or its turn ends.
  bool Due(Score score) const;

  // Scores an assignment within the choices and reports it.
  Task<> Offer(Values values);
  void ReadMail();

  // No feasible assignment has a lower energy. Infinity says that there is none.
  void RaiseFloor(double energy);
  bool infeasible() const { return floor_ == kInfinity; }

  // The solutions that have been offered are the best that there are.
  void Conclude();
  bool concluded() const { return concluded_; }

 private:
  bool OnFloor(Score score) const { return score.feasible() && score.energy <= floor_; }

  const ConstraintModel& model_;
  const Choices& choices_;
  Strand& strand_;
  Solution best_;
  double floor_ = -kInfinity;
  Ticks offered_at_ = 0;
  bool concluded_ = false;
};

// The best assignment that a walk has met since it was last taken. Keeping it costs no more than
// the changes that led there.
template <typename Assignment>
class Keeper {
 public:
  void Start(const Assignment& assignment) {
    kept_ = assignment;
    changed_.Resize(assignment.size());
  }

  void NoteChange(uint32_t variable) { changed_.Insert(variable); }

  void Consider(const Assignment& now, Score score) {
    if (score >= score_) return;
    score_ = score;
    holds_ = true;
    for (const uint32_t variable : changed_) kept_[variable] = now[variable];
    changed_.Clear();
  }

  bool Ready(const Tally& tally, bool turn_ends) const {
    return holds_ && (turn_ends || tally.Due(score_));
  }
  const Assignment& kept() const { return kept_; }
  Score bar() const { return score_; }

  // From now on, keeps what beats the bar.
  void Release(Score bar) {
    holds_ = false;
    score_ = bar;
  }

 private:
  Assignment kept_;
  IndexSet changed_;
  Score score_ = kWorstScore;
  bool holds_ = false;
};

}  // namespace harmonium::constraints
