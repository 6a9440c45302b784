#include "core/constraints/local/sums.h"

#include <cmath>

namespace harmonium::constraints {
namespace {

// A running sum of fractions drifts, so it is added up afresh after this many changes.
constexpr uint32_t kCommitsPerRefresh = 256;

}  // namespace

void Sums::Add(std::span<const Addend> addends, const Band& band, double weight,
               Assignment& assignment) {
  const auto first = static_cast<uint32_t>(addends_.size());
  double sum = 0;
  double size = 0;
  Interval reach;
  for (const Addend& addend : addends) {
    const uint32_t variable = addend.variable;
    const double now = addend.At(assignment.variables[variable], assignment.now[variable]);
    sum += now;
    if (assignment.domains.fixed(variable)) continue;
    if (addend.is_test && !assignment.domains.Allows(variable, addend.value)) continue;
    addends_.push_back(addend);
    size += std::abs(addend.coefficient);
    reach.least += addend.is_test ? std::min(0.0, addend.coefficient) - now : -kInfinity;
    reach.most += addend.is_test ? std::max(0.0, addend.coefficient) - now : kInfinity;
  }
  if (sum + reach.least >= band.least + band.doubt && sum + reach.most <= band.most - band.doubt) {
    addends_.resize(first);  // No move can break it.
    return;
  }
  const double unit = size > 0 ? size / static_cast<double>(addends_.size() - first) : 1;
  const uint32_t entry =
      assignment.violations.Open(Tracker::kSums, rows_.size(), weight, band.Excess(sum), unit);
  rows_.push_back({sum, 0, band, entry, first});
}

void Sums::AddRounded(std::span<const Addend> addends, Band band, double weight,
                      Assignment& assignment, const Rule& rule, const Scope& scope) {
  // The band's doubt covers one whole summation, and no change drifts by more than that.
  band.doubt *= 1 + kCommitsPerRefresh;
  const auto index = static_cast<uint32_t>(rows_.size());
  Add(addends, band, weight, assignment);
  if (rows_.size() == index) return;
  rounded_.resize(rows_.size());
  rounded_[index] = {&rule, scope.terms,
                     rows_[index].sum - SumOf(index, assignment, assignment.now)};
  Delta ignored;
  assignment.violations.Post<true>(rows_[index].entry, rule.Amount(scope, assignment.now), ignored);
}

double Sums::SumOf(uint32_t row, const Assignment& assignment, const Values& values) const {
  double sum = 0;
  for (const Addend& addend : AddendsOf(row))
    sum += addend.At(assignment.variables[addend.variable], values[addend.variable]);
  return sum;
}

double Sums::RoundedAmount(uint32_t index, double sum, bool commit, Assignment& assignment) {
  Row& row = rows_[index];
  Rounded& rounded = rounded_[index];
  if (commit && ++rounded.commits % kCommitsPerRefresh == 0)
    row.sum = rounded.settled + SumOf(index, assignment, assignment.next);
  const double excess = std::max(row.band.least - sum, sum - row.band.most);
  if (std::abs(excess) > row.band.doubt) return std::max(excess, 0.0);
  const Scope scope{assignment.variables, rounded.terms};
  assignment.ticks += rounded.rule->cost(scope);
  return rounded.rule->Amount(scope, assignment.next);
}

void Sums::AddClause(std::span<const Term> tests, double weight, Assignment& assignment) {
  clause_.clear();
  Band band{.least = 1};
  for (const Term& test : tests) {
    // A variable with two values is only ever tested for its last.
    const Domain& domain = assignment.variables[test.variable];
    const bool turned = domain.size() == 2 && test.value == domain.first;
    const bool negative = (test.test == Term::kIsNot) != turned;
    clause_.push_back({test.variable, 1, turned ? domain.last : test.value, negative ? -1.0 : 1.0});
    band.least -= negative ? 1 : 0;
  }
  Add(clause_, band, weight, assignment);
}

Task<> Sums::Index(const Assignment& assignment, Pace& pace) {
  std::vector<uint32_t> tests(assignment.now.size());
  co_await pace.ForEach(addends_.size(), 3,
                        [&](size_t k) { tests[addends_[k].variable] += addends_[k].is_test; });
  keys_.resize(tests.size() + 1);
  co_await pace.ForEach(tests.size(), 5, [&](size_t variable) {
    const int64_t span = assignment.domains.span(variable);
    const bool by_value = tests[variable] > 0 && span <= 16 * int64_t{tests[variable]};
    Keys& keys = keys_[variable];
    if (by_value) keys.origin = int64_t{keys.general} + 1 - assignment.domains.low(variable);
    keys_[variable + 1].general = keys.general + 1 + (by_value ? span : 0);
  });
  const auto emit = [&](size_t row, auto add) {
    uint32_t index = rows_[row].first;
    for (const Addend& addend : AddendsOf(row)) {
      const Keys keys = keys_[addend.variable];
      add(addend.is_test && keys.origin != Keys::kNone ? keys.origin + addend.value : keys.general,
          {static_cast<uint32_t>(row), index++, addend.coefficient});
    }
  };
  co_await uses_.Build(keys_.back().general, rows_.size(), emit, pace);
  touched_.resize(addends_.size());
}

Change Sums::RepairMove(uint32_t item, Assignment& assignment, Random& random) const {
  const Row& row = rows_[item];
  const std::span<const Addend> addends = AddendsOf(item);
  if (addends.empty()) return {0, assignment.now[0]};
  const double needed = (row.sum < row.band.least ? row.band.least : row.band.most) - row.sum;
  for (size_t tries = std::min<size_t>(2 * addends.size(), 200); tries > 0; --tries) {
    assignment.ticks += 6;
    const Addend& addend = addends[random.Below(addends.size())];
    const uint32_t variable = addend.variable;
    const int32_t held = assignment.now[variable];
    const double steps = needed / addend.coefficient;
    if (addend.is_test) {
      if (steps > 0 && held != addend.value) return {variable, addend.value};
      if (steps < 0 && held == addend.value) return assignment.AnyChange(variable, random);
    } else if (!assignment.variables[variable].listed.empty()) {
      return assignment.AnyChange(variable, random);
    } else {
      const double jump = std::copysign(std::min(std::ceil(std::abs(steps)), 4e9), steps);
      const int32_t value = assignment.domains.Nearest(variable, held + static_cast<int64_t>(jump));
      if (value != held) return {variable, value};
    }
  }
  return assignment.AnyChange(addends[random.Below(addends.size())].variable, random);
}

}  // namespace harmonium::constraints
