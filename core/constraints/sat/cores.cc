#include "core/constraints/sat/cores.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/tuning.h"

namespace harmonium::constraints {
namespace {

struct Tuning {
  static constexpr const char* kName = "maxsat.cores";

  // A larger core is used as it is.
  OURS(size_t, largest_to_shrink, 300);
  // The conflicts allowed for showing that a core can do without one literal.
  OURS(int, shrinking_conflicts, 100);
  // Each stratum reaches down to its heaviest weight divided by this.
  OURS(double, stratum_ratio, 2);
};
const Tuning kTuning;

}  // namespace

using enum Oracle::Answer;

Cores::Cores(Oracle& oracle, const Cnf& cnf, std::function<void()> on_model, double& lower_bound)
    : oracle_(oracle), on_model_(std::move(on_model)), lower_bound_(lower_bound) {
  lower_bound_ = cnf.constant;
  for (size_t index = cnf.hard_part; index < cnf.size() && oracle.alive(); ++index) {
    std::vector<Literal> clause(cnf[index].begin(), cnf[index].end());
    const double weight = cnf.weights[index];
    if (weight != kHard) {
      const bool unit = clause.size() == 1;
      if (!unit) clause.push_back(oracle.Fresh());
      AddSoft({unit ? clause.back() : -clause.back(), weight});
      if (weight != std::floor(weight)) tolerance_ = std::max(tolerance_, 1e-14 * weight);
      if (unit) continue;
    }
    oracle.Add(clause);
  }
  LowerStratum();
}

void Cores::AddSoft(const SoftLiteral& soft) {
  const auto [place, is_new] = places_.emplace(soft.literal, softs_.size());
  if (is_new) {
    softs_.push_back(soft);
    oracle_.solver().freeze(soft.literal);
  } else {
    softs_[place->second].weight += soft.weight;
  }
  oracle_.Spend(60);
}

Oracle::Answer Cores::Optimize(const double& upper_bound) {
  std::vector<Literal> assumed;
  while (lower_bound_ < upper_bound) {
    assumed.clear();
    for (const SoftLiteral& soft : softs_) {
      if (soft.weight >= stratum_) assumed.push_back(soft.literal);
    }
    oracle_.Spend(static_cast<Ticks>(softs_.size()));
    const Oracle::Answer answer = oracle_.Solve(assumed);
    if (answer == kUnknown) return answer;
    if (answer == kSatisfiable) {
      on_model_();
      if (pending_.empty() && !LowerStratum()) return answer;
      CountPending();
      Harden(upper_bound);
      continue;
    }
    std::erase_if(assumed, [&](Literal literal) { return !oracle_.solver().failed(literal); });
    Shrink(assumed);
    if (assumed.empty()) break;
    Pay(assumed);
  }
  return kUnsatisfiable;
}

// Tries each literal's removal briefly, the lightest first.
void Cores::Shrink(std::vector<Literal>& core) {
  if (core.size() > kTuning.largest_to_shrink) return;
  std::ranges::stable_sort(core, std::greater(),
                           [&](Literal literal) { return softs_[places_[literal]].weight; });
  for (size_t needed = 0; core.size() > std::max<size_t>(needed, 2);) {
    const Literal last = core.back();
    core.pop_back();
    if (oracle_.Solve(core, kTuning.shrinking_conflicts) == kUnsatisfiable) {
      core.erase(std::remove_if(core.begin() + needed, core.end(),
                                [&](Literal literal) { return !oracle_.solver().failed(literal); }),
                 core.end());
    } else {
      core.insert(core.begin(), last);
      ++needed;
    }
  }
}

void Cores::Pay(std::vector<Literal> core) {
  double least = kInfinity;
  for (const Literal literal : core) least = std::min(least, softs_[places_[literal]].weight);
  lower_bound_ += least;
  for (Literal& literal : core) {
    SoftLiteral& soft = softs_[places_[literal]];
    soft.weight = soft.weight - least <= tolerance_ ? 0 : soft.weight - least;
    literal = -literal;
  }
  oracle_.Add(core);
  pending_.push_back({std::move(core), least});
}

// The bound has paid for one broken literal of each core. A new soft literal on the core's
// totalizer charges for a second, and so on.
void Cores::CountPending() {
  const auto soft_below = [&](Totalizer* totalizer, size_t count, double weight) {
    if (count <= totalizer->size()) {
      AddSoft({-totalizer->AtLeast(count, oracle_), weight, totalizer, count});
    }
  };
  for (const auto& [literals, weight] : std::exchange(pending_, {})) {
    for (const Literal literal : literals) {
      const SoftLiteral paid = softs_[places_[-literal]];
      if (paid.totalizer != nullptr) soft_below(paid.totalizer, paid.count + 1, weight);
    }
    if (literals.size() > 1) soft_below(&totalizers_.emplace_back(literals), 2, weight);
  }
}

bool Cores::LowerStratum() {
  double heaviest = 0;
  for (const SoftLiteral& soft : softs_) {
    if (soft.weight < stratum_) heaviest = std::max(heaviest, soft.weight);
  }
  if (heaviest > 0) stratum_ = heaviest / kTuning.stratum_ratio;
  return heaviest > 0;
}

// A soft literal that would cost more than the gap must hold in any better solution.
void Cores::Harden(double upper_bound) {
  for (SoftLiteral& soft : softs_) {
    if (soft.weight == 0 || lower_bound_ + soft.weight < upper_bound) continue;
    oracle_.Add({soft.literal});
    soft.weight = 0;
  }
}

}  // namespace harmonium::constraints
