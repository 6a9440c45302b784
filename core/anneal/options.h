#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/anneal/acceptance.h"
#include "core/anneal/schedule.h"
#include "core/anneal/solution.h"
#include "core/base/borrow.h"
#include "core/base/clock.h"

namespace harmonium {

enum class Method : uint8_t {
  kAutomatic,
  kDescent,
  kSynchronous,
  kBoltzmann,
  kSampling,
  kEdgeNeurons,
  kTwoLayer,
};

// Settings of the classical methods. Whatever is left empty is fitted to the problem.
struct Dynamics {
  AcceptanceRule rule = AcceptanceRule::kLogistic;
  ScheduleShape schedule = ScheduleShape::kGeometric;
  std::vector<double> temperatures;
  std::optional<uint64_t> sweeps;  // Of the whole anneal, or between two samples.
  uint32_t sample_count = 100;
};

struct Limits {
  std::optional<Seconds> time;
  std::optional<uint64_t> work;
  std::optional<double> target;  // An objective value, in the problem's own sense.
  std::optional<Seconds> stall;
  std::optional<double> gap;  // As Gap measures it.
};

struct RunOptions {
  Limits limits;
  uint64_t seed = 0;
  uint32_t threads = 1;
  uint32_t solution_count = 1;
  Values warm_start;  // Empty for none.
  Method method = Method::kAutomatic;
  Dynamics dynamics;
  Borrow borrow = BorrowFreely;  // For memory that a search could do without.
};

}  // namespace harmonium
