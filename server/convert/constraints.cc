#include <array>
#include <cmath>
#include <memory>
#include <utility>

#include "core/base/text.h"
#include "core/constraints/model/kinds/all_different.h"
#include "core/constraints/model/kinds/clause.h"
#include "core/constraints/model/kinds/comparison.h"
#include "core/constraints/model/kinds/conditional.h"
#include "core/constraints/model/kinds/linear.h"
#include "core/constraints/model/kinds/linear_cost.h"
#include "core/constraints/model/kinds/pairwise.h"
#include "core/constraints/model/kinds/sequence.h"
#include "core/constraints/model/kinds/table.h"
#include "core/constraints/portfolio/solvable.h"
#include "server/convert/problem.h"
#include "server/convert/terms.h"

namespace harmonium::convert {
namespace {

using namespace constraints;  // NOLINT(google-build-using-namespace)
using Terms = std::vector<Term>;
using RuleOrError = absl::StatusOr<Rule*>;

template <typename T>
std::vector<T> Copy(const google::protobuf::RepeatedField<T>& field) {
  return {field.begin(), field.end()};
}

// Calls add(entry, index) for each, and puts the entry's path before a refusal.
template <typename Entries, typename Add>
absl::Status ForEach(const char* field, const Entries& entries, Add add) {
  for (int k = 0; k < entries.size(); ++k) {
    const absl::Status status = add(entries[k], k);
    if (!status.ok()) return Prefixed(absl::StrCat(field, "[", k, "]."), status);
  }
  return absl::OkStatus();
}

class Converter {
 public:
  Converter(const v1::ConstraintProblem& problem, Checkpoint& checkpoint)
      : problem_(problem),
        checkpoint_(checkpoint),
        spec_(problem.objective().maximize(), checkpoint) {}

  ModelOrError Run() {
    std::vector<std::string> names;
    RETURN_IF_ERROR(ForEach("variables", problem_.variables(),
                            [&](const auto& group, int) { return AddVariables(group, names); }));
    RETURN_IF_ERROR(
        Prefixed("variables: taken together, ", CheckNames(names, names.size(), checkpoint_)));
    spec_.variables().SetNames(std::move(names));
    RETURN_IF_ERROR(AddClamps());
    RETURN_IF_ERROR(ForEach("constraints", problem_.constraints(),
                            [&](const auto& each, int k) { return AddConstraint(each, k); }));
    RETURN_IF_ERROR(Prefixed("objective.", AddObjective(problem_.objective())));
    return constraints::Solvable(std::move(spec_));
  }

 private:
  absl::StatusOr<const Domain*> ToDomain(const v1::Variables& group) {
    Variables& variables = spec_.variables();
    if (group.has_range()) {
      return Prefixed("range: ", variables.Range(group.range().min(), group.range().max()));
    }
    if (!group.has_list()) return variables.Range(0, 1);
    std::vector<Meaning> meanings(group.list().numbers().begin(), group.list().numbers().end());
    if (!meanings.empty() && !group.list().labels().empty()) {
      return Invalid("list: has both numbers and labels");
    }
    for (const std::string& label : group.list().labels()) {
      RETURN_IF_ERROR(checkpoint_.Pass(100));
      meanings.push_back(variables.Label(label));
    }
    return Prefixed("list: ", variables.List(std::move(meanings)));
  }

  absl::Status AddVariables(const v1::Variables& group, std::vector<std::string>& names) {
    const size_t count = group.names().empty() ? group.count() : group.names_size();
    if (count == 0) return Invalid("names: give names, or a count");
    if (group.count() != 0 && group.count() != count) {
      return Invalid("count: is ", group.count(), ", but there are ", count, " names");
    }
    ASSIGN_OR_RETURN(const Domain* domain, ToDomain(group));
    RETURN_IF_ERROR(Prefixed("count: ", spec_.variables().Add(domain, count)));
    names.insert(names.end(), group.names().begin(), group.names().end());
    if (!names.empty() && names.size() != spec_.variables().size()) {
      return Invalid("names: either all variables have names, or none has");
    }
    return checkpoint_.Pass(300 + 30 * static_cast<Ticks>(count));
  }

