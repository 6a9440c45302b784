#pragma once

#include <cmath>
#include <cstdint>
#include <span>

#include "core/base/buffer.h"
#include "core/base/pace.h"

namespace harmonium::quadratic {

struct Term {
  uint32_t i;
  uint32_t j;
  double weight;
};

using Terms = Buffer<Term>;

// Finds the step of which all the numbers shown to it are whole multiples, up to rounding. It
// sees through any scale: 3e-9 and 5e-9 have the step 1e-9.
class CommonStep {
 public:
  void Add(double value) {
    const double steps = std::abs(value) * inverse_;
    if (exists_ && value != 0 && (step_ == 0 || !IsWhole(steps))) Refine(std::abs(value));
  }

  // Zero if there is none within a factor of 2^20 or so of the numbers themselves.
  double step() const { return exists_ ? step_ : 0; }
  bool exists() const { return exists_; }

 private:
  static bool IsWhole(double x) {
    return x < 0x1p30 && std::abs(x - static_cast<int32_t>(x + 0.5)) <= 1e-12 * x;
  }
  void Refine(double value);

  double step_ = 0;
  double inverse_ = 0;
  bool exists_ = true;
};

// Symmetric couplings in compressed rows. Each pair stands once in both of its rows, and no
// weight is zero.
struct Graph {
  uint32_t size() const { return static_cast<uint32_t>(row_start.size() - 1); }
  size_t entries() const { return row_start.back(); }
  uint32_t degree(size_t i) const { return row_start[i + 1] - row_start[i]; }

  template <typename Visit>
  void ForEachNeighbor(size_t i, Visit visit) const {
    // Local pointers, since a store to a byte-sized spin could alias the members.
    const uint32_t* neighbors = neighbor.data();
    const double* weights = weight.data();
    for (size_t k = row_start[i], end = row_start[i + 1]; k < end; ++k) {
      visit(neighbors[k], weights[k]);
    }
  }

  // Σ term(j, weight), four at a time so that one addition needn't wait for the last.
  template <typename Summand>
  double SumOverNeighbors(size_t i, Summand term) const {
    const auto at = [&](size_t k) { return term(neighbor[k], weight[k]); };
    double sum = 0;
    size_t k = row_start[i];
    for (; k + 4 <= row_start[i + 1]; k += 4) sum += (at(k) + at(k + 1)) + (at(k + 2) + at(k + 3));
    for (; k < row_start[i + 1]; ++k) sum += at(k);
    return sum;
  }

  // The cost of one scalar pass over a row.
  Ticks RowCost(size_t i) const { return (6 + degree(i)) * CachePenalty(); }
  Ticks CachePenalty() const { return row_start.size() > 200'000 ? 3 : 1; }

  Buffer<uint32_t> row_start;
  Buffer<uint32_t> neighbor;
  Buffer<double> weight;

  struct RowSummary {
    double sum = 0;
    double strength = 0;  // Σ|w|
    double largest = 0;   // max|w|
  };
  Buffer<RowSummary> summary;
  CommonStep step;
};

// Sums repeated pairs, in either order. No term may have i = j.
Task<Graph> BuildGraph(uint32_t size, std::span<const Term> terms, Pace& pace);

}  // namespace harmonium::quadratic
