#pragma once

// The release build drops assertions. The sanitizer and fuzz builds keep them, and with them these
// audits, which compare a search's running totals with a full evaluation.

#include <cassert>
#include <cmath>

#include "core/base/pace.h"

namespace harmonium {

// Whether to audit this move, at the given cost. On a small problem that is every move. On a larger
// one the audits are spaced, and a wrong delta is still caught, since it stays in the total.
inline bool AuditIsDue(Ticks cost) {
  constexpr Ticks kEarnedPerMove = 100;
  thread_local Ticks earned = 0;
  earned += kEarnedPerMove;
  if (earned < cost) return false;
  earned = 0;
  return true;
}

// `magnitude` is the summed size of the terms. The margin allows for millions of updates.
inline bool AgreesUpToRounding(double exact, double running, double magnitude) {
  constexpr double kMostDrift = 1e-9;
  return std::abs(exact - running) <= kMostDrift * magnitude;
}

}  // namespace harmonium
