#pragma once

#include <span>
#include <vector>

#include "core/base/grouped.h"
#include "core/constraints/local/assignment.h"
#include "core/constraints/model/kinds/sequence.h"

namespace harmonium::constraints {

// Tracks sequence rules. A row of bits says where a run's values are, and shifts of it find the
// faults of 64 places at once.
class Runs {
 public:
  static constexpr uint32_t kLongestReach = 62;
  static constexpr int64_t kMostValues = Sequence::kMostTabulatedValues;

  // `banned` is empty, or has a flag for each pair of values that may not follow each other.
  void Add(const Scope& scope, std::span<const RunLimits> limits, bool open_ends,
           std::span<const uint8_t> banned, double weight, Assignment& assignment);
  Task<> Index(const Assignment& assignment, Pace& pace);
  bool Watches(uint32_t variable) const { return !places_[variable].empty(); }
  Change RepairMove(uint32_t item, Assignment& assignment, Random& random) const;

  template <bool kCommit>
  void Walk(Assignment& assignment, Delta& delta);

 private:
  struct Run {
    struct Faults {
      int amount = 0;
      uint64_t starts = 0;
    };

    Faults FaultsIn(size_t word) const;

    uint32_t shortest;
    uint32_t longest;  // 0 where it can't be passed; otherwise one more than the limit.
    bool open_ends;
    uint32_t length;
    uint32_t entry;
    std::vector<uint8_t> member;  // By value.
    std::vector<uint64_t> bits;   // With an empty word at each end.
    std::vector<int> faults;      // Of the runs and windows that start in each word.
  };

  struct Line {
    int Banned(const Values& values, size_t place) const {
      return banned[(values[terms[place].variable] - first) * width +
                    values[terms[place + 1].variable] - first];
    }

    std::span<const Term> terms;
    int32_t first;
    int32_t width;
    std::span<const uint8_t> banned;
    uint32_t banned_entry = 0;
    std::vector<Run> runs;
    std::vector<uint32_t> moved;
  };

  struct Place {
    uint32_t line;
    uint32_t place;
  };

  static size_t PlaceOfAFault(const Line& line, Assignment& assignment, Random& random);

  template <bool kCommit>
  void WalkRun(const Line& line, Run& run, Assignment& assignment, Delta& delta);

  std::vector<Line> lines_;
  Grouped<Place> places_;
  std::vector<uint32_t> touched_;
};

}  // namespace harmonium::constraints
