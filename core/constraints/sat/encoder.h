#pragma once

#include <algorithm>
#include <initializer_list>
#include <span>
#include <utility>
#include <vector>

#include "core/constraints/sat/cnf.h"
#include "core/constraints/sat/loan.h"

namespace harmonium::constraints {

// What a rule writes its clauses to. It writes them in one way, whether it is hard or soft.
class Encoder {
 public:
  // Encodes as much of the model as stays compact, and as there is memory for.
  static Task<Cnf> Encode(const ConstraintModel& model, const Domains& domains, Pace& pace,
                          Borrow borrow = BorrowFreely);

  // Encodes some hard constraints so that each applies only where its atom in Cnf::selectors holds.
  static Task<Cnf> EncodeSelectable(const ConstraintModel& model,
                                    const std::deque<Constraint>& constraints,
                                    const Domains& domains, Pace& pace, Borrow borrow);

  const Domains& domains() const { return domains_; }
  bool hard() const { return weight_ == kHard; }

  // Counts work that writes nothing. Once it returns false the rule should give up.
  bool Affords(size_t steps = 0) {
    used_ += steps;
    return used_ <= allowance_;
  }

  Literal Is(uint32_t variable, int32_t value) const { return cnf_.Is(domains_, variable, value); }
  Literal Holds(const Term& term) const {
    return (term.test == Term::kIsNot ? -1 : 1) * Is(term.variable, term.value);
  }

  // True just when the variable's value passes the test.
  template <typename Test>
  Literal Among(uint32_t variable, Test test) {
    std::vector<Literal> inside;
    std::vector<Literal> outside;
    domains_.ForEach(variable, [&](int32_t value) {
      (test(value) ? inside : outside).push_back(Is(variable, value));
    });
    used_ += inside.size() + outside.size();
    return inside.size() <= outside.size() ? AnyOf(inside) : -AnyOf(outside);
  }

  Literal Fresh();

  // A clause that defines fresh atoms, and holds even where the constraint is broken.
  void Define(std::span<const Literal> clause) { Write(clause, kHard); }
  void Define(std::initializer_list<Literal> clause) { Write(clause, kHard); }

  // A clause that the constraint needs. Breaking it breaks the constraint by `units`.
  void Demand(std::span<const Literal> clause, double units = 1) {
    Write(clause, weight_ * units, excuses_);
  }
  void Demand(std::initializer_list<Literal> clause, double units = 1) {
    Demand(std::span(clause), units);
  }

  // Runs encode(), whose demands are waived where any of the literals holds.
  template <typename Encode>
  bool Unless(std::span<const Literal> excuses, Encode encode) {
    excuses_.append_range(excuses);
    const bool complete = encode();
    excuses_.resize(excuses_.size() - excuses.size());
    return complete;
  }

  // Each true literal after the first breaks the constraint by one unit.
  void DemandAtMostOne(std::span<const Literal> literals);

  // Charges units(value) for whichever value the variable takes. They may be negative.
  template <typename Units>
  void Price(uint32_t variable, Units units) {
    if (!Affords(domains_.span(variable))) return;
    double least = kInfinity;
    domains_.ForEach(variable,
                     [&](int32_t value) { least = std::min(least, weight_ * units(value)); });
    cnf_.constant += least;
    domains_.ForEach(variable, [&](int32_t value) {
      const Literal other = -Is(variable, value);
      Write({&other, 1}, weight_ * units(value) - least);
    });
  }

  void AddUnits(double units) { cnf_.constant += weight_ * units; }

 private:
  Encoder(const ConstraintModel& model, const Domains& domains, Borrow borrow);

  Task<bool> EncodeAll(const std::deque<Constraint>& constraints, bool hard, Pace& pace);
  bool EncodeOne(const Constraint& constraint);
  bool GiveAtoms(uint32_t variable);
  Literal AnyOf(const std::vector<Literal>& literals);
  void Write(std::span<const Literal> clause, double weight, std::span<const Literal> excuses = {});

  const ConstraintModel& model_;
  const Domains& domains_;
  Loan loan_;
  Cnf cnf_;
  double weight_ = kHard;
  std::vector<Literal> excuses_;
  bool selectable_ = false;
  size_t used_ = 0;
  size_t allowance_ = 0;
  absl::flat_hash_map<std::vector<Literal>, Literal> unions_;
};

}  // namespace harmonium::constraints
