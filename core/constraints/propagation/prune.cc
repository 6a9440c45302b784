// What each kind of constraint rules out. These run only at the root, so they are the cheap ones:
// bounds for sums, unit propagation for clauses, and supports for tables.

#include "core/constraints/propagation/prune.h"

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "core/base/tuning.h"
#include "core/constraints/model/kinds.h"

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

void PruneKind(const AllDifferent& rule, const Scope& scope, Domains& domains) {
  std::vector<Meaning> taken;
  std::vector<size_t> open;
  Meaning least = INT64_MAX;
  Meaning most = INT64_MIN;
  for (size_t k = 0; k < scope.size(); ++k) {
    const Domain& domain = scope.domain(k);
    least = std::min(least, domain.least + rule.offset(k));
    most = std::max(most, domain.most + rule.offset(k));
    if (domains.fixed(scope.variable(k))) {
      taken.push_back(domain.MeaningOf(domains.low(scope.variable(k))) + rule.offset(k));
    } else {
      open.push_back(k);
    }
  }
  std::ranges::sort(taken);
  const bool crowded = scope.size() > 0 && most - least + 1 < std::ssize(scope.terms);
  if (crowded || std::ranges::adjacent_find(taken) != taken.end()) domains.Fail();
  if (taken.size() * open.size() > kTuning.most_removals) return;
  for (const size_t k : open) {
    for (const Meaning meaning : taken) {
      const std::optional<int32_t> value = scope.domain(k).Find(meaning - rule.offset(k));
      if (value) domains.Remove(scope.variable(k), *value);
    }
  }
}

void PruneByClause(std::span<const Term> tests, Domains& domains) {
  const Term* open = nullptr;
  for (const Term& test : tests) {
    const std::optional<bool> truth = domains.Truth(Clause::AsTest(test));
    if (truth == false) continue;
    if (truth == true || open != nullptr) return;
    open = &test;
  }
  if (open == nullptr) {
    domains.Fail();
  } else {
    domains.Demand(Clause::AsTest(*open));
  }
}

void PruneKind(const Clause& /*rule*/, const Scope& scope, Domains& domains) {
  PruneByClause(scope.terms, domains);
}

void PruneKind(const Comparison& rule, const Scope& scope, Domains& domains) {
  if (scope.variable(0) == scope.variable(1) && (rule.shift() == 0) != rule.equal()) domains.Fail();
  for (const size_t side : {0, 1}) {
    if (!domains.fixed(scope.variable(side))) continue;
    if (const auto match = rule.Match(scope, side, domains.low(scope.variable(side)))) {
      domains.Demand({scope.variable(1 - side), rule.equal() ? Term::kIs : Term::kIsNot, *match});
    } else if (rule.equal()) {
      domains.Fail();
    }
  }
}

Interval Reach(const Addend& addend, const Domain& domain, const Domains& domains) {
  const uint32_t variable = addend.variable;
  Interval factor{static_cast<double>(domain.least), static_cast<double>(domain.most)};
  if (addend.is_test) {
    const std::optional<bool> truth = domains.Truth({variable, Term::kIs, addend.value});
    factor = {truth == true ? 1.0 : 0.0, truth == false ? 0.0 : 1.0};
  } else if (domain.listed.empty() || domains.fixed(variable)) {
    factor = {static_cast<double>(domain.MeaningOf(domains.low(variable))),
              static_cast<double>(domain.MeaningOf(domains.high(variable)))};
  }
  const auto [least, most] =
      std::minmax({addend.coefficient * factor.least, addend.coefficient * factor.most});
  return {least, most};
}

void PruneKind(const Linear& rule, const Scope& scope, Domains& domains) {
  Interval total;
  for (const Addend& addend : rule.form().addends()) {
    const Interval own = Reach(addend, scope.variables[addend.variable], domains);
    total = {total.least + own.least, total.most + own.most};
  }
  const Band band = rule.Shifted(rule.Strict());
  const double room_above = band.most + band.doubt - total.least;
  const double room_below = total.most - (band.least - band.doubt);
  if (room_above < 0 || room_below < 0 || band.least > band.most) {
    domains.Fail();
    return;
  }
  for (const Addend& addend : rule.form().addends()) {
    const uint32_t variable = addend.variable;
    const Domain& domain = scope.variables[variable];
    const Interval own = Reach(addend, domain, domains);
    if (own.most - own.least <= std::min(room_above, room_below)) continue;
    const Interval fits{own.most - room_below, own.least + room_above};
    const auto is_out = [&](double part) { return part < fits.least || part > fits.most; };
    if (addend.is_test) {
      if (is_out(addend.coefficient)) domains.Remove(variable, addend.value);
      if (is_out(0)) domains.Restrict(variable, addend.value, addend.value);
    } else if (domain.listed.empty()) {
      const auto [least, most] =
          std::minmax({fits.least / addend.coefficient, fits.most / addend.coefficient});
      domains.Restrict(variable, least - kDivisionSlack, most + kDivisionSlack);
    }
  }
}

void KeepSupported(const Table& rule, const Scope& scope, Domains& domains) {
  std::vector<absl::flat_hash_set<int32_t>> supported(rule.width());
  bool any = false;
  for (const uint32_t row : rule.rows()) {
    if (!domains.AllowsAll(scope, rule.TupleAt(row))) continue;
    any = true;
    for (size_t k = 0; k < rule.width(); ++k) supported[k].insert(rule.TupleAt(row)[k]);
  }
  if (!any) {
    domains.Fail();
    return;
  }
  for (size_t k = 0; k < rule.width(); ++k) {
    const uint32_t variable = scope.variable(k);
    const auto [least, most] = std::ranges::minmax(supported[k]);
    domains.Restrict(variable, least, most);
    if (domains.span(variable) > Domains::kWidestWithHoles) continue;
    domains.ForEach(variable, [&](int32_t value) {
      if (!supported[k].contains(value)) domains.Remove(variable, value);
    });
  }
}

void PruneKind(const Table& rule, const Scope& scope, Domains& domains) {
  if (rule.rows().size() > kTuning.most_tuples) return;
  if (rule.otherwise() > 0) {
    KeepSupported(rule, scope, domains);
    return;
  }
  for (const uint32_t row : rule.rows())
    PruneByClause(Table::Avoiding(scope, rule.TupleAt(row)), domains);
}

void PrunePlain(const Rule& rule, const Scope& scope, Domains& domains) {
  Visit(rule, [&](const auto& kind) {
    if constexpr (requires { PruneKind(kind, scope, domains); }) PruneKind(kind, scope, domains);
  });
}

void PruneConditional(const Conditional& rule, const Scope& scope, Domains& domains) {
  const bool applies = std::ranges::all_of(rule.Conditions(scope), [&](Term condition) {
    return domains.Truth(Clause::AsTest(condition)) == true;
  });
  if (applies) {
    PrunePlain(rule.consequence(), rule.Inner(scope), domains);
    return;
  }
  // These can also rule a condition out.
  for (const Linear& sum : rule.big_m_sums()) PruneKind(sum, scope, domains);
}

}  // namespace

void Prune(const Rule& rule, const Scope& scope, Domains& domains) {
  if (rule.kind() == RuleKind::kConditional) {
    PruneConditional(static_cast<const Conditional&>(rule), scope, domains);
  } else {
    PrunePlain(rule, scope, domains);
  }
}

}  // namespace harmonium::constraints
