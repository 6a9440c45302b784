#pragma once

#include <utility>
#include <vector>

#include "core/constraints/model/rule.h"

namespace harmonium::constraints {

// In the objective, each flow between two variables times the distance between their values.
class Pairwise final : public Rule {
 public:
  RuleKind kind() const override { return RuleKind::kPairwise; }

  struct Flow {
    uint32_t from;  // Places in the scope.
    uint32_t to;
    double size;
  };

  // `distances` is a square, by the positions of the values in the one domain.
  Pairwise(std::vector<Flow> flows, std::vector<double> distances)
      : flows_(std::move(flows)), distances_(std::move(distances)) {}

  // The flows that aren't zero, out of a square of them.
  static std::vector<Flow> FlowsOf(std::span<const double> square, uint32_t side);

  absl::Status Bind(const Scope& scope, Checkpoint& checkpoint) override;
  double Amount(const Scope& scope, const Values& values) const override;
  Interval Bounds(const Scope& /*scope*/) const override { return bounds_; }
  Ticks cost(const Scope& /*scope*/) const override {
    return 5 + 2 * static_cast<Ticks>(flows_.size());
  }

  const std::vector<Flow>& flows() const { return flows_; }
  const std::vector<double>& distances() const { return distances_; }

 private:
  std::vector<Flow> flows_;
  std::vector<double> distances_;
  Interval bounds_;
};

}  // namespace harmonium::constraints
