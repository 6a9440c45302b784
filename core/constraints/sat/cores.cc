// One wish of each core has been paid for. The new wishes charge for a second. ==> // The bound has
// paid for one broken literal of each core. A new soft literal on the core's\n// totalizer charges
// for a second, and so on.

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

Cores::Cores(Oracle& oracle, const Cnf& cnf, std::function<void()> on_model, double& bound)
    : oracle_(oracle), on_model_(std::move(on_model)), bound_(bound) {
  bound_ = cnf.constant;
  for (size_t index = cnf.hard_part; index < cnf.size() && oracle.alive(); ++index) {
    std::vector<Literal> clause(cnf[index].begin(), cnf[index].end());
    const double weight = cnf.weights[index];
    if (weight != kHard) {
      const bool unit = clause.size() == 1;
      if (!unit) clause.push_back(oracle.Fresh());
      AddWish({unit ? clause.back() : -clause.back(), weight});
      if (weight != std::floor(weight)) dust_ = std::max(dust_, 1e-14 * weight);
      if (unit) continue;
    }
    oracle.Add(clause);
  }
  LowerLevel();
}

void Cores::AddWish(const Wish& wish) {
  const auto [place, is_new] = places_.emplace(wish.literal, wishes_.size());
  if (is_new) {
    wishes_.push_back(wish);
    oracle_.solver().freeze(wish.literal);
  } else {
    wishes_[place->second].weight += wish.weight;
  }
  oracle_.Spend(60);
}

Oracle::Answer Cores::Optimize(const double& ceiling) {
  std::vector<Literal> assumed;
  while (bound_ < ceiling) {
    assumed.clear();
    for (const Wish& wish : wishes_) {
      if (wish.weight >= level_) assumed.push_back(wish.literal);
    }
    oracle_.Spend(static_cast<Ticks>(wishes_.size()));
    const Oracle::Answer answer = oracle_.Solve(assumed);
    if (answer == kUnknown) return answer;
    if (answer == kSatisfiable) {
      on_model_();
      if (pending_.empty() && !LowerLevel()) return answer;
      CountPending();
      Harden(ceiling);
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
                           [&](Literal literal) { return wishes_[places_[literal]].weight; });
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
  for (const Literal literal : core) least = std::min(least, wishes_[places_[literal]].weight);
  bound_ += least;
  for (Literal& literal : core) {
    Wish& wish = wishes_[places_[literal]];
    wish.weight = wish.weight - least <= dust_ ? 0 : wish.weight - least;
    literal = -literal;
  }
  oracle_.Add(core);
  pending_.push_back({std::move(core), least});
}

// One wish of each core has been paid for. The new wishes charge for a second.
void Cores::CountPending() {
  const auto wish_below = [&](Totalizer* totalizer, size_t count, double weight) {
    if (count <= totalizer->size()) {
      AddWish({-totalizer->AtLeast(count, oracle_), weight, totalizer, count});
    }
  };
  for (const auto& [literals, weight] : std::exchange(pending_, {})) {
    for (const Literal literal : literals) {
      const Wish paid = wishes_[places_[-literal]];
      if (paid.totalizer != nullptr) wish_below(paid.totalizer, paid.count + 1, weight);
    }
    if (literals.size() > 1) wish_below(&totalizers_.emplace_back(literals), 2, weight);
  }
}

bool Cores::LowerLevel() {
  double heaviest = 0;
  for (const Wish& wish : wishes_) {
    if (wish.weight < level_) heaviest = std::max(heaviest, wish.weight);
  }
  if (heaviest > 0) level_ = heaviest / kTuning.stratum_ratio;
  return heaviest > 0;
}

// A wish that would cost more than the gap must hold in any better solution.
void Cores::Harden(double ceiling) {
  for (Wish& wish : wishes_) {
    if (wish.weight == 0 || bound_ + wish.weight < ceiling) continue;
    oracle_.Add({wish.literal});
    wish.weight = 0;
  }
}

}  // namespace harmonium::constraints
