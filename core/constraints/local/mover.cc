// The moves of the local searches. Changing one variable breaks a permutation, an exactly-one group
// or a pattern of shifts, and the way back is uphill. So the mover looks for such structure in the
// hard constraints, and proposes compound moves that keep it.

#include "core/constraints/local/mover.h"

#include <algorithm>
#include <array>

#include "core/base/tuning.h"

namespace harmonium::constraints {
namespace {

struct Tuning {
  static constexpr const char* kName = "constraints.moves";

  // With no more values than this, a blind draw finds a cheap one soon enough.
  OURS(int, fewest_values_to_bargain, 4);
  // The draws in search of a free value of a permutation, for each value.
  OURS(int, draws_per_value, 8);
  // Their limit.
  OURS(int, most_draws, 100'000);
  // The partners that are drawn for an exchange before it is given up.
  OURS(int, partner_tries, 6);
  // One transfer in this many moves both variables the same way, for sums with unlike signs.
  OURS(int, same_direction_odds, 4);
  // One block of a sequence in this many may be long.
  OURS(int, long_block_odds, 8);
  // The most places in a long block.
  OURS(size_t, long_block, 32);
  // The most places in any other.
  OURS(size_t, short_block, 5);
  // The most places that take one value together.
  OURS(size_t, longest_fill, 4);
};
const Tuning kTuning;

}  // namespace

Task<> Mover::Survey(Pace& pace) {
  roles_.resize(assignment_.now.size());
  co_await followers_.Find(state_, pace);
  co_await pace.ForEach(roles_.size(), 4, [&](uint32_t variable) {
    if (assignment_.domains.fixed(variable) || followers_.follows(variable)) return;
    if (state_.Watched(variable)) movable_.push_back(variable);
  });
  co_await pace.ForEach(state_.counts.groups().size(), [&](uint32_t index) {
    const Counts::Group& group = state_.counts.groups()[index];
    if (!assignment_.violations[group.entry].hard || !group.offsets.empty()) return 2.0;
    for (const Term& term : group.terms) {
      roles_[term.variable].permutation = std::min(roles_[term.variable].permutation, index);
    }
    return 3 * static_cast<Ticks>(group.terms.size());
  });
  co_await pace.ForEach(state_.sums.rows().size(), [&](uint32_t row) { return FindOneHot(row); });
  co_await FindLines(pace);
  kinds_ = {MoveKind::kAssign, MoveKind::kExchange};
  const auto has_many_prices = [&](uint32_t variable) {
    return state_.costs.Watches(variable) &&
           assignment_.domains.span(variable) > kTuning.fewest_values_to_bargain;
  };
  if (std::ranges::any_of(movable_, has_many_prices)) kinds_.push_back(MoveKind::kBargain);
  if (!lines_.empty()) kinds_.insert(kinds_.end(), {MoveKind::kFill, MoveKind::kShuffle});
  if (lines_.size() > 1) kinds_.push_back(MoveKind::kTrade);
}

Ticks Mover::FindOneHot(uint32_t row) {
  const Sums::Row& sum = state_.sums.rows()[row];
  const std::span<const Addend> addends = state_.sums.AddendsOf(row);
  if (sum.band.least != sum.band.most || addends.size() < 2) return 2;
  if (!assignment_.violations[sum.entry].hard) return 2;
  double rest = sum.sum;
  for (const Addend& addend : addends) {
    const uint32_t variable = addend.variable;
    const bool fits = assignment_.variables[variable].boolean() &&
                      roles_[variable].one_hot == kNone && !followers_.follows(variable);
    if (!fits || addend.coefficient != addends.front().coefficient) return 20;
    rest -= addend.coefficient * assignment_.now[variable];
  }
  if (rest + addends.front().coefficient == sum.band.least) {
    for (const Addend& addend : addends) roles_[addend.variable].one_hot = row;
  }
  return 8 * static_cast<Ticks>(addends.size());
}

Task<> Mover::FindLines(Pace& pace) {
  return pace.ForEach(state_.sequences.size(), [this](size_t k) {
    const std::span<const Term> line = state_.sequences[k];
    const auto is_new = [&](const Term& term) { return roles_[term.variable].line == kNone; };
    if (std::ranges::all_of(line, is_new)) {
      for (uint32_t place = 0; place < line.size(); ++place) {
        roles_[line[place].variable].line = static_cast<uint32_t>(lines_.size());
        roles_[line[place].variable].place = place;
      }
      lines_.push_back(line);
    }
    return 4 * static_cast<Ticks>(line.size());
  });
}

Task<> Mover::Settle(Random& random, Pace& pace) {
  co_await pace.ForEach(movable_.size(), [&](size_t k) {
    const uint32_t variable = movable_[k];
    const Role& role = roles_[variable];
    if (role.one_hot != kNone) {
      if (assignment_.violations[state_.sums.rows()[role.one_hot].entry].amount == 0) return 2.0;
      const std::span<const Addend> group = state_.sums.AddendsOf(role.one_hot);
      const size_t hot = random.Below(group.size());
      for (size_t i = 0; i < group.size(); ++i) Set(group[i].variable, i == hot ? 1 : 0);
    } else if (role.permutation != kNone) {
      const auto holders = [&](int32_t value) {
        return state_.counts.At(role.permutation, assignment_.variables[variable].MeaningOf(value))
            .count;
      };
      if (holders(assignment_.now[variable]) == 1) return 5.0;
      for (int64_t tries = std::min<int64_t>(
               kTuning.draws_per_value * assignment_.domains.span(variable), kTuning.most_draws);
           tries > 0 && assignment_.moved.empty(); --tries) {
        const int32_t value =
            assignment_.domains.DrawOther(variable, assignment_.now[variable], random);
        if (holders(value) == 0) state_.Propose(variable, value);
        assignment_.ticks += 6;
      }
    }
    state_.Commit();
    return state_.TakeTicks();
  });
  co_await pace.ForEach(roles_.size(), [&](uint32_t variable) {
    if (!followers_.follows(variable)) return 1.0;
    followers_.Settle(variable, state_);
    state_.Commit();
    return state_.TakeTicks();
  });
}

void Mover::Propose(MoveKind kind, Change change, Random& random, double allowance) {
  assignment_.ticks += 15;
  if (followers_.follows(change.variable)) {
    change =
        assignment_.AnyChange(followers_.AnyCause(change.variable, assignment_, random), random);
  }
  if (kind == MoveKind::kExchange) {
    Exchange(change.variable, random);
  } else if (kind == MoveKind::kBargain && state_.costs.Watches(change.variable)) {
    Bargain(change.variable, allowance, random);
  } else if (kind <= MoveKind::kBargain || roles_[change.variable].line == kNone) {
    Assign(change, random);
  } else {
    MoveBlocks(kind, change, random);
  }
  followers_.Complete(state_);
}

bool Mover::Swap(uint32_t a, uint32_t b) {
  int32_t for_a = assignment_.now[b];
  int32_t for_b = assignment_.now[a];
  if (&assignment_.variables[a] != &assignment_.variables[b]) {
    for_a = assignment_.variables[a].Find(assignment_.MeaningNow(b)).value_or(INT32_MIN);
    for_b = assignment_.variables[b].Find(assignment_.MeaningNow(a)).value_or(INT32_MIN);
  }
  if (!assignment_.domains.Allows(a, for_a) || !assignment_.domains.Allows(b, for_b)) return false;
  state_.Propose(a, for_a);
  state_.Propose(b, for_b);
  return true;
}

size_t Mover::HotPlace(uint32_t row) const {
  const std::span<const Addend> group = state_.sums.AddendsOf(row);
  size_t place = 0;
  while (place + 1 < group.size() && assignment_.now[group[place].variable] == 0) ++place;
  assignment_.ticks += static_cast<Ticks>(place);
  return place;
}

void Mover::SetOneHot(uint32_t row, size_t place) {
  const std::span<const Addend> group = state_.sums.AddendsOf(row);
  if (place >= group.size()) return;
  if (const size_t hot = HotPlace(row); hot != place) state_.Propose(group[hot].variable, 0);
  state_.Propose(group[place].variable, 1);
}

void Mover::Assign(Change change, Random& random) {
  const auto [variable, value] = change;
  const Role& role = roles_[variable];
  if (role.one_hot != kNone) {
    const std::span<const Addend> group = state_.sums.AddendsOf(role.one_hot);
    state_.Propose(variable, value);
    state_.Propose(group[value == 1 ? HotPlace(role.one_hot) : random.Below(group.size())].variable,
                   1 - value);
    return;
  }
  if (role.permutation != kNone) {
    const auto [count, holder] =
        state_.counts.At(role.permutation, assignment_.variables[variable].MeaningOf(value));
    if (count == 1 && Swap(variable, holder)) return;
  }
  state_.Propose(variable, value);
}

// Looking a cost up is far cheaper than proposing a move, and in the cold most values are too dear.
void Mover::Bargain(uint32_t variable, double allowance, Random& random) {
  const int32_t held = assignment_.now[variable];
  const double limit = state_.costs.At(variable, held) + allowance;
  std::array<int32_t, 64> found;  // NOLINT(*-member-init): it is written before it is read.
  const int64_t count = std::min<int64_t>(assignment_.domains.span(variable), found.size());
  const auto first =
      static_cast<int32_t>(assignment_.domains.low(variable) +
                           random.Below(assignment_.domains.span(variable) - count + 1));
  const double* costs = state_.costs.From(variable, first);
  size_t size = 0;
  for (int32_t k = 0; k < count; ++k) {
    found[size] = first + k;
    size += costs[k] <= limit ? 1 : 0;
  }
  assignment_.ticks += 0.3 * static_cast<Ticks>(count);
  if (size == 0) return;
  size_t chosen = random.Below(size);
  if (found[chosen] == held) chosen = (chosen + 1) % size;
  const int32_t value = found[chosen];
  if (value != held && assignment_.domains.Allows(variable, value))
    Assign({variable, value}, random);
}

uint32_t Mover::Partner(uint32_t variable, Random& random) const {
  const std::span<const Sums::Use> uses = state_.sums.UsesOf(variable);
  if (uses.empty()) return movable_[random.Below(movable_.size())];
  const std::span<const Addend> row = state_.sums.AddendsOf(uses[random.Below(uses.size())].row);
  return row[random.Below(row.size())].variable;
}

void Mover::Exchange(uint32_t variable, Random& random) {
  const uint32_t group = roles_[variable].one_hot;
  for (int tries = 0; tries < kTuning.partner_tries && assignment_.moved.empty(); ++tries) {
    assignment_.ticks += 10;
    const uint32_t partner = Partner(variable, random);
    const uint32_t partner_group = roles_[partner].one_hot;
    if (partner == variable || followers_.follows(partner)) continue;
    if (group != kNone || partner_group != kNone) {
      if (group == kNone || partner_group == kNone) continue;
      SetOneHot(group, HotPlace(partner_group));
      SetOneHot(partner_group, HotPlace(group));
    } else if (assignment_.domains.span(variable) > 2 && state_.sums.CountsItsNumber(variable) &&
               random.Coin()) {
      const int32_t value = assignment_.AnyChange(variable, random).value;
      const int64_t step = int64_t{value} - assignment_.now[variable];
      const int64_t answer = assignment_.now[partner] +
                             (random.Below(kTuning.same_direction_odds) == 0 ? step : -step);
      state_.Propose(variable, value);
      state_.Propose(partner, assignment_.domains.Nearest(partner, answer));
    } else {
      Swap(variable, partner);
    }
  }
}

void Mover::MoveBlocks(MoveKind kind, Change change, Random& random) {
  const Role& role = roles_[change.variable];
  const std::span<const Term> line = lines_[role.line];
  // Mostly a few places, and now and then many.
  const auto draw_length = [&](size_t most) -> size_t {
    return 1 + random.Below(std::min<size_t>(most, random.Below(kTuning.long_block_odds) == 0
                                                       ? kTuning.long_block
                                                       : kTuning.short_block));
  };
  const auto swap_blocks = [&](std::span<const Term> a, std::span<const Term> b, size_t length) {
    for (size_t k = 0; k < length; ++k) Swap(a[k].variable, b[k].variable);
    assignment_.ticks += 5 * static_cast<Ticks>(length);
  };
  if (kind == MoveKind::kFill) {
    const size_t length =
        1 + random.Below(std::min<size_t>(kTuning.longest_fill, line.size() - role.place));
    for (const Term& term : line.subspan(role.place, length)) Set(term.variable, change.value);
  } else if (kind == MoveKind::kShuffle) {
    const auto [first, second] = std::minmax({role.place, random.Below(line.size())});
    if (first == second) return;
    swap_blocks(line.subspan(first), line.subspan(second),
                draw_length(std::min<size_t>(second - first, line.size() - second)));
  } else {
    const std::span<const Term> other = lines_[random.Below(lines_.size())];
    const size_t shared = std::min(line.size(), other.size());
    if (role.place >= shared) return;
    swap_blocks(line.subspan(role.place), other.subspan(role.place),
                draw_length(shared - role.place));
  }
}

}  // namespace harmonium::constraints
