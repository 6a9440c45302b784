#include "core/constraints/model/model.h"

#include <algorithm>
#include <cmath>

#include "core/base/audit.h"
#include "core/base/text.h"

namespace harmonium::constraints {

std::vector<Term> Spec::EveryVariable() const {
  std::vector<Term> terms(variables_.size());
  for (uint32_t variable = 0; variable < terms.size(); ++variable)
    terms[variable].variable = variable;
  return terms;
}

absl::Status Spec::Clamp(uint32_t variable, int32_t value) {
  if (clamps_.emplace(variable, value).first->second == value) return absl::OkStatus();
  return Invalid(variables_.Describe(variable), " is clamped to two values");
}

absl::Status Spec::Add(Rule* rule, std::span<const Term> terms, double weight, Origin origin) {
  if (std::isnan(weight) || weight < 0) return Invalid("weight: must be zero or more");
  return Append(rule, terms, weight, origin);
}

absl::Status Spec::AddToObjective(Rule* rule, std::span<const Term> terms, double factor) {
  if (!std::isfinite(factor)) return Invalid("cost: is not a finite number");
  return Append(rule, terms, maximize_ ? -factor : factor, {Constraint::kObjective});
}

absl::Status Spec::Reserve(size_t more_terms) const {
  return checkpoint_->Reserve(200.0 * variables_.size() +
                              70.0 * (terms_.size() + derived_terms_ + more_terms) +
                              130.0 * constraints_.size());
}

absl::Status Spec::Append(Rule* rule, std::span<const Term> terms, double weight, Origin origin) {
  if (terms_.size() + terms.size() > kMostTerms) {
    return Invalid("over: the problem passes the limit of ", kMostTerms, " terms");
  }
  const Scope scope{variables_, terms};
  RETURN_IF_ERROR(rule->Bind(scope, *checkpoint_));
  RETURN_IF_ERROR(checkpoint_->Pass(20 + 10 * static_cast<Ticks>(terms.size())));
  derived_terms_ += rule->derived_terms(scope);
  if (weight == 0) return absl::OkStatus();
  if (constraints_.size() % 1024 == 0 || terms.size() > 1024)
    RETURN_IF_ERROR(Reserve(terms.size()));
  if (weight != kHard) {
    const Interval bounds = rule->Bounds(scope);
    const auto [least, most] = std::minmax({weight * bounds.least, weight * bounds.most});
    energy_ = {energy_.least + least, energy_.most + most};
    magnitude_ += std::max(-least, most);
    if (!std::isless(magnitude_, 0x1p53)) {
      return Invalid("weight: the costs could add up to 2^53 or more, where sums are not exact");
    }
  }
  constraints_.push_back({rule, weight, static_cast<uint32_t>(terms_.size()),
                          static_cast<uint32_t>(terms.size()), origin});
  terms_.insert(terms_.end(), terms.begin(), terms.end());
  evaluation_cost_ += rule->cost(scope);
  return absl::OkStatus();
}

void ConstraintModel::AddScore(const Constraint& constraint, const Values& values,
                               Score& score) const {
  const double amount = constraint.rule->Amount(ScopeOf(constraint), values);
  if (constraint.hard()) {
    score.violation += amount;
  } else {
    score.energy += constraint.weight * amount;
  }
}

Score ConstraintModel::Evaluate(const Values& values) const {
  Score score;
  for (const Constraint& constraint : constraints()) AddScore(constraint, values, score);
  return Limited(score);
}

Task<Score> ConstraintModel::Evaluate(const Values& values, Pace& pace) const {
  Score score;
  const size_t count = constraints().size();
  co_await pace.ForEach(count, evaluation_cost() / std::max(1.0, static_cast<double>(count)) + 1,
                        [&](size_t k) { AddScore(constraints()[k], values, score); });
  co_return Limited(score);
}

bool ConstraintModel::Confirms(const Values& values, Score score) const {
  Score exact;
  for (const Constraint& constraint : constraints()) AddScore(constraint, values, exact);
  // The limit on the cost is applied to the search's own energy, which may round either way.
  return Limited({exact.violation, score.energy}).feasible() == score.feasible() &&
         AgreesUpToRounding(exact.energy, score.energy, spec_.magnitude_);
}

Breaches ConstraintModel::ListBreaches(const Values& values) const {
  constexpr size_t kMostListed = Breaches::kMostListed;
  Breaches breaches;
  std::vector<Breach> soft;
  double energy = 0;
  for (const Constraint& constraint : constraints()) {
    const double amount = constraint.rule->Amount(ScopeOf(constraint), values);
    const double cost = constraint.hard() ? 0 : constraint.weight * amount;
    energy += cost;
    const uint32_t index = constraint.origin.index;
    if (amount == 0 || index == Constraint::kObjective) continue;
    ++breaches.count;
    std::vector<Breach>& list = constraint.hard() ? breaches.listed : soft;
    if (list.size() == kMostListed) continue;
    list.push_back({index, NameOf(constraint), constraint.hard(), amount, cost});
  }
  if (energy >= spec_.cost_limit_) {
    ++breaches.count;
    breaches.listed.push_back({std::nullopt, "the upper bound on the cost", true, 1, 0});
  }
  std::ranges::move(soft, std::back_inserter(breaches.listed));
  if (breaches.listed.size() > kMostListed) breaches.listed.resize(kMostListed);
  return breaches;
}

std::string ConstraintModel::NameOf(const Constraint& constraint) const {
  const auto [index, line] = constraint.origin;
  if (const auto name = spec_.names_.find(index); name != spec_.names_.end()) return name->second;
  return line > 0 ? absl::StrCat("line ", line) : "";
}

absl::Status ConstraintModel::CheckStart(const Values& values) const {
  if (values.size() != size()) {
    return Invalid("values: has ", values.size(), " entries, but there are ", size(), " variables");
  }
  for (uint32_t i = 0; i < size(); ++i) {
    if (values[i] == kUnset) continue;
    const Domain& domain = variables()[i];
    if (!domain.Holds(values[i])) {
      return Invalid("values[", i, "]: ", values[i], " is outside ", domain.first, " to ",
                     domain.last, ", the values of ", variables().Describe(i));
    }
    if (const auto clamp = clamps().find(i);
        clamp != clamps().end() && clamp->second != values[i]) {
      return Invalid("values[", i, "]: ", variables().Describe(i), " is clamped to ",
                     clamp->second);
    }
  }
  return absl::OkStatus();
}

bool ConstraintModel::HasLabels() const {
  bool any = !variables().names().empty();
  for (uint32_t i = 0; i < size() && !any; ++i) any = !variables()[i].listed.empty();
  return any;
}

size_t ConstraintModel::label_bytes() const {
  if (!HasLabels()) return 0;
  const std::vector<std::string>& names = variables().names();
  const size_t digits = absl::StrCat(size()).size();
  size_t bytes = 0;
  for (uint32_t i = 0; i < size(); ++i)
    bytes += (names.empty() ? digits : names[i].size()) + 1 + variables()[i].longest_text;
  return bytes;
}

std::string ConstraintModel::Label(uint32_t variable, int32_t value) const {
  const std::vector<std::string>& names = variables().names();
  return absl::StrCat(names.empty() ? absl::StrCat(variable) : names[variable], "=",
                      variables().Text(variables()[variable].MeaningOf(value)));
}

std::vector<std::string> ConstraintModel::Labels(const Values& values) const {
  std::vector<std::string> labels(HasLabels() ? size() : 0);
  for (uint32_t i = 0; i < labels.size(); ++i) labels[i] = Label(i, values[i]);
  return labels;
}

}  // namespace harmonium::constraints
