#pragma once

#include <algorithm>
#include <cadical.hpp>
#include <cmath>
#include <initializer_list>
#include <span>
#include <utility>

#include "core/base/fiber.h"
#include "core/constraints/sat/cnf.h"
#include "core/constraints/sat/loan.h"

namespace harmonium::constraints {

// CaDiCaL inside a fiber, with its work counted so that it can be paused.
class Oracle : private CaDiCaL::Terminator, private CaDiCaL::Learner {
 public:
  enum class Answer : uint8_t { kUnknown = 0, kSatisfiable = 10, kUnsatisfiable = 20 };

  // CaDiCaL's memory for a formula, with the copy that it makes to collect garbage. Measured on
  // version 1.5.3, with encodings of sums and of tables.
  static double Bytes(double atoms, double clauses, double literals) {
    return 250 * atoms + 130 * clauses + 10 * literals;
  }

  // The load's estimate covers a model that is its own encoding.
  static Loan LoanFor(const ConstraintModel& model, Borrow borrow) {
    return {std::move(borrow), "clause learning",
            Bytes(model.size(), model.constraints().size(), model.term_count())};
  }

  static constexpr Ticks kSetUpCost = 1e5;  // Of making and destroying an empty solver.

  Oracle(Fiber& fiber, Literal atoms, Loan loan)
      : fiber_(fiber), atoms_(atoms), loan_(std::move(loan)) {
    solver_.set("quiet", 1);
    solver_.connect_terminator(this);
    solver_.connect_learner(this);
    solver_.reserve(atoms);
  }

  // Once the fiber is abandoned or memory has run out, every answer is unknown.
  bool alive() const { return alive_; }
  void Spend(Ticks ticks) { alive_ = alive_ && fiber_.Spend(ticks); }
  void Pause() { alive_ = alive_ && fiber_.HandBack(); }

  Literal Fresh() { return ++atoms_; }

  void Add(std::span<const Literal> clause) {
    for (const Literal literal : clause) solver_.add(literal);
    solver_.add(0);
    literals_ += static_cast<double>(clause.size());
    ++clauses_;
    CheckMemory();
    Spend(120 + 40 * static_cast<Ticks>(clause.size()));
  }
  void Add(std::initializer_list<Literal> clause) { Add(std::span(clause)); }

  // With a negative limit on conflicts, there is none.
  Answer Solve(std::span<const Literal> assumptions, int conflicts = -1) {
    step_cost_ = 1.5 * std::sqrt(literals_);
    Spend(2000 + 30 * static_cast<Ticks>(assumptions.size()) + 8 * atoms_);
    if (!alive_) return Answer::kUnknown;
    for (const Literal literal : assumptions) solver_.assume(literal);
    solver_.limit("conflicts", conflicts);
    const auto answer = static_cast<Answer>(solver_.solve());
    return alive_ ? answer : Answer::kUnknown;
  }

  CaDiCaL::Solver& solver() { return solver_; }

 private:
  // CaDiCaL shows no count of its work, so decisions and conflicts stand in for it. It asks this
  // about once in ten decisions.
  bool terminate() override {
    Spend(10 * step_cost_);
    return !alive_;
  }
  bool learning(int size) override {
    ++conflicts_;
    learned_literals_ += size;
    CheckMemory();
    Spend(4000 + 20 * step_cost_);
    return false;
  }
  void learn(int /*literal*/) override {}

  void CheckMemory() {
    // Learned clauses are thinned out ever more rarely, so those kept grow as a square root.
    constexpr double kKeptPerRootOfConflicts = 100;
    const double kept_share = std::min(1.0, kKeptPerRootOfConflicts / std::sqrt(conflicts_ + 1));
    alive_ = alive_ && loan_.Covers(Bytes(atoms_, clauses_ + kept_share * conflicts_,
                                          literals_ + kept_share * learned_literals_));
  }

  Fiber& fiber_;
  CaDiCaL::Solver solver_;
  Literal atoms_;
  Loan loan_;
  double clauses_ = 0;
  double literals_ = 0;
  double conflicts_ = 0;
  double learned_literals_ = 0;
  Ticks step_cost_ = 0;
  bool alive_ = true;
};

}  // namespace harmonium::constraints
