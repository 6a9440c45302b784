#pragma once

#include <memory>
#include <optional>

#include "core/constraints/local/mover.h"
#include "core/constraints/tactic/tactic.h"

namespace harmonium::constraints {

// What the local searches on whole variables have in common: a state, its moves, and the best that
// it has met.
class LocalSearch : public Tactic {
 public:
  explicit LocalSearch(Incumbent& incumbent)
      : incumbent_(incumbent), random_(incumbent.strand().random()) {}

 protected:
  // Goes to the best solution so far. False if nothing can move.
  Task<bool> StartFromBest() {
    Strand& strand = incumbent_.strand();
    if (state_ == nullptr) {
      state_ = co_await State::Create(incumbent_.model(), incumbent_.domains(),
                                      incumbent_.best().values, strand);
      mover_ = std::make_unique<Mover>(*state_);
      co_await mover_->Survey(strand);
    } else {
      co_await state_->MoveTo(incumbent_.best().values, strand);
    }
    co_await mover_->Settle(random_, strand);
    best_so_far_.Start(state_->assignment.now);
    best_so_far_.Release(strand.cutoff());
    best_so_far_.Consider(state_->assignment.now, state_->score());
    co_return !mover_->movable().empty();
  }

  void Commit() {
    for (const uint32_t variable : state_->assignment.moved) best_so_far_.NoteChange(variable);
    state_->Commit();
    best_so_far_.Consider(state_->assignment.now, state_->score());
  }

  template <typename Step>
  Task<> Walk(Ticks length, Step step) {
    return Wander(incumbent_, best_so_far_, length, step, std::identity());
  }

  Change RepairBroken() {
    const IndexSet& broken = state_->assignment.violations.broken();
    return state_->RepairMove(broken[random_.Below(broken.size())], random_);
  }

  void Observe(double temperature, double acceptance_rate) {
    const Score score = state_->score();
    incumbent_.strand().Observe({temperature, score.energy + score.violation, acceptance_rate});
  }

  Incumbent& incumbent_;
  Random& random_;
  std::unique_ptr<State> state_;
  std::unique_ptr<Mover> mover_;
  BestSoFar<Values> best_so_far_;
};

}  // namespace harmonium::constraints
