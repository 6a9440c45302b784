#pragma once

#include "core/constraints/model/rule.h"

namespace harmonium::constraints {

// At least one test holds. A Boolean variable by itself is the test that it is 1.
class Clause final : public Rule {
 public:
  RuleKind kind() const override { return RuleKind::kClause; }

  static Term AsTest(Term term) {
    return term.test == Term::kItself ? Term{term.variable, Term::kIs, 1} : term;
  }

  absl::Status Bind(const Scope& scope, Checkpoint& checkpoint) override;
  double Amount(const Scope& scope, const Values& values) const override;
};

}  // namespace harmonium::constraints
