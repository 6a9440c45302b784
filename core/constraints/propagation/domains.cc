// Propagation at the root: each hard constraint removes the values that it rules out, until nothing
// changes. It keeps no queue, because it runs once and a few passes nearly always settle it.

#include "core/constraints/propagation/domains.h"

#include <algorithm>
#include <cmath>

#include "core/base/audit.h"
#include "core/base/tuning.h"
#include "core/constraints/propagation/prune.h"

namespace harmonium::constraints {
namespace {

struct Tuning {
  static constexpr const char* kName = "propagation";

  // Propagation may take as long as this many evaluations of the model.
  OURS(double, most_evaluations, 8);
};
const Tuning kTuning;

}  // namespace

Task<Domains> Domains::Unclamped(const ConstraintModel& model, Pace& pace) {
  Domains domains;
  domains.entries_.reserve(model.size());
  co_await pace.ForEach(model.size(), 8, [&](size_t i) {
    domains.entries_.push_back({model.variables()[i].first, model.variables()[i].last});
  });
  co_return domains;
}

Task<Domains> Domains::Create(const ConstraintModel& model, Pace& pace) {
  Domains domains = co_await Unclamped(model, pace);
  for (const auto& [variable, value] : model.clamps()) domains.entries_[variable] = {value, value};
  co_return domains;
}

Task<bool> Domains::Propagate(const ConstraintModel& model,
                              const std::deque<Constraint>& constraints, Pace& pace,
                              std::vector<bool>* pruners) {
  const Ticks end =
      pace.spent() + kTuning.most_evaluations * model.evaluation_cost() + kTicksPerUnit;
  // Passing both ways in turn settles a chain of implications in whichever order it is listed.
  for (bool forwards = true;; forwards = !forwards) {
    const uint64_t before_pass = changes_;
    co_await pace.ForEach(constraints.size(), [&](size_t step) {
      const size_t k = forwards ? step : constraints.size() - 1 - step;
      const Constraint& constraint = constraints[k];
      if (!constraint.hard() || failed_) return 1.0;
      const uint64_t before = changes_;
      Prune(*constraint.rule, model.ScopeOf(constraint), *this);
      if (pruners != nullptr && (failed_ || changes_ > before)) (*pruners)[k] = true;
      return 2 * constraint.rule->cost(model.ScopeOf(constraint));
    });
    if (failed_ || changes_ == before_pass || pace.spent() > end) co_return !failed_;
  }
}

int32_t Domains::Nearest(uint32_t variable, int64_t value) const {
  assert(Allows(variable, high(variable)) && "both ends of a domain are always in it");
  value = std::clamp<int64_t>(value, low(variable), high(variable));
  while (!Allows(variable, value)) ++value;
  return static_cast<int32_t>(value);
}

bool Domains::AllowsAll(const Scope& scope, std::span<const int32_t> values) const {
  for (size_t k = 0; k < values.size(); ++k) {
    if (!Allows(scope.variable(k), values[k])) return false;
  }
  return true;
}

std::optional<bool> Domains::Truth(const Term& term) const {
  if (!Allows(term.variable, term.value)) return term.test == Term::kIsNot;
  if (fixed(term.variable)) return term.test == Term::kIs;
  return std::nullopt;
}

void Domains::Demand(const Term& term) {
  if (term.test == Term::kIs) {
    Restrict(term.variable, term.value, term.value);
  } else {
    Remove(term.variable, term.value);
  }
}

void Domains::Remove(uint32_t variable, int32_t value) {
  constexpr size_t kMostHoles = size_t{1} << 26;
  if (!Allows(variable, value)) return;
  Entry& entry = entries_[variable];
  if (value == entry.low) {
    Restrict(variable, value + 1, entry.high);
  } else if (value == entry.high) {
    Restrict(variable, entry.low, value - 1);
  } else {
    if (entry.origin == kNoHoles) {
      if (span(variable) > kWidestWithHoles || holes_.size() > kMostHoles) return;
      entry.origin = std::ssize(holes_) - entry.low;
      holes_.resize(holes_.size() + span(variable));
    }
    holes_[entry.origin + value] = 1;
    ++changes_;
  }
}

void Domains::Restrict(uint32_t variable, double least, double most) {
  Entry& entry = entries_[variable];
  if (least <= entry.low && most >= entry.high) return;
  auto low = static_cast<int32_t>(std::clamp<double>(std::ceil(least), entry.low, entry.high + 1));
  auto high = static_cast<int32_t>(std::clamp<double>(std::floor(most), entry.low - 1, entry.high));
  while (low <= high && !Allows(variable, low)) ++low;
  while (low <= high && !Allows(variable, high)) --high;
  if (low > high) {
    Fail();
    return;
  }
  entry.low = low;
  entry.high = high;
  ++changes_;
}

}  // namespace harmonium::constraints
