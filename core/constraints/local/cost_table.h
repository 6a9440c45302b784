#pragma once

#include <algorithm>
#include <deque>
#include <span>
#include <string_view>
#include <vector>

#include "core/base/grouped.h"
#include "core/constraints/kernels/kernels.h"
#include "core/constraints/local/assignment.h"

namespace harmonium::constraints {

// Tracks costs on one or two variables. It keeps what each value of each variable would cost with
// the others as they are, so weighing a move is a look-up, and only making one is work.
class CostTable {
 public:
  // The columns outside which a row is zero.
  struct Extent {
    uint32_t begin;
    uint32_t end;
  };

  // Costs by one variable's value and then the other's, and the same the other way round.
  struct Matrix {
    std::vector<double> forwards;
    std::vector<double> backwards;
    std::vector<Extent> extents;  // Of the rows of the one, and then of the other.
  };

  struct Link {
    // The other's values whose costs may differ between these two rows.
    Extent Concerns(size_t from, size_t to) const {
      return {std::min(extents[from].begin, extents[to].begin),
              std::max(extents[from].end, extents[to].end)};
    }

    uint32_t other;
    uint32_t width;  // The other's number of values.
    double scale;
    const double* rows;
    const Extent* extents;
  };

  template <typename Cost>
  void AddSingle(uint32_t variable, Cost cost, const Assignment& assignment) {
    const Domain& domain = assignment.variables[variable];
    const int64_t origin = Reserve(variable, assignment);
    for (int32_t value = domain.first; value <= domain.last; ++value) {
      costs_[origin + value] += cost(value);
    }
  }

  // Equal matrices are kept once, which often lets them all fit the cache.
  const Matrix* Keep(std::vector<double> costs, size_t columns);
  void AddPair(uint32_t first, uint32_t second, double scale, const Matrix* matrix,
               const Assignment& assignment);

  Task<> Index(const Assignment& assignment, Pace& pace);
  bool Watches(uint32_t variable) const { return origins_[variable] != kNone; }
  bool Linked(uint32_t variable) const { return !links_[variable].empty(); }

  std::span<const Link> LinksOf(uint32_t variable) const { return links_[variable]; }

  double At(uint32_t variable, int32_t value) const {
    return Watches(variable) ? costs_[origins_[variable] + value] : 0;
  }

  // The costs of a watched variable's values, from this one on.
  const double* From(uint32_t variable, int32_t value) const {
    return &costs_[origins_[variable] + value];
  }

  template <bool kCommit>
  void Walk(Assignment& assignment, Delta& delta) {
    for (const uint32_t variable : assignment.moved) {
      delta.energy +=
          At(variable, assignment.next[variable]) - At(variable, assignment.now[variable]);
    }
    if (pairs_.empty()) return;
    if (assignment.moved.size() > 1) delta.energy += Interplay(assignment);
    if constexpr (kCommit) Update(assignment);
  }

 private:
  static constexpr int64_t kNone = INT64_MIN;

  struct Pair {
    uint32_t first;
    uint32_t second;
    double scale;
    const Matrix* matrix;
  };

  int64_t Reserve(uint32_t variable, const Assignment& assignment);
  double Interplay(Assignment& assignment) const;
  void Update(Assignment& assignment);

  std::vector<int64_t> origins_;  // Where a variable's value 0 would lie in costs_.
  std::vector<double> costs_;
  Kernels kernels_ = BestKernels();
  std::deque<Matrix> matrices_;
  absl::flat_hash_map<std::pair<size_t, std::string_view>, const Matrix*> by_columns_and_bytes_;
  std::vector<Pair> pairs_;
  Grouped<Link> links_;
};

}  // namespace harmonium::constraints
