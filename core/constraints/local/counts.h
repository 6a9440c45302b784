#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/base/grouped.h"
#include "core/constraints/local/assignment.h"

namespace harmonium::constraints {

// Tracks how many variables of a group repeat a value that another has.
class Counts {
 public:
  struct Group {
    Meaning offset(size_t k) const { return offsets.empty() ? 0 : offsets[k]; }

    std::span<const Term> terms;
    std::span<const int32_t> offsets;
    uint32_t entry = 0;
    int32_t repeats = 0;
    int32_t posted = 0;
    std::optional<int64_t> origin;  // Of its buckets; without one they are hashed.
  };

  void Add(const Scope& scope, std::span<const int32_t> offsets, double weight,
           Assignment& assignment);
  Task<> Index(const Assignment& assignment, Pace& pace);
  bool Watches(uint32_t variable) const { return !seats_[variable].empty(); }
  Change RepairMove(uint32_t item, Assignment& assignment, Random& random) const;

  template <bool kCommit>
  void Walk(Assignment& assignment, Delta& delta) {
    Shift(assignment, assignment.now, assignment.next);
    for (const uint32_t variable : assignment.moved) {
      for (const Seat& seat : seats_[variable]) {
        Group& group = groups_[seat.group];
        if (std::exchange(group.posted, group.repeats) == group.repeats) continue;
        assignment.violations.Post<kCommit>(group.entry, group.repeats, delta);
      }
    }
    if constexpr (kCommit) return;
    Shift(assignment, assignment.next, assignment.now);
    for (const uint32_t variable : assignment.moved) {
      for (const Seat& seat : seats_[variable]) {
        groups_[seat.group].posted = groups_[seat.group].repeats;
      }
    }
  }

  struct Bucket {
    uint32_t count = 0;
    uint32_t holders = 0;  // Their numbers, XORed, which names a lone one.
  };

  const std::vector<Group>& groups() const { return groups_; }
  Bucket At(uint32_t group, Meaning meaning) const;

 private:
  struct Seat {
    uint32_t group;
    int32_t offset;
  };

  void Shift(Assignment& assignment, const Values& from, const Values& to);
  void Count(uint32_t group, Meaning meaning, uint32_t variable, int step);

  std::vector<Group> groups_;
  Grouped<Seat> seats_;
  std::vector<Bucket> buckets_;
  absl::flat_hash_map<std::pair<uint32_t, Meaning>, Bucket> hashed_;
};

}  // namespace harmonium::constraints
