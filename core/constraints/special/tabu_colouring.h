#pragma once

#include <vector>

#include "core/anneal/random.h"
#include "core/anneal/solution.h"
#include "core/base/grouped.h"
#include "core/base/index_set.h"
#include "core/constraints/kernels/kernels.h"

namespace harmonium::constraints {

// Hertz and de Werra's tabu search for a colouring with a given number of colours and as few
// clashing edges as it can, with Galinier and Hao's tenure.
class TabuColouring {
 public:
  TabuColouring(const Grouped<uint32_t>& neighbours, Random& random)
      : neighbours_(neighbours), random_(random) {}

  Task<> Start(Values colours, int32_t colour_count, Pace& pace);
  Ticks Step();

  int64_t clashes() const { return clashes_; }
  const Values& best() const { return best_; }
  int64_t best_clashes() const { return best_clashes_; }

 private:
  int64_t CountClashes() const;
  void Recolour(uint32_t vertex, int32_t colour);

  const Grouped<uint32_t>& neighbours_;
  Random& random_;
  const Kernels kernels_ = BestKernels();
  size_t width_ = 0;  // The number of colours, padded for the kernel.
  Values colours_;
  Buffer<int32_t> counts_;   // By vertex and colour: how many neighbours have it.
  Buffer<int32_t> free_at_;  // Likewise: the step from which the vertex may take it.
  std::vector<int32_t> cheapest_;
  IndexSet clashing_;
  int64_t clashes_ = 0;
  int32_t steps_ = 0;
  Values best_;
  int64_t best_clashes_ = 0;
  IndexSet changed_;  // Since best_.
};

}  // namespace harmonium::constraints
