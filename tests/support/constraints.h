#pragma once

#include <algorithm>
#include <memory>
#include <numeric>
#include <vector>

#include "core/anneal/random.h"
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
#include "gtest/gtest.h"
#include "tests/support/runs.h"

namespace harmonium::constraints {

enum class Kind : uint8_t {
  kClause,
  kLinear,
  kComparison,
  kAllDifferent,
  kTable,
  kSequence,
  kLinearCost,
  kPairwise,
  kDistinctValues,
  kAny,
};

struct Shape {
  Kind kind = Kind::kAny;
  int variables = 6;
  int constraints = 5;
  bool booleans_only = false;
  bool conditions = false;  // On half of the constraints.
};

// Models with whole-number costs, so that every comparison can be exact. Half of the variables
// share a domain, for the kinds that need one.
class ModelMaker {
 public:
  ModelMaker(Shape shape, uint64_t seed)
      : shape_(shape), random_(seed), spec_(random_.Below(4) == 0, checkpoint_) {}

  std::shared_ptr<const ConstraintModel> Make() && {
    const Domain* shared = AnyDomain();
    for (int k = 0; k < shape_.variables; ++k) {
      const Domain* domain = k < alike() ? shared : AnyDomain();
      EXPECT_TRUE(spec_.variables().Add(domain, 1).ok());
      if (random_.Below(12) == 0) spec_.Clamp(k, AnyValue(k)).IgnoreError();
    }
    for (; index_ < static_cast<uint32_t>(shape_.constraints); ++index_) {
      const auto any = static_cast<Kind>(random_.Below(static_cast<int>(Kind::kAny)));
      const absl::Status status = Add(shape_.kind == Kind::kAny ? any : shape_.kind);
      EXPECT_TRUE(status.ok()) << status;
    }
    return std::make_shared<ConstraintModel>(std::move(spec_));
  }

 private:
  int alike() const { return (shape_.variables + 1) / 2; }
  int Between(int least, int most) {
    return least + static_cast<int>(random_.Below(most - least + 1));
  }
  int32_t AnyValue(uint32_t variable) {
    return Between(spec_.variables()[variable].first, spec_.variables()[variable].last);
  }

  template <typename T = double>
  std::vector<T> Numbers(size_t count, int least, int most) {
    std::vector<T> numbers(count);
    for (T& number : numbers) number = Between(least, most);
    return numbers;
  }

  const Domain* AnyDomain() {
    const int first = Between(-2, 1);
    const uint32_t choice = shape_.booleans_only ? 0 : random_.Below(5);
    if (choice == 0) return *spec_.variables().Range(0, 1);
    if (choice == 1) return *spec_.variables().List({first + 2, first, first + 900});
    return *spec_.variables().Range(first, first + Between(0, 3));
  }

  // They may repeat a variable.
  std::vector<Term> AnyTerms(int count, uint32_t tests_in_four) {
    std::vector<Term> terms(count);
    for (Term& term : terms) {
      term.variable = random_.Below(shape_.variables);
      if (random_.Below(4) >= tests_in_four) continue;
      term = {term.variable, random_.Coin() ? Term::kIs : Term::kIsNot, AnyValue(term.variable)};
    }
    return terms;
  }

  std::vector<Term> AlikeTerms() {
    std::vector<Term> terms = spec_.EveryVariable();
    terms.resize(alike());
    random_.Shuffle(terms);
    return terms;
  }

  std::vector<int32_t> AnyOffsets(size_t count) {
    return Numbers<int32_t>(random_.Coin() ? count : 0, -1, 1);
  }

  absl::Status Constrain(Rule* rule, const std::vector<Term>& terms) {
    return Constrain(rule, terms, random_.Below(3) == 0 ? kHard : Between(1, 9));
  }

  absl::Status Constrain(Rule* rule, std::vector<Term> terms, double weight) {
    if (shape_.conditions && random_.Coin()) {
      const int count = Between(1, 2);
      terms.append_range(AnyTerms(count, 4));
      rule = spec_.Make<Conditional>(rule, count);
    }
    return spec_.Add(rule, terms, weight, {index_});
  }