  absl::Status AddClamps() {
    ASSIGN_OR_RETURN(
        const Terms clamps,
        reader_.Settings(problem_.clamps(), problem_.packed_clamps(), "clamps", "packed_clamps"));
    for (size_t k = 0; k < clamps.size(); ++k) {
      const absl::Status status = spec_.Clamp(clamps[k].variable, clamps[k].value);
      if (!status.ok()) return Invalid("clamps[", k, "]: ", status.message());
    }
    return absl::OkStatus();
  }

  absl::Status AddConstraint(const v1::Constraint& constraint, uint32_t index) {
    ASSIGN_OR_RETURN(Terms terms, reader_.Terms(constraint.over(), constraint.packed()));
    ASSIGN_OR_RETURN(Rule * rule, ToRule(constraint, terms));
    if (!constraint.only_if().empty() || constraint.has_packed_only_if()) {
      ASSIGN_OR_RETURN(const Terms conditions,
                       reader_.Terms(constraint.only_if(), constraint.packed_only_if(), "only_if",
                                     "packed_only_if"));
      if (!conditions.empty()) rule = spec_.Make<Conditional>(rule, conditions.size());
      terms.append_range(conditions);
    }
    if (!std::isfinite(constraint.weight())) {
      return Invalid("weight: is not a finite number; leave it out for a hard constraint");
    }
    if (!constraint.name().empty()) spec_.Name(index, constraint.name());
    const double usual = constraint.has_cost_table() ? 1 : kHard;
    return spec_.Add(rule, terms, constraint.has_weight() ? constraint.weight() : usual, {index});
  }

  RuleOrError ToRule(const v1::Constraint& constraint, const Terms& terms) {
    const bool needs_terms = !constraint.has_clause() && !constraint.has_linear();
    if (constraint.kind_case() != v1::Constraint::KIND_NOT_SET && needs_terms && terms.empty()) {
      return Invalid("over: has no variables");
    }
    switch (constraint.kind_case()) {
      case v1::Constraint::kClause:
        return clause_;
      case v1::Constraint::kLinear:
        return ToLinear(constraint.linear());
      case v1::Constraint::kEqual:
        return spec_.Make<Comparison>(true, Copy(constraint.equal().offsets()));
      case v1::Constraint::kNotEqual:
        return spec_.Make<Comparison>(false, Copy(constraint.not_equal().offsets()));
      case v1::Constraint::kAllDifferent:
        return spec_.Make<AllDifferent>(Copy(constraint.all_different().offsets()));
      case v1::Constraint::kAllowed:
        return Prefixed("allowed.", ToTable(constraint.allowed(), terms, /*amount=*/0));
      case v1::Constraint::kForbidden:
        return Prefixed("forbidden.", ToTable(constraint.forbidden(), terms, /*amount=*/1));
      case v1::Constraint::kCostTable: {
        const auto& table = constraint.cost_table();
        ASSIGN_OR_RETURN(Values tuples,
                         Prefixed("cost_table.tuples.", reader_.Tuples(table.tuples(), terms)));
        return spec_.Make<Table>(std::move(tuples), Copy(table.costs()), table.default_cost());
      }
      case v1::Constraint::kSequence:
        return Prefixed("sequence.", ToSequence(constraint.sequence(), terms.front()));
      case v1::Constraint::KIND_NOT_SET:
        break;
    }
    return Invalid("kind: none is given, such as clause or linear");
  }

  RuleOrError ToLinear(const v1::Constraint::Linear& linear) {
    if (linear.has_equals() == (linear.has_at_least() || linear.has_at_most())) {
      return Invalid("linear: give either equals, or at_least or at_most or both");
    }
    if (!std::isfinite(linear.equals() + linear.at_least() / 2 + linear.at_most() / 2)) {
      return Invalid("linear: a bound is not a finite number");
    }
    Interval bounds{linear.has_at_least() ? linear.at_least() : -kInfinity,
                    linear.has_at_most() ? linear.at_most() : kInfinity};
    if (linear.has_equals()) bounds = {linear.equals(), linear.equals()};
    return spec_.Make<Linear>(Copy(linear.coefficients()), bounds.least, bounds.most);
  }

