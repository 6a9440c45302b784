#pragma once

#include <utility>

#include "core/constraints/model/kinds/all_different.h"
#include "core/constraints/model/kinds/clause.h"
#include "core/constraints/model/kinds/comparison.h"
#include "core/constraints/model/kinds/conditional.h"
#include "core/constraints/model/kinds/linear.h"
#include "core/constraints/model/kinds/linear_cost.h"
#include "core/constraints/model/kinds/pairwise.h"
#include "core/constraints/model/kinds/sequence.h"
#include "core/constraints/model/kinds/table.h"

namespace harmonium::constraints {

// Calls visit with the rule as its own kind. This is how a back end reads the model.
template <typename Visitor>
decltype(auto) Visit(const Rule& rule, Visitor visit) {
  switch (rule.kind()) {
    case RuleKind::kAllDifferent:
      return visit(static_cast<const AllDifferent&>(rule));
    case RuleKind::kDistinctValues:
      return visit(static_cast<const DistinctValues&>(rule));
    case RuleKind::kClause:
      return visit(static_cast<const Clause&>(rule));
    case RuleKind::kComparison:
      return visit(static_cast<const Comparison&>(rule));
    case RuleKind::kConditional:
      return visit(static_cast<const Conditional&>(rule));
    case RuleKind::kLinear:
      return visit(static_cast<const Linear&>(rule));
    case RuleKind::kLinearCost:
      return visit(static_cast<const LinearCost&>(rule));
    case RuleKind::kPairwise:
      return visit(static_cast<const Pairwise&>(rule));
    case RuleKind::kSequence:
      return visit(static_cast<const Sequence&>(rule));
    case RuleKind::kTable:
      return visit(static_cast<const Table&>(rule));
  }
  std::unreachable();
}

}  // namespace harmonium::constraints
