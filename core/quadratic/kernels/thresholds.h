#pragma once

#include <cmath>
#include <limits>

#include "core/base/buffer.h"
#include "core/base/pace.h"
#include "core/quadratic/kernels/kernels.h"

namespace harmonium::quadratic {

// kThresholdCount shuffled quantiles of −ln(u). Reusing them is fine for a search, but gives no
// true Boltzmann samples.
const float* ExponentialDraws();

// The Metropolis thresholds at one temperature, in the kernels' integers.
template <typename T>
class Thresholds {
 public:
  static constexpr Ticks kUpdateCost = 100;

  void Set(double temperature_in_steps) {
    if (std::abs(temperature_in_steps - temperature_) < 0.005 * temperature_) return;
    temperature_ = temperature_in_steps;
    // One below the largest field, which marks a padding spin. A float holds 2^30 exactly.
    constexpr T kMost =
        sizeof(T) == 4 ? T{1} << (8 * sizeof(T) - 2) : std::numeric_limits<T>::max() - 1;
    scale_(ExponentialDraws(), static_cast<float>(temperature_in_steps / 2), kMost, table_.data());
  }

  const T* data() const { return table_.data(); }

 private:
  ThresholdKernel<T> scale_ = std::get<ThresholdKernel<T>>(BestKernels());
  double temperature_ = 0;
  Buffer<T> table_ = Buffer<T>(kThresholdCount);
};

}  // namespace harmonium::quadratic
