#include "core/quadratic/kernels/thresholds.h"

#include <cmath>

#include "core/anneal/random.h"

namespace harmonium::quadratic {

const float* ExponentialDraws() {
  static const Buffer<float> kDraws = [] {
    Buffer<float> draws(kThresholdCount);
    for (size_t k = 0; k < draws.size(); ++k) {
      draws[k] = static_cast<float>(-std::log((static_cast<double>(k) + 0.5) / kThresholdCount));
    }
    Random(0).Shuffle(draws);
    return draws;
  }();
  return kDraws.data();
}

}  // namespace harmonium::quadratic
