#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/base/grouped.h"
#include "core/constraints/local/assignment.h"
#include "core/constraints/model/kinds/linear_form.h"
#include "core/constraints/model/rule.h"

namespace harmonium::constraints {

// Tracks linear constraints, and clauses as sums of tests. A change of value visits only the rows
// that test the old value or the new.
class Sums {
 public:
  struct Row {
    double sum;
    double pending;
    Band band;
    uint32_t entry;
    uint32_t first;
    double price = 0;  // A search may add this penalty for each unit of the sum, in or out of band.
  };

  void Add(std::span<const Addend> addends, const Band& band, double weight,
           Assignment& assignment);

  // For a band with doubt. Where the running sum can't tell whether the rule holds, the rule does.
  void AddRounded(std::span<const Addend> addends, Band band, double weight, Assignment& assignment,
                  const Rule& rule, const Scope& scope);
  void AddClause(std::span<const Term> tests, double weight, Assignment& assignment);
  Task<> Index(const Assignment& assignment, Pace& pace);
  bool Watches(uint32_t variable) const { return !UsesOf(variable).empty(); }
  Change RepairMove(uint32_t item, Assignment& assignment, Random& random) const;

  template <bool kCommit>
  void Walk(Assignment& assignment, Delta& delta) {
    uint32_t* end = touched_.data();
    const auto touch = [&](uint32_t row, double step) {
      rows_[row].pending += step;
      *end++ = row;
    };
    for (const uint32_t variable : assignment.moved) {
      const Keys keys = keys_[variable];
      const int32_t from = assignment.now[variable];
      const int32_t to = assignment.next[variable];
      for (const Use& use : uses_[keys.general]) {
        const Domain& domain = assignment.variables[variable];
        touch(use.row, addends_[use.addend].At(domain, to) - addends_[use.addend].At(domain, from));
      }
      if (keys.origin == Keys::kNone) continue;
      for (const Use& use : uses_[keys.origin + from]) touch(use.row, -use.coefficient);
      for (const Use& use : uses_[keys.origin + to]) touch(use.row, use.coefficient);
    }
    Delta found;
    for (const uint32_t index : std::span(touched_.data(), end)) {
      Row& row = rows_[index];
      found.penalty += row.price * row.pending;
      const double sum = row.sum + std::exchange(row.pending, 0);
      if constexpr (kCommit) row.sum = sum;
      if (row.band.doubt == 0) {
        assignment.violations.Post<kCommit>(row.entry, row.band.Excess(sum), found);
      } else if (std::exchange(rounded_[index].last_walk, walks_) != walks_) {
        assignment.violations.Post<kCommit>(row.entry,
                                            RoundedAmount(index, sum, kCommit, assignment), found);
      }
    }
    ++walks_;
    delta = {delta.energy + found.energy, delta.penalty + found.penalty};
    assignment.ticks += 2.5 * static_cast<Ticks>(end - touched_.data());
  }

  const std::vector<Row>& rows() const { return rows_; }
  void SetPrice(size_t row, double price) {
    rows_[row].price = price;
    priced_ = true;
  }
  bool priced() const { return priced_; }
  std::span<const Addend> AddendsOf(size_t row) const {
    return std::span(addends_).subspan(
        rows_[row].first,
        (row + 1 < rows_.size() ? rows_[row + 1].first : addends_.size()) - rows_[row].first);
  }

  struct Use {
    uint32_t row;
    uint32_t addend;
    double coefficient;
  };

  std::span<const Use> UsesOf(uint32_t variable) const {
    return uses_.Between(keys_[variable].general, keys_[variable + 1].general);
  }
  bool CountsItsNumber(uint32_t variable) const { return !uses_[keys_[variable].general].empty(); }
  const Addend& AddendOf(const Use& use) const { return addends_[use.addend]; }

 private:
  struct Keys {
    static constexpr int64_t kNone = INT64_MIN;

    uint32_t general = 0;    // Of the uses that any change concerns.
    int64_t origin = kNone;  // Of the tests for the value 0, if tests are listed by value.
  };

  // What a row of fractions needs besides.
  struct Rounded {
    const Rule* rule = nullptr;
    std::span<const Term> terms;
    double settled = 0;  // The sum of the addends that can't change.
    uint32_t commits = 0;
    uint64_t last_walk = 0;  // A walk may touch a row many times, but must post it once.
  };

  double RoundedAmount(uint32_t index, double sum, bool commit, Assignment& assignment);
  double SumOf(uint32_t row, const Assignment& assignment, const Values& values) const;

  std::vector<Row> rows_;
  std::vector<Rounded> rounded_;  // By row, up to the last that has doubt.
  uint64_t walks_ = 1;
  std::vector<Addend> addends_;
  std::vector<Addend> clause_;
  std::vector<Keys> keys_;
  Grouped<Use> uses_;
  Buffer<uint32_t> touched_;
  bool priced_ = false;
};

}  // namespace harmonium::constraints
