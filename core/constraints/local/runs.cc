#include "core/constraints/local/runs.h"

#include <algorithm>
#include <bit>

namespace harmonium::constraints {

Runs::Run::Faults Runs::Run::FaultsIn(size_t word) const {
  const uint64_t here = bits[word + 1];
  const auto ahead = [&](uint32_t by) { return here >> by | bits[word + 2] << (64 - by); };
  Faults found;
  uint64_t too_long = longest > 0 ? here : 0;
  for (uint32_t by = 1; by < longest; ++by) too_long &= ahead(by);
  if (too_long != 0) found = {std::popcount(too_long), too_long};

  uint64_t going = here & ~(here << 1 | bits[word] >> 63);
  if (open_ends && word == 0) going &= ~uint64_t{1};
  for (uint32_t size = 1; size < shortest; ++size) {
    uint64_t ended = going & ~ahead(size);
    const uint64_t last_start = uint64_t{length} - size - 64 * word;
    if (open_ends && last_start < 64) ended &= ~(uint64_t{1} << last_start);
    if (ended != 0) found.amount += static_cast<int>(shortest - size) * std::popcount(ended);
    found.starts |= ended;
    going &= ahead(size);
  }
  return found;
}

void Runs::Add(const Scope& scope, std::span<const RunLimits> limits, bool open_ends,
               std::span<const uint8_t> banned, double weight, Assignment& assignment) {
  const auto open = [&](int amount) {
    return assignment.violations.Open(Tracker::kRuns, lines_.size(), weight, amount);
  };
  const auto length = static_cast<uint32_t>(scope.size());
  Line line{scope.terms, scope.domain(0).first, static_cast<int32_t>(scope.domain(0).size()),
            banned};
  if (!banned.empty()) {
    int amount = 0;
    for (size_t place = 0; place + 1 < length; ++place)
      amount += line.Banned(assignment.now, place);
    line.banned_entry = open(amount);
  }
  for (const RunLimits& limit : limits) {
    Run run{limit.shortest, limit.longest < length ? limit.longest + 1 : 0, open_ends, length};
    run.member.resize(line.width);
    for (const int32_t value : limit.values) run.member[value - line.first] = 1;
    run.faults.resize((length + 63) / 64);
    run.bits.resize(run.faults.size() + 2);
    for (size_t place = 0; place < length; ++place) {
      const uint64_t bit = run.member[assignment.now[scope.variable(place)] - line.first];
      run.bits[place / 64 + 1] |= bit << (place % 64);
    }
    int amount = 0;
    for (size_t word = 0; word < run.faults.size(); ++word) {
      run.faults[word] = run.FaultsIn(word).amount;
      amount += run.faults[word];
    }
    run.entry = open(amount);
    line.runs.push_back(std::move(run));
  }
  lines_.push_back(std::move(line));
}

Task<> Runs::Index(const Assignment& assignment, Pace& pace) {
  const auto emit = [this](size_t line, auto add) {
    uint32_t place = 0;
    for (const Term& term : lines_[line].terms) {
      add(term.variable, {static_cast<uint32_t>(line), place++});
    }
  };
  return places_.Build(assignment.now.size(), lines_.size(), emit, pace);
}

template <bool kCommit>
void Runs::WalkRun(const Line& line, Run& run, Assignment& assignment, Delta& delta) {
  const auto toggle = [&] {
    uint64_t any = 0;
    for (const uint32_t place : line.moved) {
      const uint32_t variable = line.terms[place].variable;
      const uint64_t bit = run.member[assignment.now[variable] - line.first] ^
                           run.member[assignment.next[variable] - line.first];
      run.bits[place / 64 + 1] ^= bit << (place % 64);
      any |= bit;
    }
    return any != 0;
  };
  if (!toggle()) return;
  size_t word = 0;
  size_t end = 1;
  if (run.faults.size() > 1) {
    const auto [low, high] = std::ranges::minmax(line.moved);
    word = (low - std::min(low, std::max(run.shortest, run.longest))) / 64;
    end = std::min<size_t>((high + 1) / 64 + 1, run.faults.size());
  }
  int step = 0;
  for (; word < end; ++word) {
    const int faults = run.FaultsIn(word).amount;
    step += faults - run.faults[word];
    if constexpr (kCommit) run.faults[word] = faults;
    assignment.ticks += 15;
  }
  assignment.violations.Post<kCommit>(run.entry, assignment.violations[run.entry].amount + step,
                                      delta);
  if constexpr (!kCommit) toggle();
}

template <bool kCommit>
void Runs::Walk(Assignment& assignment, Delta& delta) {
  touched_.clear();
  for (const uint32_t variable : assignment.moved) {
    for (const auto [line, place] : places_[variable]) {
      if (lines_[line].moved.empty()) touched_.push_back(line);
      lines_[line].moved.push_back(place);
      assignment.ticks += 8;
    }
  }
  for (const uint32_t index : touched_) {
    Line& line = lines_[index];
    for (Run& run : line.runs) WalkRun<kCommit>(line, run, assignment, delta);
    if (!line.banned.empty()) {
      int step = 0;
      for (const uint32_t place : line.moved) {
        if (place > 0)
          step += line.Banned(assignment.next, place - 1) - line.Banned(assignment.now, place - 1);
        if (place + 1 == line.terms.size() || assignment.moves(line.terms[place + 1].variable))
          continue;
        step += line.Banned(assignment.next, place) - line.Banned(assignment.now, place);
      }
      assignment.violations.Post<kCommit>(
          line.banned_entry, assignment.violations[line.banned_entry].amount + step, delta);
    }
    line.moved.clear();
  }
}

template void Runs::Walk<false>(Assignment&, Delta&);
template void Runs::Walk<true>(Assignment&, Delta&);

// At or near one, if the rule that is drawn has any.
size_t Runs::PlaceOfAFault(const Line& line, Assignment& assignment, Random& random) {
  const size_t size = line.terms.size();
  const size_t from = random.Below(size);
  for (size_t k = 0, first = random.Below(line.runs.size() + 1); k <= line.runs.size(); ++k) {
    const size_t rule = (first + k) % (line.runs.size() + 1);
    if (rule == line.runs.size()) {
      if (line.banned.empty() || assignment.violations[line.banned_entry].amount == 0) continue;
      size_t place = from % (size - 1);
      for (; line.Banned(assignment.now, place) == 0; assignment.ticks += 1)
        place = place + 2 == size ? 0 : place + 1;
      return place + random.Below(2);
    }
    const Run& run = line.runs[rule];
    if (assignment.violations[run.entry].amount == 0) continue;
    size_t word = from / 64;
    while (run.faults[word] == 0) word = (word + 1) % run.faults.size();
    const int turn = static_cast<int>(random.Below(64));
    const size_t start =
        64 * word + (std::countr_zero(std::rotr(run.FaultsIn(word).starts, turn)) + turn) % 64;
    const size_t reach = std::max(run.shortest, random.Coin() ? run.longest : 0);
    assignment.ticks += 20;
    return std::clamp<size_t>(start + random.Below(reach + 1), 1, size) - 1;
  }
  return from;
}

Change Runs::RepairMove(uint32_t item, Assignment& assignment, Random& random) const {
  const Line& line = lines_[item];
  return assignment.AnyChange(line.terms[PlaceOfAFault(line, assignment, random)].variable, random);
}

}  // namespace harmonium::constraints
