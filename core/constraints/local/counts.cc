#include "core/constraints/local/counts.h"

#include <algorithm>

namespace harmonium::constraints {

void Counts::Add(const Scope& scope, std::span<const int32_t> offsets, double weight,
                 Assignment& assignment) {
  if (scope.size() < 2) return;
  const auto index = static_cast<uint32_t>(groups_.size());
  Group& group = groups_.emplace_back(Group{scope.terms, offsets});
  Meaning least = INT64_MAX;
  Meaning most = INT64_MIN;
  for (size_t k = 0; k < scope.size(); ++k) {
    least = std::min(least, scope.domain(k).least + group.offset(k));
    most = std::max(most, scope.domain(k).most + group.offset(k));
  }
  if (most - least < 16 * std::ssize(scope.terms) + 64) {
    group.origin = std::ssize(buckets_) - least;
    buckets_.resize(buckets_.size() + (most - least + 1));
  }
  for (size_t k = 0; k < scope.size(); ++k) {
    Count(index, scope.MeaningIn(assignment.now, k) + group.offset(k), scope.variable(k), 1);
  }
  group.posted = group.repeats;
  group.entry = assignment.violations.Open(Tracker::kCounts, index, weight, group.repeats);
}

Task<> Counts::Index(const Assignment& assignment, Pace& pace) {
  const auto emit = [this](size_t index, auto add) {
    const Group& group = groups_[index];
    for (size_t k = 0; k < group.terms.size(); ++k) {
      add(group.terms[k].variable,
          {static_cast<uint32_t>(index), static_cast<int32_t>(group.offset(k))});
    }
  };
  return seats_.Build(assignment.now.size(), groups_.size(), emit, pace);
}

inline void Counts::Count(uint32_t group, Meaning meaning, uint32_t variable, int step) {
  const std::optional<int64_t>& origin = groups_[group].origin;
  Bucket& bucket = origin ? buckets_[*origin + meaning] : hashed_[{group, meaning}];
  groups_[group].repeats += bucket.count > (step > 0 ? 0 : 1) ? step : 0;
  bucket.count += step;
  bucket.holders ^= variable;
  if (!origin && bucket.count == 0) hashed_.erase({group, meaning});
}

void Counts::Shift(Assignment& assignment, const Values& from, const Values& to) {
  for (const uint32_t variable : assignment.moved) {
    const Domain& domain = assignment.variables[variable];
    for (const Seat& seat : seats_[variable]) {
      Count(seat.group, domain.MeaningOf(from[variable]) + seat.offset, variable, -1);
      Count(seat.group, domain.MeaningOf(to[variable]) + seat.offset, variable, 1);
      assignment.ticks += 5;
    }
  }
}

Counts::Bucket Counts::At(uint32_t group, Meaning meaning) const {
  if (const auto& origin = groups_[group].origin) return buckets_[*origin + meaning];
  const auto found = hashed_.find({group, meaning});
  return found == hashed_.end() ? Bucket{} : found->second;
}

Change Counts::RepairMove(uint32_t item, Assignment& assignment, Random& random) const {
  const Group& group = groups_[item];
  const size_t size = group.terms.size();
  size_t k = random.Below(size);
  for (size_t tries = std::min<size_t>(size, 2000); tries > 0; --tries) {
    if (At(item, assignment.MeaningNow(group.terms[k].variable) + group.offset(k)).count > 1) break;
    k = k + 1 == size ? 0 : k + 1;
    assignment.ticks += 2;
  }
  return assignment.AnyChange(group.terms[k].variable, random);
}

}  // namespace harmonium::constraints
