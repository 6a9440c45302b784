// Each kind of constraint as clauses. A kind is written once, for hard and soft alike: the encoder
// gives each demanded clause the constraint's weight.

#include "core/constraints/sat/encode.h"

#include <algorithm>
#include <map>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "core/constraints/model/kinds.h"
#include "core/constraints/sat/diagram.h"

namespace harmonium::constraints {
namespace {

bool Encode(const AllDifferent& rule, const Scope& scope, Encoder& encoder) {
  std::map<Meaning, std::vector<Literal>> takers;
  for (size_t k = 0; k < scope.size(); ++k) {
    const uint32_t variable = scope.variable(k);
    if (!encoder.Affords(encoder.domains().span(variable))) return false;
    encoder.domains().ForEach(variable, [&](int32_t value) {
      takers[scope.domain(k).MeaningOf(value) + rule.offset(k)].push_back(
          encoder.Is(variable, value));
    });
  }
  // Clause learning is very slow to find either of these counting arguments for itself.
  if (encoder.hard() && takers.size() < scope.size()) encoder.Demand({-kTrue});
  const bool uses_every_value = encoder.hard() && takers.size() == scope.size();
  for (const auto& [meaning, literals] : takers) {
    if (!encoder.Affords()) return false;
    encoder.DemandAtMostOne(literals);
    if (uses_every_value) encoder.Demand(literals);
  }
  return true;
}

bool Encode(const Clause& /*rule*/, const Scope& scope, Encoder& encoder) {
  absl::InlinedVector<Literal, 16> clause;
  for (const Term& term : scope.terms) clause.push_back(encoder.Holds(Clause::AsTest(term)));
  encoder.Demand(std::span(clause.data(), clause.size()));
  return true;
}

bool Encode(const Comparison& rule, const Scope& scope, Encoder& encoder) {
  // One side says it all. The other helps propagation, but a cost may be counted only once.
  for (size_t side = 0; side < (rule.equal() && encoder.hard() ? 2 : 1); ++side) {
    encoder.domains().ForEach(scope.variable(side), [&](int32_t value) {
      const std::optional<int32_t> match = rule.Match(scope, side, value);
      const Literal same = match ? encoder.Is(scope.variable(1 - side), *match) : -kTrue;
      encoder.Demand({-encoder.Is(scope.variable(side), value), rule.equal() ? same : -same});
    });
  }
  return true;
}

bool Encode(const Linear& rule, const Scope& scope, Encoder& encoder) {
  // Sums of fractions rarely coincide, so their diagram would be large, and might round otherwise.
  if (!rule.form().whole()) return false;
  const Band band = rule.Shifted(encoder.hard() ? rule.Strict() : rule.band());
  for (const double sign : {1.0, -1.0}) {
    const double bound = sign > 0 ? band.most : -band.least;
    if (bound == kInfinity) continue;
    Diagram diagram(encoder);
    rule.form().ForEachVariable([&](uint32_t variable, std::span<const Addend> addends) {
      diagram.AddLayer(variable, [&](int32_t value) {
        return sign * LinearForm::At(addends, scope.variables[variable], value);
      });
    });
    if (!diagram.DemandAtMost(bound)) return false;
  }
  return true;
}

bool Encode(const LinearCost& rule, const Scope& scope, Encoder& encoder) {
  encoder.AddUnits(rule.offset() + rule.form().constant());
  rule.form().ForEachVariable([&](uint32_t variable, std::span<const Addend> addends) {
    encoder.Price(variable, [&](int32_t value) {
      return LinearForm::At(addends, scope.variables[variable], value);
    });
  });
  return true;
}

bool EncodeRun(const Sequence& rule, const Scope& scope, const RunLimits& run, Encoder& encoder) {
  // Each run lies between two places that are outside it. An open end is not one.
  const Literal end = rule.open_ends() ? kTrue : -kTrue;
  std::vector<Literal> inside = {end};
  for (const Term& term : scope.terms) {
    if (!encoder.Affords()) return false;
    inside.push_back(encoder.Among(term.variable, [&](int32_t value) {
      return std::ranges::binary_search(run.values, value);
    }));
  }
  inside.push_back(end);
  for (size_t first = 1; first <= scope.size(); ++first) {
    std::vector<Literal> clause;
    for (size_t length = 1; first + length <= scope.size() + 1; ++length) {
      if (length >= run.shortest && (length - 1 > run.longest || run.longest >= scope.size()))
        break;
      if (!encoder.Affords(1)) return false;
      clause.push_back(-inside[first + length - 1]);
      if (length - 1 == run.longest) encoder.Demand(clause);
      if (length >= run.shortest) continue;
      clause.insert(clause.end(), {inside[first - 1], inside[first + length]});
      encoder.Demand(clause, static_cast<double>(run.shortest - length));
      clause.resize(length);
    }
  }
  return true;
}

bool Encode(const Sequence& rule, const Scope& scope, Encoder& encoder) {
  for (size_t place = 1; place < scope.size() && encoder.Affords(); ++place) {
    for (const auto& [from, to] : rule.forbidden()) {
      encoder.Demand(
          {-encoder.Is(scope.variable(place - 1), from), -encoder.Is(scope.variable(place), to)});
    }
  }
  return std::ranges::all_of(
      rule.runs(), [&](const RunLimits& run) { return EncodeRun(rule, scope, run, encoder); });
}

// Each tuple has an atom that implies its values, and each value implies one of its tuples.
void EncodeAllowed(const Table& rule, const Scope& scope, Encoder& encoder) {
  std::vector<absl::flat_hash_map<int32_t, std::vector<Literal>>> supports(rule.width());
  for (const uint32_t row : rule.rows()) {
    if (!encoder.Affords(rule.width())) return;
    if (!encoder.domains().AllowsAll(scope, rule.TupleAt(row))) continue;
    const Literal chosen = encoder.Fresh();
    for (size_t k = 0; k < rule.width(); ++k) {
      encoder.Define({-chosen, encoder.Is(scope.variable(k), rule.TupleAt(row)[k])});
      supports[k][rule.TupleAt(row)[k]].push_back(chosen);
    }
  }
  if (rule.rows().empty()) encoder.Demand({-kTrue});
  for (size_t k = 0; k < rule.width(); ++k) {
    encoder.domains().ForEach(scope.variable(k), [&](int32_t value) {
      std::vector<Literal>& clause = supports[k][value];
      clause.push_back(-encoder.Is(scope.variable(k), value));
      encoder.Demand(clause);
    });
  }
}

void EncodeDense(const Table& rule, const Scope& scope, Encoder& encoder) {
  encoder.AddUnits(rule.bounds().least);
  std::vector<Literal> clause(rule.width());
  for (size_t cell = 0; cell < rule.dense().size() && encoder.Affords(); ++cell) {
    size_t rest = cell;
    for (size_t k = rule.width(); k-- > 0; rest /= scope.domain(k).size()) {
      const Domain& domain = scope.domain(k);
      clause[k] =
          -encoder.Is(scope.variable(k), domain.first + static_cast<int32_t>(rest % domain.size()));
    }
    encoder.Demand(clause, rule.dense()[cell] - rule.bounds().least);
  }
}

bool Encode(const Table& rule, const Scope& scope, Encoder& encoder) {
  if (rule.width() == 1 && !encoder.hard() && !rule.dense().empty()) {
    encoder.Price(scope.variable(0),
                  [&](int32_t value) { return rule.dense()[value - scope.domain(0).first]; });
  } else if (rule.otherwise() <= rule.bounds().least &&
             (!encoder.hard() || rule.otherwise() == 0)) {
    if (!encoder.hard()) encoder.AddUnits(rule.otherwise());
    for (const uint32_t row : rule.rows()) {
      if (!encoder.Affords()) return false;
      std::vector<Literal> clause;
      for (const Term& test : Table::Avoiding(scope, rule.TupleAt(row)))
        clause.push_back(encoder.Holds(test));
      encoder.Demand(clause, rule.amounts()[row] - rule.otherwise());
    }
  } else if (encoder.hard()) {
    EncodeAllowed(rule, scope, encoder);
  } else if (rule.dense().empty()) {
    return false;
  } else {
    EncodeDense(rule, scope, encoder);
  }
  return true;
}

bool EncodePlain(const Rule& rule, const Scope& scope, Encoder& encoder) {
  return Visit(rule, [&](const auto& kind) {
    if constexpr (requires { Encode(kind, scope, encoder); }) return Encode(kind, scope, encoder);
    return false;
  });
}

bool EncodeConditional(const Conditional& rule, const Scope& scope, Encoder& encoder) {
  // A table's costs go partly into the formula's constant, which no condition can waive.
  if (rule.consequence().kind() == RuleKind::kTable && !encoder.hard()) return false;
  std::vector<Literal> excuses;
  for (const Term& condition : rule.Conditions(scope))
    excuses.push_back(-encoder.Holds(Clause::AsTest(condition)));
  return encoder.Unless(
      excuses, [&] { return EncodePlain(rule.consequence(), rule.Inner(scope), encoder); });
}

}  // namespace

bool EncodeRule(const Rule& rule, const Scope& scope, Encoder& encoder) {
  return rule.kind() == RuleKind::kConditional
             ? EncodeConditional(static_cast<const Conditional&>(rule), scope, encoder)
             : EncodePlain(rule, scope, encoder);
}

}  // namespace harmonium::constraints
