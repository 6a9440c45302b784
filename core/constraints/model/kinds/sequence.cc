#include "core/constraints/model/kinds/sequence.h"

#include <algorithm>

namespace harmonium::constraints {

absl::Status Sequence::Bind(const Scope& scope, Checkpoint& /*checkpoint*/) {
  if (scope.size() == 0) return Invalid("over: a sequence needs a variable");
  RETURN_IF_ERROR(scope.ExpectOneDomain());
  for (size_t k = 0; k < runs_.size(); ++k) {
    if (runs_[k].values.empty()) return Invalid("sequence.runs[", k, "].of: has no values");
    if (runs_[k].shortest > runs_[k].longest) {
      return Invalid("sequence.runs[", k, "].shortest: is above longest");
    }
    std::ranges::sort(runs_[k].values);
  }
  std::ranges::sort(forbidden_);
  forbidden_.erase(std::unique(forbidden_.begin(), forbidden_.end()), forbidden_.end());
  const Domain& domain = scope.domain(0);
  if (forbidden_.empty() || domain.size() > kMostTabulatedValues) return absl::OkStatus();
  banned_.resize(domain.size() * domain.size());
  for (const auto& [from, to] : forbidden_) {
    banned_[(from - domain.first) * domain.size() + to - domain.first] = 1;
  }
  return absl::OkStatus();
}

double Sequence::Amount(const Scope& scope, const Values& values) const {
  const auto at = [&](size_t place) { return values[scope.variable(place)]; };
  size_t amount = 0;
  for (size_t place = 1; place < scope.size(); ++place) {
    amount += std::ranges::binary_search(forbidden_, Succession(at(place - 1), at(place))) ? 1 : 0;
  }
  for (const RunLimits& run : runs_) {
    for (size_t begin = 0, end = 0; begin < scope.size(); begin = ++end) {
      while (end < scope.size() && std::ranges::binary_search(run.values, at(end))) ++end;
      const size_t length = end - begin;
      const bool exempt = length == 0 || (open_ends_ && (begin == 0 || end == scope.size()));
      if (length < run.shortest && !exempt) amount += run.shortest - length;
      if (length > run.longest) amount += length - run.longest;
    }
  }
  return static_cast<double>(amount);
}

Interval Sequence::Bounds(const Scope& scope) const {
  double per_place = 1;
  for (const RunLimits& run : runs_) per_place += 1.0 + run.shortest;
  return {0, per_place * static_cast<double>(scope.size())};
}

}  // namespace harmonium::constraints
