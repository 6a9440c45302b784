#include "core/constraints/kernels/kernels.h"

#include <algorithm>
#include <limits>

#include "core/base/instruction_set.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/constraints/kernels/kernels.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace harmonium::constraints::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void AddDifference(double scale, const double* plus, const double* minus, size_t count,
                   double* out) {
  const hn::ScalableTag<double> d;
  size_t k = 0;
  for (; k + hn::Lanes(d) <= count; k += hn::Lanes(d)) {
    const auto difference = hn::Sub(hn::LoadU(d, plus + k), hn::LoadU(d, minus + k));
    hn::StoreU(hn::MulAdd(hn::Set(d, scale), difference, hn::LoadU(d, out + k)), d, out + k);
  }
  for (; k < count; ++k) out[k] += scale * (plus[k] - minus[k]);
}

double Least(const double* values, size_t count) {
  const hn::ScalableTag<double> d;
  if (count < hn::Lanes(d)) return *std::min_element(values, values + count);
  auto least = hn::LoadU(d, values + count - hn::Lanes(d));
  for (size_t k = 0; k + hn::Lanes(d) < count; k += hn::Lanes(d))
    least = hn::Min(least, hn::LoadU(d, values + k));
  return hn::GetLane(hn::MinOfLanes(d, least));
}

void CheapestFree(const int32_t* counts, const int32_t* free_at, size_t width,
                  std::span<const uint32_t> rows, int32_t now, int32_t* out) {
  const hn::CappedTag<int32_t, kRowPadding> d;
  const auto barred = hn::Set(d, INT32_MAX / 2);
  for (const uint32_t row : rows) {
    auto least = barred;
    for (size_t k = row * width; k < (row + 1) * width; k += hn::Lanes(d)) {
      const auto waits = hn::Gt(hn::Load(d, free_at + k), hn::Set(d, now));
      least = hn::Min(least, hn::IfThenElse(waits, barred, hn::Load(d, counts + k)));
    }
    *out++ = hn::GetLane(hn::MinOfLanes(d, least));
  }
}

void UpdateSwaps(const double* flow, const double* by_place, const double* by_item, size_t width,
                 size_t side, double* costs, double* swaps) {
  const hn::CappedTag<double, kRowPadding> d;
  for (size_t i = 0; i < side; ++i, costs += width, swaps += width) {
    const auto own_flow = hn::Set(d, flow[i]);
    const auto own_distance = hn::Set(d, by_item[i]);
    for (size_t k = 0; k < side; k += hn::Lanes(d)) {
      hn::Store(hn::MulAdd(own_flow, hn::Load(d, by_place + k), hn::Load(d, costs + k)), d,
                costs + k);
    }
    for (size_t j = 0; j < i; j += hn::Lanes(d)) {
      hn::Store(
          hn::NegMulAdd(hn::Sub(own_flow, hn::Load(d, flow + j)),
                        hn::Sub(own_distance, hn::Load(d, by_item + j)), hn::Load(d, swaps + j)),
          d, swaps + j);
    }
  }
}

std::pair<size_t, size_t> BestSwap(const double* swaps, const double* free_at, size_t width,
                                   size_t side, double now, double tempting) {
  const hn::CappedTag<double, kRowPadding> d;
  std::pair<size_t, size_t> best = {0, 0};
  double least = std::numeric_limits<double>::infinity();
  for (size_t i = 1; i < side; ++i) {
    for (size_t j = 0; j < i; j += hn::Lanes(d)) {
      const size_t cell = i * width + j;
      const auto deltas = hn::Load(d, swaps + cell);
      const auto allowed = hn::Or(hn::Le(hn::Load(d, free_at + cell), hn::Set(d, now)),
                                  hn::Lt(deltas, hn::Set(d, tempting)));
      const auto better = hn::And(allowed, hn::Lt(deltas, hn::Set(d, least)));
      if (hn::AllFalse(d, better)) continue;
      least = hn::GetLane(hn::MinOfLanes(d, hn::IfThenElse(better, deltas, hn::Set(d, least))));
      best = {i, j + hn::FindFirstTrue(d, hn::And(better, hn::Eq(deltas, hn::Set(d, least))))};
    }
  }
  return best;
}

void ListKernels(Kernels* kernels) {
  *kernels = {&AddDifference, &Least, &CheapestFree, &UpdateSwaps, &BestSwap};
}

}  // namespace harmonium::constraints::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace harmonium::constraints {

Kernels BestKernels() {
  Kernels kernels{};
  HARMONIUM_DISPATCH(ListKernels)(&kernels);
  return kernels;
}

}  // namespace harmonium::constraints
#endif
