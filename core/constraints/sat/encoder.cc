// Turns a model into weighted clauses, with one atom for each value of a variable (the direct
// encoding). Some constraints need very many clauses, so each has an allowance, and the encoding
// says whether it is complete.

#include "core/constraints/sat/encoder.h"

#include <algorithm>
#include <cstdlib>

#include "core/base/tuning.h"
#include "core/constraints/sat/encode.h"

namespace harmonium::constraints {
namespace {

struct Tuning {
  static constexpr const char* kName = "sat.encoding";

  // The literals that a whole encoding may have.
  OURS(size_t, budget, 3'000'000);
  // More for each term of the model.
  OURS(size_t, budget_per_term, 8);
  // The literals that one constraint may have.
  OURS(size_t, allowance, 150'000);
  // More for each of its terms.
  OURS(size_t, allowance_per_term, 16);
  // A variable with more values gets no atoms.
  OURS(int64_t, most_values, 1024);
  // Up to this many literals, "at most one" is a clause for each pair.
  OURS(size_t, most_pairwise, 9);
};
const Tuning kTuning;

// For each literal and each clause, with room for their arrays to move as they grow.
constexpr double kBytesPerEntry = 12;

}  // namespace

Encoder::Encoder(const ConstraintModel& model, const Domains& domains, Borrow borrow)
    : model_(model),
      domains_(domains),
      loan_(std::move(borrow), "the encoding as clauses",
            kBytesPerEntry * (model.term_count() + model.constraints().size())) {
  cnf_.first_atom.resize(model.size());
}

Task<Cnf> Encoder::Encode(const ConstraintModel& model, const Domains& domains, Pace& pace,
                          Borrow borrow) {
  Encoder encoder(model, domains, std::move(borrow));
  Cnf& cnf = encoder.cnf_;
  cnf.literals.reserve(model.term_count());
  cnf.starts.reserve(model.constraints().size() + 1);
  cnf.weights.reserve(model.constraints().size());
  cnf.has_all_hard = co_await encoder.EncodeAll(model.constraints(), /*hard=*/true, pace);
  cnf.hard_part = cnf.size();
  cnf.has_all_costs = false;
  if (cnf.has_all_hard)
    cnf.has_all_costs = co_await encoder.EncodeAll(model.constraints(), /*hard=*/false, pace);
  cnf.native = cnf.native && cnf.has_all_costs;
  co_return std::move(cnf);
}

Task<Cnf> Encoder::EncodeSelectable(const ConstraintModel& model,
                                    const std::deque<Constraint>& constraints,
                                    const Domains& domains, Pace& pace, Borrow borrow) {
  Encoder encoder(model, domains, std::move(borrow));
  encoder.selectable_ = true;
  encoder.cnf_.has_all_hard = co_await encoder.EncodeAll(constraints, /*hard=*/true, pace);
  encoder.cnf_.hard_part = encoder.cnf_.size();
  co_return std::move(encoder.cnf_);
}

// A constraint that is cut short leaves clauses that it implies, so they can stay.
Task<bool> Encoder::EncodeAll(const std::deque<Constraint>& constraints, bool hard, Pace& pace) {
  const size_t budget = kTuning.budget + kTuning.budget_per_term * model_.term_count();
  bool complete = true;
  size_t next = 0;
  co_await pace.Repeat([&] {
    if (!complete || next == constraints.size()) return Pace::kDone;
    const Constraint& constraint = constraints[next++];
    if (constraint.hard() != hard) return 2.0;
    const size_t before = used_;
    allowance_ = std::min(budget, used_ + kTuning.allowance +
                                      kTuning.allowance_per_term * size_t{constraint.term_count});
    complete = EncodeOne(constraint) && Affords() &&
               loan_.Covers(kBytesPerEntry * (cnf_.literals.size() + cnf_.size()));
    return 20 + 12 * static_cast<Ticks>(used_ - before);
  });
  co_return complete;
}

bool Encoder::EncodeOne(const Constraint& constraint) {
  const Scope scope = model_.ScopeOf(constraint);
  weight_ = kHard;
  if (!std::ranges::all_of(scope.terms, [&](Term term) { return GiveAtoms(term.variable); })) {
    return false;
  }
  weight_ = constraint.weight;
  const auto encode = [&] { return EncodeRule(*constraint.rule, scope, *this); };
  if (!selectable_) return encode();
  const Literal unselected = -cnf_.selectors.emplace_back(Fresh());
  return Unless({&unselected, 1}, encode);
}

bool Encoder::GiveAtoms(uint32_t variable) {
  if (domains_.fixed(variable) || cnf_.first_atom[variable] != 0) return true;
  if (domains_.span(variable) > kTuning.most_values || !Affords()) return false;
  cnf_.first_atom[variable] = cnf_.atoms + 1;
  if (domains_.span(variable) == 2) {
    ++cnf_.atoms;
    return true;
  }
  std::vector<Literal> atoms;
  for (int32_t value = domains_.low(variable); value <= domains_.high(variable); ++value) {
    const Literal atom = Fresh();
    if (domains_.Allows(variable, value)) {
      atoms.push_back(atom);
    } else {
      Define({-atom});
    }
  }
  Define(atoms);
  DemandAtMostOne(atoms);
  return true;
}

Literal Encoder::Fresh() {
  cnf_.native = false;
  return ++cnf_.atoms;
}

Literal Encoder::AnyOf(const std::vector<Literal>& literals) {
  if (literals.size() <= 1) return literals.empty() ? -kTrue : literals.front();
  Literal& any = unions_[literals];
  if (any != 0) return any;
  any = Fresh();
  for (const Literal literal : literals) Define({-literal, any});
  std::vector<Literal> clause = literals;
  clause.push_back(-any);
  Define(clause);
  return any;
}

void Encoder::DemandAtMostOne(std::span<const Literal> literals) {
  if (literals.size() <= (hard() ? kTuning.most_pairwise : 2)) {
    for (size_t i = 0; i < literals.size(); ++i) {
      for (size_t j = 0; j < i; ++j) Demand({-literals[i], -literals[j]});
    }
    return;
  }
  // Sinz's ladder: `earlier` is true if any literal so far is.
  Literal earlier = literals.front();
  for (const Literal literal : literals.subspan(1)) {
    Demand({-earlier, -literal});
    const Literal so_far = Fresh();
    Define({-earlier, so_far});
    Define({-literal, so_far});
    earlier = so_far;
  }
}

void Encoder::Write(std::span<const Literal> clause, double weight,
                    std::span<const Literal> excuses) {
  used_ += clause.size() + excuses.size() + 1;
  if (weight == 0 || std::ranges::contains(clause, kTrue) || std::ranges::contains(excuses, kTrue))
    return;
  std::vector<Literal>& all = cnf_.literals;
  const uint32_t start = cnf_.starts.back();
  std::ranges::remove_copy(clause, std::back_inserter(all), -kTrue);
  std::ranges::remove_copy(excuses, std::back_inserter(all), -kTrue);
  const auto atom = [](Literal literal) { return std::abs(literal); };
  std::ranges::sort(all.begin() + start, all.end(), {}, atom);
  all.erase(std::unique(all.begin() + start, all.end()), all.end());
  if (std::ranges::adjacent_find(all.begin() + start, all.end(), {}, atom) != all.end()) {
    all.resize(start);
  } else if (all.size() > start) {
    cnf_.starts.push_back(static_cast<uint32_t>(all.size()));
    cnf_.weights.push_back(weight);
    cnf_.binary_count += all.size() == start + 2 ? 1 : 0;
  } else if (weight == kHard) {
    cnf_.contradiction = true;
  } else {
    cnf_.constant += weight;
  }
}

}  // namespace harmonium::constraints