  RuleOrError ToTable(const v1::ValueList& list, const Terms& terms, double amount) {
    ASSIGN_OR_RETURN(Values tuples, reader_.Tuples(list, terms));
    std::vector<double> amounts(tuples.size() / terms.size(), amount);
    return spec_.Make<Table>(std::move(tuples), std::move(amounts), 1 - amount);
  }

  RuleOrError ToSequence(const v1::Constraint::Sequence& sequence, Term first) {
    std::vector<RunLimits> runs;
    RETURN_IF_ERROR(ForEach("runs", sequence.runs(), [&](const auto& run, int) -> absl::Status {
      ASSIGN_OR_RETURN(Values values, Prefixed("of.", reader_.Tuples(run.of(), {&first, 1})));
      runs.push_back(
          {std::move(values), run.shortest(), run.has_longest() ? run.longest() : UINT32_MAX});
      return absl::OkStatus();
    }));
    ASSIGN_OR_RETURN(const Values pairs, Prefixed("forbidden_successions.",
                                                  reader_.Tuples(sequence.forbidden_successions(),
                                                                 std::array{first, first})));
    std::vector<Sequence::Succession> forbidden;
    for (size_t k = 0; k < pairs.size(); k += 2) forbidden.emplace_back(pairs[k], pairs[k + 1]);
    return spec_.Make<Sequence>(std::move(runs), std::move(forbidden), sequence.open_ends());
  }

  absl::Status AddObjective(const v1::Objective& objective) {
    ASSIGN_OR_RETURN(const Terms terms, reader_.Terms(objective.over(), objective.packed()));
    // The special searches look for a model that is all of one shape, so no empty part is added.
    if (!terms.empty() || !objective.coefficients().empty() || objective.offset() != 0) {
      RETURN_IF_ERROR(spec_.AddToObjective(
          spec_.Make<LinearCost>(Copy(objective.coefficients()), objective.offset()), terms));
    }
    RETURN_IF_ERROR(ForEach("pairwise", objective.pairwise(),
                            [&](const auto& part, int) { return AddPairwise(part); }));
    return ForEach("distinct", objective.distinct(), [&](const auto& part, int) -> absl::Status {
      ASSIGN_OR_RETURN(const Terms over, reader_.Terms(part.over(), part.packed()));
      return spec_.AddToObjective(spec_.Make<DistinctValues>(), over,
                                  part.has_cost() ? part.cost() : 1);
    });
  }

  absl::Status AddPairwise(const v1::Objective::Pairwise& part) {
    ASSIGN_OR_RETURN(const Terms terms, reader_.Terms(part.over(), part.packed()));
    const size_t count = part.flows_size();
    std::vector<Pairwise::Flow> flows;
    if (part.from().empty() && part.to().empty() && count > 0) {
      if (count != terms.size() * terms.size()) {
        return Invalid("flows: has ", count, " entries, but ", terms.size(), " variables need ",
                       terms.size() * terms.size());
      }
      flows = Pairwise::FlowsOf({part.flows().data(), count}, terms.size());
    } else if (part.from_size() != part.flows_size() || part.to_size() != part.flows_size()) {
      return Invalid("flows: has ", count, " entries, from has ", part.from_size(), " and to has ",
                     part.to_size());
    }
    for (int k = 0; k < part.from_size(); ++k)
      flows.push_back({part.from(k), part.to(k), part.flows(k)});
    return spec_.AddToObjective(spec_.Make<Pairwise>(std::move(flows), Copy(part.distances())),
                                terms);
  }

  const v1::ConstraintProblem& problem_;
  Checkpoint& checkpoint_;
  Spec spec_;
  TermReader reader_{spec_.variables(), checkpoint_};
  Rule* clause_ = spec_.Make<Clause>();
};

}  // namespace

ModelOrError ToModel(const v1::ConstraintProblem& problem, Checkpoint& checkpoint) {
  return Converter(problem, checkpoint).Run();
}

}  // namespace harmonium::convert
