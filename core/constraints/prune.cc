// What each kind of constraint rules out. These run only at the root, so they are the cheap ones:
// bounds for sums, unit propagation for clauses, and supports for tables.

#include "core/constraints/prune.h"

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "core/base/tuning.h"
#include "core/constraints/kinds.h"

namespace harmonium::constraints {
namespace {

struct Tuning {
  static constexpr const char* kName = "propagation.kinds";

  // An all-different is passed over if its fixed variables times its free ones pass this.
  OURS(size_t, most_removals, 1'000'000);
  // A larger table is passed over.
  OURS(size_t, most_tuples, 20'000);
};
const Tuning kTuning;

// Keeps a whole number that a quotient misses only by rounding.
constexpr double kDivisionSlack = 1e-6;

void PruneKind(const AllDifferent& rule, const Scope& scope, Choices& choices) {
  std::vector<Meaning> taken;
  std::vector<size_t> open;
  Meaning least = INT64_MAX;
  Meaning most = INT64_MIN;
  for (size_t k = 0; k < scope.size(); ++k) {
    const Domain& domain = scope.domain(k);
    least = std::min(least, domain.least + rule.offset(k));
    most = std::max(most, domain.most + rule.offset(k));
    if (choices.fixed(scope.variable(k))) {
      taken.push_back(domain.MeaningOf(choices.low(scope.variable(k))) + rule.offset(k));
    } else {
      open.push_back(k);
    }
  }
  std::ranges::sort(taken);
  const bool crowded = scope.size() > 0 && most - least + 1 < std::ssize(scope.terms);
  if (crowded || std::ranges::adjacent_find(taken) != taken.end()) choices.Fail();
  if (taken.size() * open.size() > kTuning.most_removals) return;
  for (const size_t k : open) {
    for (const Meaning meaning : taken) {
      const std::optional<int32_t> value = scope.domain(k).Find(meaning - rule.offset(k));
      if (value) choices.Remove(scope.variable(k), *value);
    }
  }
}

void PruneByClause(std::span<const Term> tests, Choices& choices) {
  const Term* open = nullptr;
  for (const Term& test : tests) {
    const std::optional<bool> truth = choices.Truth(Clause::AsTest(test));
    if (truth == false) continue;
    if (truth == true || open != nullptr) return;
    open = &test;
  }
  if (open == nullptr) {
    choices.Fail();
  } else {
    choices.Demand(Clause::AsTest(const Clause& /*rule*/, *open));
  }
}

void Clause::Prune(const Scope& scope, Choices& choices) { PruneByClause(scope.terms, choices); }

void PruneKind(const Comparison& rule, const Scope& scope, Choices& choices) {
  if (scope.variable(0) == scope.variable(1) && (rule.shift() == 0) != rule.equal()) choices.Fail();
  for (const size_t side : {0, 1}) {
    if (!choices.fixed(scope.variable(side))) continue;
    if (const auto match = rule.Match(scope, side, choices.low(scope.variable(side)))) {
      choices.Demand({scope.variable(1 - side), rule.equal() ? Term::kIs : Term::kIsNot, *match});
    } else if (rule.equal()) {
      choices.Fail();
    }
  }
}

Interval Reach(const Addend& addend, const Domain& domain, const Choices& choices) {
  const uint32_t variable = addend.variable;
  Interval factor{static_cast<double>(domain.least), static_cast<double>(domain.most)};
  if (addend.is_test) {
    const std::optional<bool> truth = choices.Truth({variable, Term::kIs, addend.value});
    factor = {truth == true ? 1.0 : 0.0, truth == false ? 0.0 : 1.0};
  } else if (domain.listed.empty() || choices.fixed(variable)) {
    factor = {static_cast<double>(domain.MeaningOf(choices.low(variable))),
              static_cast<double>(domain.MeaningOf(choices.high(variable)))};
  }
  const auto [least, most] =
      std::minmax({addend.coefficient * factor.least, addend.coefficient * factor.most});
  return {least, most};
}

void PruneKind(const Linear& rule, const Scope& scope, Choices& choices) {
  Interval total;
  for (const Addend& addend : rule.form().addends()) {
    const Interval own = Reach(addend, scope.variables[addend.variable], choices);
    total = {total.least + own.least, total.most + own.most};
  }
  const Band band = rule.Shifted(rule.Strict());
  const double room_above = band.most + band.doubt - total.least;
  const double room_below = total.most - (band.least - band.doubt);
  if (room_above < 0 || room_below < 0 || band.least > band.most) {
    choices.Fail();
    return;
  }
  for (const Addend& addend : rule.form().addends()) {
    const uint32_t variable = addend.variable;
    const Domain& domain = scope.variables[variable];
    const Interval own = Reach(addend, domain, choices);
    if (own.most - own.least <= std::min(room_above, room_below)) continue;
    const Interval fits{own.most - room_below, own.least + room_above};
    const auto is_out = [&](double part) { return part < fits.least || part > fits.most; };
    if (addend.is_test) {
      if (is_out(addend.coefficient)) choices.Remove(variable, addend.value);
      if (is_out(0)) choices.Restrict(variable, addend.value, addend.value);
    } else if (domain.listed.empty()) {
      const auto [least, most] =
          std::minmax({fits.least / addend.coefficient, fits.most / addend.coefficient});
      choices.Restrict(variable, least - kDivisionSlack, most + kDivisionSlack);
    }
  }
}

void KeepSupported(const Table& rule, const Scope& scope, Choices& choices) {
  std::vector<absl::flat_hash_set<int32_t>> supported(rule.width());
  bool any = false;
  for (const uint32_t row : rule.rows()) {
    if (!choices.AllowsAll(scope, rule.TupleAt(row))) continue;
    any = true;
    for (size_t k = 0; k < rule.width(); ++k) supported[k].insert(rule.TupleAt(row)[k]);
  }
  if (!any) {
    choices.Fail();
    return;
  }
  for (size_t k = 0; k < rule.width(); ++k) {
    const uint32_t variable = scope.variable(k);
    const auto [least, most] = std::ranges::minmax(supported[k]);
    choices.Restrict(variable, least, most);
    if (choices.span(variable) > Choices::kWidestWithHoles) continue;
    choices.ForEach(variable, [&](int32_t value) {
      if (!supported[k].contains(value)) choices.Remove(variable, value);
    });
  }
}

void PruneKind(const Table& rule, const Scope& scope, Choices& choices) {
  if (rule.rows().size() > kTuning.most_tuples) return;
  if (rule.otherwise() > 0) {
    KeepSupported(rule, scope, choices);
    return;
  }
  for (const uint32_t row : rule.rows())
    PruneByClause(Table::Avoiding(scope, rule.TupleAt(row)), choices);
}

}  // namespace

void Prune(const Rule& rule, const Scope& scope, Choices& choices) {
  Visit(rule, [&](const auto& kind) {
    if constexpr (requires { PruneKind(kind, scope, choices); }) PruneKind(kind, scope, choices);
  });
}

}  // namespace harmonium::constraints
