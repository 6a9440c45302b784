#include "core/constraints/local/followers.h"

#include <algorithm>

namespace harmonium::constraints {
namespace {

int32_t OtherValue(const Domains& domains, uint32_t variable, int32_t value) {
  return domains.low(variable) + domains.high(variable) - value;
}

}  // namespace

// True if every reason for the variable to take `forced` is a hard implication from one test.
bool Followers::ListCauses(uint32_t variable, int32_t forced, const State& state,
                           std::vector<Implication>& found) {
  const Assignment& assignment = state.assignment;
  const int32_t resting = OtherValue(assignment.domains, variable, forced);
  if (state.costs.At(variable, forced) < state.costs.At(variable, resting)) return false;
  const auto at = [&](const Addend& addend, int32_t value) {
    return addend.At(assignment.variables[addend.variable], value);
  };
  for (const Sums::Use& use : state.sums.UsesOf(variable)) {
    const Sums::Row& row = state.sums.rows()[use.row];
    const Addend& own = state.sums.AddendOf(use);
    const bool rises = at(own, forced) > at(own, resting);
    if (std::isinf(rises ? row.band.least : row.band.most)) continue;

    const std::span<const Addend> addends = state.sums.AddendsOf(use.row);
    if (addends.size() != 2 || !assignment.violations[row.entry].hard) return false;
    const Addend& other = addends[&own == addends.data() ? 1 : 0];
    if (!other.is_test || other.variable == variable) return false;
    const double base =
        row.sum - at(own, assignment.now[variable]) - at(other, assignment.now[other.variable]);
    const auto breaks = [&](int32_t value, bool test) {
      return row.band.Excess(base + at(own, value) + (test ? other.coefficient : 0)) >
             row.band.doubt;
    };
    if (breaks(forced, true) || breaks(forced, false)) return false;
    for (const bool test : {true, false}) {
      if (!breaks(resting, test)) continue;
      found.push_back(
          {{other.variable, test ? Term::kIs : Term::kIsNot, other.value}, variable, forced});
    }
  }
  return !found.empty();
}

Task<> Followers::Find(const State& state, Pace& pace) {
  enum Role : uint8_t { kFree, kLeads, kFollows };
  const Domains& domains = state.assignment.domains;
  std::vector<Role> roles(state.assignment.now.size());
  std::vector<Implication> all;
  std::vector<Implication> found;
  const auto is_led = [&](const Implication& each) {
    return roles[each.cause.variable] == kFollows;
  };
  co_await pace.ForEach(roles.size(), [&](uint32_t variable) {
    if (roles[variable] != kFree || domains.span(variable) != 2) return 2.0;
    if (!state.OnlyInSumsAndOwnCost(variable)) return 2.0;
    for (const int32_t forced : {domains.high(variable), domains.low(variable)}) {
      found.clear();
      if (!ListCauses(variable, forced, state, found) || std::ranges::any_of(found, is_led))
        continue;
      roles[variable] = kFollows;
      for (const Implication& each : found) roles[each.cause.variable] = kLeads;
      all.insert(all.end(), found.begin(), found.end());
      break;
    }
    return 10 + 20 * static_cast<Ticks>(state.sums.UsesOf(variable).size());
  });
  count_ = all.size();
  const auto by_follower = [&](size_t k, auto add) { add(all[k].follower, all[k]); };
  const auto by_cause = [&](size_t k, auto add) { add(all[k].cause.variable, all[k]); };
  co_await causes_.Build(roles.size(), all.size(), by_follower, pace);
  co_await effects_.Build(roles.size(), all.size(), by_cause, pace);
}

uint32_t Followers::AnyCause(uint32_t follower, const Assignment& assignment,
                             Random& random) const {
  const std::span<const Implication> causes = causes_[follower];
  const size_t first = random.Below(causes.size());
  for (size_t k = 0; k < std::min<size_t>(causes.size(), 64); ++k) {
    const Term& cause = causes[(first + k) % causes.size()].cause;
    if (cause.HoldsFor(assignment.now[cause.variable])) return cause.variable;
  }
  return causes[first].cause.variable;
}

void Followers::Settle(uint32_t follower, State& state) const {
  const std::span<const Implication> causes = causes_[follower];
  const int32_t forced = causes.front().forced;
  const bool needed = std::ranges::any_of(causes, [&](const Implication& each) {
    state.assignment.ticks += 1;
    return each.cause.HoldsFor(state.assignment.next[each.cause.variable]);
  });
  state.Propose(follower, needed ? forced : OtherValue(state.assignment.domains, follower, forced));
}

void Followers::CompleteAny(State& state) const {
  Assignment& assignment = state.assignment;
  for (size_t k = 0, given = assignment.moved.size(); k < given; ++k) {
    const uint32_t variable = assignment.moved[k];
    for (const Implication& effect : effects_[variable]) {
      const bool holds = effect.cause.HoldsFor(assignment.next[variable]);
      if (holds == effect.cause.HoldsFor(assignment.now[variable])) continue;
      if (holds) {
        state.Propose(effect.follower, effect.forced);
      } else {
        Settle(effect.follower, state);
      }
    }
    assignment.ticks += static_cast<Ticks>(effects_[variable].size());
  }
}

}  // namespace harmonium::constraints
