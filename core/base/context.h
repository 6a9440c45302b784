#pragma once

#include <functional>

#include "core/base/borrow.h"
#include "core/base/clock.h"
#include "core/base/pace.h"

namespace harmonium {

// What the pool gives to a task that runs to its own end, such as a batch of rows: the pace that
// counts its work, its remaining budget, and its way of asking for memory.
struct Context {
  Pace pace;
  std::function<Ticks()> horizon;  // The work that can still be done before a clock ends it.
  Borrow borrow = BorrowFreely;
  std::function<Seconds()> elapsed;
};

}  // namespace harmonium
