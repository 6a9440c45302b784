#include "core/constraints/model/kinds/pairwise.h"

#include <algorithm>
#include <cmath>

namespace harmonium::constraints {

std::vector<Pairwise::Flow> Pairwise::FlowsOf(std::span<const double> square, uint32_t side) {
  std::vector<Flow> flows;
  for (uint32_t cell = 0; cell < square.size(); ++cell) {
    if (square[cell] != 0) flows.push_back({cell / side, cell % side, square[cell]});
  }
  return flows;
}

absl::Status Pairwise::Bind(const Scope& scope, Checkpoint& checkpoint) {
  constexpr int64_t kMostCells = int64_t{1} << 25;
  if (scope.size() == 0) return Invalid("over: has no variables");
  RETURN_IF_ERROR(scope.ExpectOneDomain());
  const int64_t side = scope.domain(0).size();
  if (side * side != std::ssize(distances_)) {
    return Invalid("distances: has ", distances_.size(), " entries, but ", side, " values need ",
                   side * side);
  }
  if (side * std::ssize(scope.terms) > kMostCells) {
    return Invalid("over: variables times values passes the limit of ", kMostCells);
  }
  for (size_t k = 0; k < distances_.size(); ++k) {
    if (!std::isfinite(distances_[k])) return Invalid("distances[", k, "]: is not a finite number");
  }
  const auto [nearest, farthest] = std::ranges::minmax(distances_);
  for (size_t k = 0; k < flows_.size(); ++k) {
    RETURN_IF_ERROR(checkpoint.Pass(3));
    const auto& [from, to, size] = flows_[k];
    if (std::max(from, to) >= scope.size()) {
      return Invalid(from >= scope.size() ? "from[" : "to[", k, "]: ", std::max(from, to),
                     " is not a place among the ", scope.size(), " variables");
    }
    if (!std::isfinite(size)) {
      return Invalid("flows: that from ", from, " to ", to, " is not a finite number");
    }
    const auto [least, most] = std::minmax({size * nearest, size * farthest});
    bounds_ = {bounds_.least + least, bounds_.most + most};
  }
  return absl::OkStatus();
}

double Pairwise::Amount(const Scope& scope, const Values& values) const {
  const Domain& domain = scope.domain(0);
  const auto position = [&](size_t k) { return values[scope.variable(k)] - domain.first; };
  double sum = 0;
  for (const auto& [from, to, size] : flows_) {
    sum += size * distances_[position(from) * domain.size() + position(to)];
  }
  return sum;
}

}  // namespace harmonium::constraints
