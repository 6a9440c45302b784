#pragma once

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "core/base/grouped.h"
#include "core/constraints/sat/cnf.h"

namespace harmonium::constraints {

// 0 or 1 by atom.
using Truths = std::vector<uint8_t>;

// The clauses of a native encoding, listed by literal.
class ClauseIndex {
 public:
  ClauseIndex(const Cnf& cnf, const Domains& domains) : cnf_(cnf), domains_(domains) {}

  Task<> Build(Pace& pace) {
    const auto emit = [this](size_t clause, auto add) {
      for (const Literal literal : cnf_[clause]) {
        add(2 * std::abs(literal) + (literal > 0 ? 1 : 0), static_cast<uint32_t>(clause));
      }
    };
    return clauses_.Build(2 * atom_bound(), cnf_.size(), emit, pace);
  }

  const Cnf& cnf() const { return cnf_; }
  size_t atom_bound() const { return cnf_.atoms + 1; }

  // The clauses that hold when the atom has this truth.
  std::span<const uint32_t> HeldBy(uint32_t atom, uint8_t truth) const {
    return clauses_[2 * atom + truth];
  }

  Truths Encode(const Values& values) const {
    Truths truths(atom_bound());
    for (uint32_t variable = 0; variable < values.size(); ++variable) {
      truths[cnf_.first_atom[variable]] = values[variable] != domains_.low(variable) ? 1 : 0;
    }
    return truths;
  }

  // Variables without an atom stay as they are in `values`.
  Values Decode(const Truths& truths, Values values) const {
    cnf_.Decode(domains_, [&](Literal atom) { return truths[atom] != 0; }, values);
    return values;
  }

  // How many literals of a clause hold, and the XOR of their atoms, which names a lone one.
  struct Support {
    uint32_t count = 0;
    uint32_t atoms = 0;
  };

  Support SupportOf(size_t clause, const Truths& truths) const {
    Support support;
    for (const Literal literal : cnf_[clause]) {
      const uint32_t holds = (truths[std::abs(literal)] != 0) == (literal > 0);
      support.count += holds;
      support.atoms ^= holds * std::abs(literal);
    }
    return support;
  }

  // The ticks of one visit to a clause, which grow as the clauses outgrow the caches.
  Ticks visit_cost() const { return 3 + std::min(static_cast<Ticks>(cnf_.size()) / 40'000, 25.0); }

 private:
  const Cnf& cnf_;
  const Domains& domains_;
  Grouped<uint32_t> clauses_;
};

}  // namespace harmonium::constraints
