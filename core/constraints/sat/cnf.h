#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/constraints/propagation/domains.h"

namespace harmonium::constraints {

// As in DIMACS: an atom's number from 1, negated for its opposite.
using Literal = int32_t;

// Stands in for what is settled, and is in no clause.
inline constexpr Literal kTrue = 1;

// A model as weighted clauses. A variable with two values is one atom, and one with more has an
// atom for each.
struct Cnf {
  size_t size() const { return weights.size(); }
  std::span<const Literal> operator[](size_t clause) const {
    return {literals.data() + starts[clause], literals.data() + starts[clause + 1]};
  }

  // Encodings of real problems are full of two-literal clauses, through which clause learning gets
  // its grip. Formulas without them are mostly random, and walks do far better on those.
  bool unstructured() const { return native && 50 * binary_count < size(); }

  // Overwrites the variables that have a true atom.
  template <typename IsTrue>
  void Decode(const Domains& domains, IsTrue is_true, Values& values) const {
    for (uint32_t variable = 0; variable < values.size(); ++variable) {
      const Literal first = first_atom[variable];
      if (first == 0) continue;
      const int32_t low = domains.low(variable);
      if (domains.span(variable) == 2) {
        values[variable] = low + (is_true(first) ? 1 : 0);
        continue;
      }
      domains.ForEach(variable, [&](int32_t value) {
        if (is_true(first + (value - low))) values[variable] = value;
      });
    }
  }

  // The literal for "variable = value". The variable is fixed or has atoms.
  Literal Is(const Domains& domains, uint32_t variable, int32_t value) const {
    if (!domains.Allows(variable, value)) return -kTrue;
    if (domains.fixed(variable)) return kTrue;
    const int32_t step = value - domains.low(variable);
    if (domains.span(variable) > 2) return first_atom[variable] + step;
    return step == 1 ? first_atom[variable] : -first_atom[variable];
  }

  Literal atoms = kTrue;
  std::vector<Literal> first_atom;  // By variable; 0 where it is fixed or in no clause.
  std::vector<Literal> literals;
  std::vector<uint32_t> starts = {0};
  std::vector<double> weights;  // kHard, or positive.
  double constant = 0;          // The energy is this and the weights of the broken clauses.

  std::vector<Literal> selectors;  // Only from Encoder::EncodeSelectable.

  size_t binary_count = 0;
  size_t hard_part = 0;        // The clauses before it are those of the hard constraints.
  bool contradiction = false;  // One of them is empty.
  bool has_all_hard = true;    // Otherwise a solution of the clauses may not be one of the model.
  bool has_all_costs = true;
  bool native = true;  // It has everything, and each atom is a variable.
};

}  // namespace harmonium::constraints
