#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "core/constraints/sat/oracle.h"

namespace harmonium::constraints {

// Decides whether some of a model's hard constraints can hold together, by propagation, then clause
// learning, then branching. It runs inside a fiber.
class Refuter {
 public:
  using Clamp = std::pair<uint32_t, int32_t>;  // A variable and its value.

  Refuter(const ConstraintModel& model, Fiber& fiber, Borrow borrow)
      : model_(model), fiber_(fiber), borrow_(std::move(borrow)) {}

  // Once the fiber is abandoned, every answer is unknown.
  bool alive() const { return alive_; }

  // Where they can't hold, `used` marks constraints that with the clamps are enough to show it.
  Oracle::Answer Decide(const std::deque<Constraint>& constraints, const std::vector<Clamp>& clamps,
                        std::vector<bool>& used);

 private:
  template <typename T>
  std::optional<T> Run(Task<T> task);
  void Spend(Ticks ticks) { alive_ = alive_ && fiber_.Spend(ticks); }

  Oracle::Answer ByClauses(const std::deque<Constraint>& constraints, const Domains& domains,
                           std::vector<bool>& used);
  Oracle::Answer ByBranching(const std::deque<Constraint>& constraints, Domains root);

  const ConstraintModel& model_;
  Fiber& fiber_;
  Borrow borrow_;
  Pace pace_;
  bool alive_ = true;
};

}  // namespace harmonium::constraints
