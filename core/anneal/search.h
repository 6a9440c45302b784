#pragma once

#include "core/anneal/strand.h"
#include "core/base/task.h"

namespace harmonium {

// A way of solving one model. The driver runs Prepare once, then Explore once per thread, a slice
// at a time, and abandons both wherever a stop rule finds them.
class Search {
 public:
  virtual ~Search() = default;

  // Builds what the threads share. It reports some solution before its first pause, where one is
  // easy to come by.
  virtual Task<> Prepare(Strand& strand) = 0;

  // Runs on several threads at once, so it only reads what Prepare built, or shares through
  // meetings. When any strand returns, the run is over.
  virtual Task<> Explore(Strand& strand) = 0;

  virtual bool parallel() const { return true; }

  // With no budget, the least fruitless work after which the run may stop. Read after Prepare.
  virtual Ticks patience() const = 0;
};

}  // namespace harmonium
