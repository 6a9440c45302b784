#include "core/constraints/model/kinds/table.h"

#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "core/constraints/model/kinds/clause.h"

namespace harmonium::constraints {
namespace {

template <typename ValueAt>
size_t CellOf(const Scope& scope, ValueAt value_at) {
  size_t cell = 0;
  for (size_t k = 0; k < scope.size(); ++k) {
    cell = cell * scope.domain(k).size() + (value_at(k) - scope.domain(k).first);
  }
  return cell;
}

}  // namespace

absl::Status Table::Bind(const Scope& scope, Checkpoint& checkpoint) {
  RETURN_IF_ERROR(scope.ExpectNoTests());
  width_ = scope.size();
  if (tuples_.size() != amounts_.size() * width_) {
    return Invalid("cost_table.costs: has ", amounts_.size(), " entries, but there are ",
                   tuples_.size() / std::max<size_t>(1, width_), " tuples");
  }
  if (!std::isfinite(otherwise_)) return Invalid("cost_table.default_cost: is not a finite number");
  return Index(scope, checkpoint);
}

absl::Status Table::Index(const Scope& scope, Checkpoint& checkpoint) {
  double combinations = 1;
  for (size_t k = 0; k < width_; ++k) combinations *= static_cast<double>(scope.domain(k).size());
  if (combinations <= 64 + 24 * static_cast<double>(amounts_.size())) {
    dense_.assign(static_cast<size_t>(combinations), NAN);
  }
  bounds_ = {kInfinity, -kInfinity};
  const auto cover = [&](double amount) {
    bounds_ = {std::min(bounds_.least, amount), std::max(bounds_.most, amount)};
  };
  double listed = 0;
  for (uint32_t row = 0; row < amounts_.size(); ++row) {
    RETURN_IF_ERROR(checkpoint.Pass(cost(scope)));
    const double amount = amounts_[row];
    if (!std::isfinite(amount))
      return Invalid("cost_table.costs[", row, "]: is not a finite number");
    const Tuple tuple = TupleAt(row);
    double& known = dense_.empty() ? sparse_.try_emplace({tuple.data(), width_}, NAN).first->second
                                   : dense_[CellOf(scope, [&](size_t k) { return tuple[k]; })];
    if (known == amount) continue;
    if (!std::isnan(known)) {
      return Invalid("cost_table.costs[", row, "]: its tuple is already listed with another cost");
    }
    known = amount;
    cover(amount);
    ++listed;
    if (amount != otherwise_) rows_.push_back(row);
  }
  if (listed < combinations) cover(otherwise_);
  std::ranges::replace_if(dense_, [](double amount) { return std::isnan(amount); }, otherwise_);
  return absl::OkStatus();
}

double Table::Amount(const Scope& scope, const Values& values) const {
  const auto value_at = [&](size_t k) { return values[scope.variable(k)]; };
  if (!dense_.empty()) return dense_[CellOf(scope, value_at)];
  absl::InlinedVector<int32_t, 16> tuple;
  for (size_t k = 0; k < width_; ++k) tuple.push_back(value_at(k));
  const auto found = sparse_.find(absl::MakeConstSpan(tuple));
  return found == sparse_.end() ? otherwise_ : found->second;
}

std::vector<Term> Table::Avoiding(const Scope& scope, Tuple tuple) {
  std::vector<Term> tests(scope.size());
  for (size_t k = 0; k < tests.size(); ++k) tests[k] = {scope.variable(k), Term::kIsNot, tuple[k]};
  return tests;
}

}  // namespace harmonium::constraints
