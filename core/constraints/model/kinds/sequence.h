#pragma once

#include <utility>
#include <vector>

#include "core/constraints/model/rule.h"

namespace harmonium::constraints {

// Bounds on the length of each stretch of variables whose values are all among `values`.
struct RunLimits {
  std::vector<int32_t> values;
  uint32_t shortest = 0;
  uint32_t longest = UINT32_MAX;
};

// Rules for a list of variables with one domain. The amount adds up the places by which each run is
// too short or too long, and the forbidden successions.
class Sequence final : public Rule {
 public:
  RuleKind kind() const override { return RuleKind::kSequence; }

  using Succession = std::pair<int32_t, int32_t>;
  static constexpr int64_t kMostTabulatedValues = 256;

  // With `open_ends`, a run at either end may go on beyond it, and so is never too short.
  Sequence(std::vector<RunLimits> runs, std::vector<Succession> forbidden, bool open_ends)
      : runs_(std::move(runs)), forbidden_(std::move(forbidden)), open_ends_(open_ends) {}

  absl::Status Bind(const Scope& scope, Checkpoint& checkpoint) override;
  double Amount(const Scope& scope, const Values& values) const override;
  Interval Bounds(const Scope& scope) const override;
  Ticks cost(const Scope& scope) const override {
    return 5 + 6 * static_cast<Ticks>(scope.size() * (runs_.size() + 1));
  }

  const std::vector<RunLimits>& runs() const { return runs_; }
  const std::vector<Succession>& forbidden() const { return forbidden_; }
  bool open_ends() const { return open_ends_; }

  // The forbidden successions as a square of flags. Empty if there are none, or too many values.
  const std::vector<uint8_t>& banned() const { return banned_; }

 private:
  std::vector<RunLimits> runs_;
  std::vector<Succession> forbidden_;
  bool open_ends_;
  std::vector<uint8_t> banned_;
};

}  // namespace harmonium::constraints