  absl::Status Add(Kind kind) {
    const int count = Between(1, 4);
    switch (kind) {
      case Kind::kClause:
        return Constrain(spec_.Make<Clause>(), AnyTerms(count, 4));
      case Kind::kLinear:
        return AddLinear(count + 1);
      case Kind::kComparison:
        return Constrain(spec_.Make<Comparison>(random_.Below(3) == 0, AnyOffsets(2)),
                         AnyTerms(2, 0));
      case Kind::kAllDifferent:
        return Constrain(spec_.Make<AllDifferent>(AnyOffsets(count)), AnyTerms(count, 0));
      case Kind::kTable:
        return AddTable(AnyTerms(count, 0));
      case Kind::kSequence:
        return AddSequence();
      case Kind::kLinearCost:
        return spec_.AddToObjective(spec_.Make<LinearCost>(Numbers(count, -9, 9), 3),
                                    AnyTerms(count, 2));
      case Kind::kPairwise: {
        const int64_t values = spec_.variables()[0].size();
        const auto flows = Pairwise::FlowsOf(Numbers(alike() * alike(), -1, 3), alike());
        return spec_.AddToObjective(spec_.Make<Pairwise>(flows, Numbers(values * values, -2, 5)),
                                    AlikeTerms());
      }
      default:
        return spec_.AddToObjective(spec_.Make<DistinctValues>(), AnyTerms(count, 0),
                                    Between(-2, 4));
    }
  }

  absl::Status AddLinear(int count) {
    const double bound = Between(-2, 3) + (random_.Below(6) == 0 ? 0.5 : 0);
    const uint32_t sides = random_.Below(5);
    Rule* rule = spec_.Make<Linear>(Numbers(random_.Coin() ? count : 0, -3, 3),
                                    sides < 2 ? -kInfinity : bound,
                                    sides > 2 ? kInfinity : bound + Between(0, 1));
    return Constrain(rule, AnyTerms(count, 2));
  }

  absl::Status AddTable(const std::vector<Term>& terms) {
    const bool has_costs = random_.Coin();
    const double otherwise = has_costs ? Between(-1, 3) : Between(0, 1);
    std::vector<int32_t> tuples;
    std::vector<double> amounts;
    for (int row = Between(0, 10); row > 0; --row) {
      int sum = 0;
      for (const Term& term : terms) sum += tuples.emplace_back(AnyValue(term.variable));
      amounts.push_back(has_costs ? sum : 1 - otherwise);
    }
    Rule* rule = spec_.Make<Table>(tuples, amounts, otherwise);
    return has_costs ? Constrain(rule, terms, 2) : Constrain(rule, terms);
  }

  absl::Status AddSequence() {
    std::vector<RunLimits> runs(Between(0, 2));
    for (RunLimits& run : runs) {
      const uint32_t shortest = Between(0, 3);
      run = {{AnyValue(0), AnyValue(0)},
             shortest,
             random_.Coin() ? UINT32_MAX : shortest + Between(0, 2)};
    }
    std::vector<Sequence::Succession> forbidden(Between(0, 2));
    for (auto& pair : forbidden) pair = {AnyValue(0), AnyValue(0)};
    return Constrain(spec_.Make<Sequence>(runs, forbidden, random_.Coin()), AlikeTerms());
  }

  Shape shape_;
  Random random_;
  Checkpoint checkpoint_;
  Spec spec_;
  uint32_t index_ = 0;
};

inline Outcome Solve(std::shared_ptr<const ConstraintModel> model, RunOptions options = {}) {
  return harmonium::Solve(Solvable(std::move(model)), std::move(options));
}

inline std::shared_ptr<const ConstraintModel> RandomModel(Shape shape, uint64_t seed) {
  return ModelMaker(shape, seed).Make();
}

template <typename Visit>
void ForEachUnclampedAssignment(const ConstraintModel& model, Visit visit) {
  Values values(model.size());
  for (size_t k = 0; k < values.size(); ++k) values[k] = model.variables()[k].first;
  for (size_t k = 0;; k = 0) {
    visit(values);
    for (; k < values.size() && values[k] == model.variables()[k].last; ++k) {
      values[k] = model.variables()[k].first;
    }
    if (k == values.size()) return;
    ++values[k];
  }
}

// Visits every assignment that keeps the clamps.
template <typename Visit>
void ForEachAssignment(const ConstraintModel& model, Visit visit) {
  ForEachUnclampedAssignment(model, [&](const Values& values) {
    if (model.CheckStart(values).ok()) visit(values);
  });
}

// The energies of all feasible assignments, from the lowest.
inline std::vector<double> FeasibleEnergies(const ConstraintModel& model) {
  std::vector<double> energies;
  ForEachAssignment(model, [&](const Values& values) {
    if (const Score score = model.Evaluate(values); score.feasible())
      energies.push_back(score.energy);
  });
  std::ranges::sort(energies);
  return energies;
}

}  // namespace harmonium::constraints
