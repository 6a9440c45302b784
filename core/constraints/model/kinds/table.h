#pragma once

#include <utility>
#include <vector>

#include "core/constraints/model/rule.h"

namespace harmonium::constraints {

// An amount for each listed tuple of values, and one for all the others.
class Table final : public Rule {
 public:
  RuleKind kind() const override { return RuleKind::kTable; }

  // `tuples` has them one after the other. A tuple may be repeated with the same amount.
  Table(std::vector<int32_t> tuples, std::vector<double> amounts, double otherwise)
      : tuples_(std::move(tuples)), amounts_(std::move(amounts)), otherwise_(otherwise) {}

  absl::Status Bind(const Scope& scope, Checkpoint& checkpoint) override;
  double Amount(const Scope& scope, const Values& values) const override;
  Interval Bounds(const Scope& /*scope*/) const override { return bounds_; }
  Ticks cost(const Scope& scope) const override {
    return (dense_.empty() ? 50 : 5) + 4 * static_cast<Ticks>(scope.size());
  }

  using Tuple = std::span<const int32_t>;

  Tuple TupleAt(size_t row) const { return std::span(tuples_).subspan(row * width_, width_); }

  // The clause that fails just when the variables take this tuple.
  static std::vector<Term> Avoiding(const Scope& scope, Tuple tuple);

  size_t width() const { return width_; }
  double otherwise() const { return otherwise_; }
  Interval bounds() const { return bounds_; }
  const std::vector<double>& amounts() const { return amounts_; }

  // One for each distinct tuple whose amount is not the usual one.
  const std::vector<uint32_t>& rows() const { return rows_; }

  // Every combination's amount, where they are few enough.
  const std::vector<double>& dense() const { return dense_; }

 private:
  absl::Status Index(const Scope& scope, Checkpoint& checkpoint);

  std::vector<int32_t> tuples_;
  std::vector<double> amounts_;
  double otherwise_;
  size_t width_ = 0;
  Interval bounds_;
  std::vector<uint32_t> rows_;
  std::vector<double> dense_;
  absl::flat_hash_map<absl::Span<const int32_t>, double> sparse_;  // Where dense_ is empty.
};

}  // namespace harmonium::constraints
