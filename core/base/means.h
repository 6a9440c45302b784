#pragma once

#include <functional>

#include "core/base/borrow.h"
#include "core/base/clock.h"
#include "core/base/pace.h"

namespace harmonium {

// What a task with an end of its own works with.
struct Means {
  Pace pace;
  std::function<Ticks()> horizon;  // The work that can still be done before a clock ends it.
  Borrow borrow = BorrowFreely;
  std::function<Seconds()> elapsed;
};

}  // namespace harmonium
