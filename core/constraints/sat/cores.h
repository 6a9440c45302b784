#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "core/constraints/sat/totalizer.h"

namespace harmonium::constraints {

// Raises a lower bound on the cost by finding sets of soft clauses that can't all hold, until a
// solution meets it. This is OLL (Morgado, Dodaro and Marques-Silva), heavy clauses first, and with
// the counting of a core put off until no other is left (Berg and Järvisalo).
class Cores {
 public:
  // The oracle has the hard part. `on_model` is called whenever it holds a solution, and
  // `lower_bound` is kept up to date.
  Cores(Oracle& oracle, const Cnf& cnf, std::function<void()> on_model, double& lower_bound);

  // Satisfiable once the oracle holds an optimal solution; unsatisfiable if there is none below
  // `upper_bound`, which may fall meanwhile. After more hard clauses are added, it can go on.
  Oracle::Answer Optimize(const double& upper_bound);

 private:
  // A literal that costs `weight` unless it holds.
  struct SoftLiteral {
    Literal literal;
    double weight;
    Totalizer* totalizer = nullptr;  // Where it says that fewer than `count` of these are true.
    size_t count = 0;
  };

  struct Core {
    std::vector<Literal> literals;
    double weight;
  };

  void AddSoft(const SoftLiteral& soft);
  void Shrink(std::vector<Literal>& core);
  void Pay(std::vector<Literal> core);
  void CountPending();
  bool LowerStratum();
  void Harden(double upper_bound);

  Oracle& oracle_;
  std::function<void()> on_model_;
  std::vector<SoftLiteral> softs_;
  absl::flat_hash_map<Literal, size_t> places_;
  std::deque<Totalizer> totalizers_;
  std::vector<Core> pending_;
  double& lower_bound_;
  double stratum_ = kInfinity;  // Lighter soft literals are not yet assumed.
  double tolerance_ = 0;        // What is left of a fraction that has been paid in parts.
};

}  // namespace harmonium::constraints
