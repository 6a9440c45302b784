#pragma once

#include <utility>

#include "core/constraints/kinds/all_different.h"
#include "core/constraints/kinds/clause.h"
#include "core/constraints/kinds/comparison.h"
#include "core/constraints/kinds/linear.h"
#include "core/constraints/kinds/linear_cost.h"
#include "core/constraints/kinds/pairwise.h"
#include "core/constraints/kinds/sequence.h"
#include "core/constraints/kinds/table.h"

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
