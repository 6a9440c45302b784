#pragma once

#include <vector>

#include "core/base/grouped.h"
#include "core/constraints/local/assignment.h"

namespace harmonium::constraints {

// Tracks any rule, by working its amount out again.
class Recounts {
 public:
  void Add(const Rule& rule, const Scope& scope, double weight, Assignment& assignment) {
    const double amount = rule.Amount(scope, assignment.now);
    items_.push_back(
        {&rule, scope.terms, rule.cost(scope),
         assignment.violations.Open(Tracker::kRecounts, items_.size(), weight, amount)});
  }

  Task<> Index(const Assignment& assignment, Pace& pace) {
    const auto emit = [this](size_t item, auto add) {
      for (const Term& term : items_[item].terms) add(term.variable, static_cast<uint32_t>(item));
    };
    return items_of_.Build(assignment.now.size(), items_.size(), emit, pace);
  }

  bool Watches(uint32_t variable) const { return !items_of_[variable].empty(); }

  template <bool kCommit>
  void Walk(Assignment& assignment, Delta& delta) {
    ++walks_;
    for (const uint32_t variable : assignment.moved) {
      for (const uint32_t index : items_of_[variable]) {
        Item& item = items_[index];
        if (std::exchange(item.last_walk, walks_) == walks_) continue;
        assignment.violations.Post<kCommit>(
            item.entry, item.rule->Amount({assignment.variables, item.terms}, assignment.next),
            delta);
        assignment.ticks += item.cost;
      }
    }
  }

  Change RepairMove(uint32_t item, Assignment& assignment, Random& random) const {
    const std::span<const Term> terms = items_[item].terms;
    if (terms.empty()) return {0, assignment.now[0]};
    return assignment.AnyChange(terms[random.Below(terms.size())].variable, random);
  }

 private:
  struct Item {
    const Rule* rule;
    std::span<const Term> terms;
    Ticks cost;
    uint32_t entry;
    uint64_t last_walk = 0;
  };

  std::vector<Item> items_;
  Grouped<uint32_t> items_of_;
  uint64_t walks_ = 0;
};

}  // namespace harmonium::constraints
