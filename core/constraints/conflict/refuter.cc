#include "core/constraints/conflict/refuter.h"

#include <algorithm>
#include <numeric>

#include "core/base/tuning.h"
#include "core/constraints/sat/encoder.h"

namespace harmonium::constraints {
namespace {

struct Tuning {
  static constexpr const char* kName = "conflict.refuter";

  // The ticks that branching may take for one question. It is enough for a model that the
  // portfolio would enumerate.
  OURS(double, most_branching, 1e8);
};
const Tuning kTuning;

}  // namespace

template <typename T>
std::optional<T> Refuter::Run(Task<T> task) {
  while (alive_ && !task.done()) {
    const Ticks before = pace_.spent();
    pace_.Advance(task);
    Spend(pace_.spent() - before);
  }
  return alive_ ? std::optional(task.await_resume()) : std::nullopt;
}

Oracle::Answer Refuter::Decide(const std::deque<Constraint>& constraints,
                               const std::vector<Clamp>& clamps, std::vector<bool>& used) {
  used.assign(constraints.size(), false);
  Spend(1000 + 20 * static_cast<Ticks>(constraints.size() + clamps.size()));
  std::optional<Domains> domains = Run(Domains::Unclamped(model_, pace_));
  if (!domains) return Oracle::Answer::kUnknown;
  for (const auto& [variable, value] : clamps) domains->Restrict(variable, value, value);
  if (Run(domains->Propagate(model_, constraints, pace_, &used)) == false)
    return Oracle::Answer::kUnsatisfiable;

  const Oracle::Answer answer = ByClauses(constraints, *domains, used);
  if (answer != Oracle::Answer::kUnknown) return answer;
  used.assign(constraints.size(), true);
  return ByBranching(constraints, *std::move(domains));
}

// The encoding may stop short. What it has can still be contradictory, but its solutions mean
// nothing.
Oracle::Answer Refuter::ByClauses(const std::deque<Constraint>& constraints, const Domains& domains,
                                  std::vector<bool>& used) {
  const std::optional<Cnf> cnf =
      Run(Encoder::EncodeSelectable(model_, constraints, domains, pace_, borrow_));
  if (!cnf || cnf->selectors.empty()) return Oracle::Answer::kUnknown;
  Loan loan = Oracle::LoanFor(model_, borrow_);
  if (!loan.Covers(Oracle::Bytes(cnf->atoms, cnf->size(), cnf->literals.size())))
    return Oracle::Answer::kUnknown;
  Spend(Oracle::kSetUpCost);
  Oracle oracle(fiber_, cnf->atoms, std::move(loan));
  for (size_t clause = 0; clause < cnf->size() && oracle.alive(); ++clause)
    oracle.Add((*cnf)[clause]);
  const Oracle::Answer answer = oracle.Solve(cnf->selectors);
  if (answer != Oracle::Answer::kUnsatisfiable)
    return cnf->has_all_hard ? answer : Oracle::Answer::kUnknown;
  for (size_t k = 0; k < cnf->selectors.size(); ++k) {
    if (oracle.solver().failed(cnf->selectors[k])) used[k] = true;
  }
  return answer;
}

// For fractions and wide ranges, which have no clauses. Each step takes a constraint that the
// lowest values break, and splits the range of one of its variables in half.
Oracle::Answer Refuter::ByBranching(const std::deque<Constraint>& constraints, Domains root) {
  const Ticks end = pace_.spent() + kTuning.most_branching;
  Loan loan = Oracle::LoanFor(model_, borrow_);
  Values lowest(model_.size());
  std::vector<Domains> open;
  open.push_back(std::move(root));
  while (!open.empty()) {
    Domains domains = std::move(open.back());
    open.pop_back();
    if (pace_.spent() > end || !loan.Covers((open.size() + 2.0) * domains.bytes()))
      return Oracle::Answer::kUnknown;
    const std::optional<bool> consistent =
        Run(domains.Propagate(model_, constraints, pace_, nullptr));
    if (!consistent) return Oracle::Answer::kUnknown;
    if (!*consistent) continue;

    for (uint32_t variable = 0; variable < lowest.size(); ++variable)
      lowest[variable] = domains.low(variable);
    const Ticks copying = 100 + static_cast<Ticks>(domains.bytes()) / 4;
    (void)pace_.Spend(copying);
    Spend(copying);
    const auto broken = std::ranges::find_if(constraints, [&](const Constraint& constraint) {
      return constraint.rule->Amount(model_.ScopeOf(constraint), lowest) > 0;
    });
    if (broken == constraints.end()) return Oracle::Answer::kSatisfiable;
    const std::span<const Term> terms = model_.ScopeOf(*broken).terms;
    const auto free = std::ranges::find_if(
        terms, [&](const Term& term) { return !domains.fixed(term.variable); });
    if (free == terms.end()) continue;

    const int32_t middle = std::midpoint(domains.low(free->variable), domains.high(free->variable));
    open.emplace_back(domains).Restrict(free->variable, middle + 1, kInfinity);
    open.emplace_back(std::move(domains)).Restrict(free->variable, -kInfinity, middle);
  }
  return Oracle::Answer::kUnsatisfiable;
}

}  // namespace harmonium::constraints
