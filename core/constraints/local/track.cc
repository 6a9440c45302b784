// Hands each kind of constraint to the tracker that can follow it most cheaply. Any kind can be
// left to Recounts, which works its amount out again after each move.

#include "core/constraints/local/track.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "core/base/tuning.h"
#include "core/constraints/model/kinds.h"

namespace harmonium::constraints {
namespace {

struct Tuning {
  static constexpr const char* kName = "constraints.tracking";

  // A variable's cost is tabulated if it has at most this many values for each addend.
  OURS(int, values_per_addend, 16);
  // A table is tracked as clauses if it has at most this many tuples for each value.
  OURS(double, tuples_per_value, 2);
};
const Tuning kTuning;

void Track(const AllDifferent& rule, const Scope& scope, double weight, State& state) {
  state.counts.Add(scope, rule.offsets(), weight, state.assignment);
}

void Track(const Clause& /*rule*/, const Scope& scope, double weight, State& state) {
  absl::InlinedVector<Term, 16> tests;
  std::ranges::transform(scope.terms, std::back_inserter(tests), Clause::AsTest);
  state.sums.AddClause(std::span(tests.data(), tests.size()), weight, state.assignment);
}

void Track(const Comparison& rule, const Scope& scope, double weight, State& state) {
  state.comparisons.Add(scope.variable(0), scope.variable(1), rule.shift(), rule.equal(), weight,
                        state.assignment);
}

void Track(const Linear& rule, const Scope& scope, double weight, State& state) {
  if (rule.band().doubt == 0) {
    state.sums.Add(rule.form().addends(), rule.Shifted(rule.band()), weight, state.assignment);
    return;
  }
  state.sums.AddRounded(rule.form().addends(), rule.Shifted(rule.band()), weight, state.assignment,
                        rule, scope);
}

// A sum's tracker knows which change would mend it, which matters where the domains are wide.
void Track(const Conditional& rule, const Scope& scope, double weight, State& state) {
  if (rule.consequence().kind() == RuleKind::kClause) {
    std::vector<Term> tests;
    for (const Term& term : rule.Inner(scope).terms) tests.push_back(Clause::AsTest(term));
    for (const Term& term : rule.Conditions(scope)) tests.push_back(Clause::AsTest(term).Negated());
    state.sums.AddClause(tests, weight, state.assignment);
  } else if (rule.big_m_sums().empty()) {
    state.recounts.Add(rule, scope, weight, state.assignment);
  }
  for (const Linear& sum : rule.big_m_sums()) Track(sum, scope, weight, state);
}

void Track(const LinearCost& rule, const Scope& scope, double weight, State& state) {
  rule.form().ForEachVariable([&](uint32_t variable, std::span<const Addend> addends) {
    const Domain& domain = scope.variables[variable];
    if (domain.size() <= kTuning.values_per_addend * std::ssize(addends)) {
      const auto cost = [&](int32_t value) {
        return weight * LinearForm::At(addends, domain, value);
      };
      state.costs.AddSingle(variable, cost, state.assignment);
      return;
    }
    // With too many values for a table, each addend is a soft bound at its own best.
    for (const Addend& addend : addends) {
      const auto [least, most] = std::minmax(
          {addend.is_test ? 0 : addend.coefficient * static_cast<double>(domain.least),
           addend.coefficient * (addend.is_test ? 1 : static_cast<double>(domain.most))});
      state.sums.Add({&addend, 1}, weight > 0 ? Band{.most = least} : Band{.least = most},
                     std::abs(weight), state.assignment);
    }
  });
}

void Track(const Pairwise& rule, const Scope& scope, double weight, State& state) {
  const CostTable::Matrix* matrix = state.costs.Keep(rule.distances(), scope.domain(0).size());
  for (const auto& [from, to, size] : rule.flows()) {
    state.costs.AddPair(scope.variable(from), scope.variable(to), weight * size, matrix,
                        state.assignment);
  }
}

void Track(const Sequence& rule, const Scope& scope, double weight, State& state) {
  state.sequences.push_back(scope.terms);
  const auto is_within_reach = [&](const RunLimits& run) {
    return run.shortest <= Runs::kLongestReach &&
           (run.longest < Runs::kLongestReach || run.longest >= scope.size());
  };
  if (scope.domain(0).size() <= Runs::kMostValues &&
      std::ranges::all_of(rule.runs(), is_within_reach)) {
    state.runs.Add(scope, rule.runs(), rule.open_ends(), rule.banned(), weight, state.assignment);
  } else {
    state.recounts.Add(rule, scope, weight, state.assignment);
  }
}

void Track(const Table& rule, const Scope& scope, double weight, State& state) {
  if (rule.bounds().least == rule.bounds().most && (weight != kHard || rule.bounds().most == 0))
    return;
  const bool cached = weight != kHard && !rule.dense().empty();
  double widest = 1;
  for (size_t k = 0; k < rule.width(); ++k)
    widest = std::max<double>(widest, scope.domain(k).size());
  if (cached && rule.width() == 1) {
    const auto cost = [&](int32_t value) {
      return weight * rule.dense()[value - scope.domain(0).first];
    };
    state.costs.AddSingle(scope.variable(0), cost, state.assignment);
  } else if (cached && rule.width() == 2) {
    state.costs.AddPair(scope.variable(0), scope.variable(1), weight,
                        state.costs.Keep(rule.dense(), scope.domain(1).size()), state.assignment);
    state.assignment.ticks += 4 * static_cast<Ticks>(rule.dense().size());
  } else if (rule.otherwise() == 0 && rule.bounds().least >= 0 &&
             static_cast<double>(rule.rows().size()) <= kTuning.tuples_per_value * widest) {
    // With so few tuples, a change of value concerns only one or two.
    for (const uint32_t row : rule.rows()) {
      state.sums.AddClause(Table::Avoiding(scope, rule.TupleAt(row)), weight * rule.amounts()[row],
                           state.assignment);
    }
  } else {
    state.recounts.Add(rule, scope, weight, state.assignment);
  }
}

// Each repeat is one distinct value fewer.
void Track(const DistinctValues& /*rule*/, const Scope& scope, double weight, State& state) {
  state.counts.Add(scope, {}, -weight, state.assignment);
}

}  // namespace

void TrackRule(const Rule& rule, const Scope& scope, double weight, State& state) {
  Visit(rule, [&](const auto& kind) { Track(kind, scope, weight, state); });
}

}  // namespace harmonium::constraints
