#include "core/completion/model/kernels.h"

#include <algorithm>
#include <array>
#include <bit>

#include "core/base/instruction_set.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/completion/model/kernels.cc"
#include "hwy/foreach_target.h"
// Must follow foreach_target.h.
#include "hwy/contrib/math/math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace harmonium::completion::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
using Group = hn::CappedTag<T, kGroup * sizeof(float) / sizeof(T)>;

// Tiny results become zero, since arithmetic on subnormal numbers is very slow.
template <typename D>
HWY_INLINE hn::Vec<D> FlushedExp(D d, hn::Vec<D> x) {
  const auto floor = hn::Set(d, sizeof(hn::TFromD<D>) == sizeof(float) ? -40 : -300);
  return hn::IfThenElseZero(hn::Gt(x, floor), hn::Exp(d, hn::Max(x, floor)));
}

template <typename T>
void Exp(T* values, size_t count) {
  const Group<T> d;
  for (size_t k = 0; k < count; k += hn::Lanes(d)) {
    hn::StoreU(FlushedExp(d, hn::LoadU(d, values + k)), d, values + k);
  }
}

template <typename T>
void Log(T* values, size_t count) {
  const Group<T> d;
  for (size_t k = 0; k < count; k += hn::Lanes(d)) {
    hn::StoreU(hn::Log(d, hn::LoadU(d, values + k)), d, values + k);
  }
}

float RelativeExp(float* values, size_t count, float scale) {
  const Group<float> d;
  const auto lowest = hn::Set(d, -1e30F);
  const auto load = [&](size_t k) HWY_ATTR {
    return hn::IfThenElse(hn::FirstN(d, std::min(count - k, kGroup)), hn::LoadU(d, values + k),
                          lowest);
  };
  auto largest = lowest;
  for (size_t k = 0; k < count; k += hn::Lanes(d)) largest = hn::Max(largest, load(k));
  largest = hn::MaxOfLanes(d, largest);
  auto sum = hn::Zero(d);
  for (size_t k = 0; k < Padded(count); k += hn::Lanes(d)) {
    const auto weight =
        FlushedExp(d, hn::Mul(hn::Sub(k < count ? load(k) : lowest, largest), hn::Set(d, scale)));
    hn::StoreU(weight, d, values + k);
    sum = hn::Add(sum, weight);
  }
  return hn::GetLane(hn::SumOfLanes(d, sum));
}

void SumRows(const float* start, const float* matrix, size_t width, std::span<const uint32_t> rows,
             float* out) {
  const Group<float> d;
  const size_t n = hn::Lanes(d);
  size_t k = 0;
  for (; k + 4 * n <= width; k += 4 * n) {
    auto a = hn::LoadU(d, start + k);
    auto b = hn::LoadU(d, start + k + n);
    auto c = hn::LoadU(d, start + k + 2 * n);
    auto e = hn::LoadU(d, start + k + 3 * n);
    for (const uint32_t row : rows) {
      const float* at = matrix + row * width + k;
      a = hn::Add(a, hn::LoadU(d, at));
      b = hn::Add(b, hn::LoadU(d, at + n));
      c = hn::Add(c, hn::LoadU(d, at + 2 * n));
      e = hn::Add(e, hn::LoadU(d, at + 3 * n));
    }
    hn::StoreU(a, d, out + k);
    hn::StoreU(b, d, out + k + n);
    hn::StoreU(c, d, out + k + 2 * n);
    hn::StoreU(e, d, out + k + 3 * n);
  }
  for (; k < width; k += n) {
    auto a = hn::LoadU(d, start + k);
    for (const uint32_t row : rows) a = hn::Add(a, hn::LoadU(d, matrix + row * width + k));
    hn::StoreU(a, d, out + k);
  }
}

void AddToRows(const float* values, float scale, float* matrix, size_t width,
               std::span<const uint32_t> rows) {
  const Group<float> d;
  for (size_t k = 0; k < width; k += hn::Lanes(d)) {
    const auto added = hn::Mul(hn::LoadU(d, values + k), hn::Set(d, scale));
    // Most of a row's shares among many prototypes are next to nothing.
    if (hn::AllTrue(d, hn::Lt(hn::Abs(added), hn::Set(d, 1e-4F)))) continue;
    for (const uint32_t row : rows) {
      float* at = matrix + row * width + k;
      hn::StoreU(hn::Add(hn::LoadU(d, at), added), d, at);
    }
  }
}

float Multiply(const float* a, const float* b, size_t count, float* out) {
  const Group<float> d;
  auto sum = hn::Zero(d);
  for (size_t k = 0; k < count; k += hn::Lanes(d)) {
    auto product = hn::Mul(hn::LoadU(d, a + k), hn::LoadU(d, b + k));
    product = hn::IfThenElseZero(hn::Gt(product, hn::Set(d, 1e-30F)), product);
    hn::StoreU(product, d, out + k);
    sum = hn::Add(sum, product);
  }
  return hn::GetLane(hn::SumOfLanes(d, sum));
}

void AddLikeness(const int16_t* cells, int16_t value, int16_t gain, int16_t slope, int16_t sign,
                 size_t count, int16_t* scores) {
  const Group<int16_t> d;
  for (size_t k = 0; k < count; k += hn::Lanes(d)) {
    const auto apart =
        hn::Min(hn::Abs(hn::Sub(hn::LoadU(d, cells + k), hn::Set(d, value))), hn::Set(d, 64));
    const auto likeness =
        hn::Max(hn::Zero(d), hn::Sub(hn::Set(d, gain), hn::Mul(apart, hn::Set(d, slope))));
    hn::StoreU(hn::Add(hn::LoadU(d, scores + k), hn::Mul(likeness, hn::Set(d, sign))), d,
               scores + k);
  }
}

size_t FindAtLeast(const int16_t* scores, size_t count, int16_t least, size_t enough,
                   uint32_t* places) {
  const Group<int16_t> d;
  size_t found = 0;
  for (size_t k = 0; k < count && found < enough; k += hn::Lanes(d)) {
    std::array<uint8_t, 8> bytes{};
    hn::StoreMaskBits(d, hn::Gt(hn::LoadU(d, scores + k), hn::Set(d, least - 1)), bytes.data());
    for (uint32_t bits = bytes[0] | bytes[1] << 8; bits != 0; bits &= bits - 1) {
      const size_t place = k + std::countr_zero(bits);
      if (place < count) places[found++] = place;
    }
  }
  return found;
}

void Adam(const float* gradient, size_t count, AdamStep step, float* mean, float* square,
          float* weights) {
  const Group<float> d;
  for (size_t k = 0; k < count; k += hn::Lanes(d)) {
    const auto g = hn::LoadU(d, gradient + k);
    const auto g2 = hn::MulAdd(g, g, hn::Set(d, 1e-12F));
    const auto m = hn::MulAdd(hn::Set(d, step.momentum), hn::Sub(hn::LoadU(d, mean + k), g), g);
    const auto s = hn::MulAdd(hn::Set(d, step.memory), hn::Sub(hn::LoadU(d, square + k), g2), g2);
    hn::StoreU(m, d, mean + k);
    hn::StoreU(s, d, square + k);
    const auto change = hn::Mul(m, hn::ApproximateReciprocalSqrt(s));
    hn::StoreU(hn::NegMulAdd(hn::Set(d, step.rate), change, hn::LoadU(d, weights + k)), d,
               weights + k);
  }
}

void ListKernels(Kernels* kernels) {
  *kernels = {&Exp<double>, &Log<double>, &Exp<float>,  &Log<float>,  &RelativeExp, &SumRows,
              &AddToRows,   &Multiply,    &AddLikeness, &FindAtLeast, &Adam};
}

}  // namespace harmonium::completion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace harmonium::completion {

const Kernels& BestKernels() {
  static const Kernels kBest = [] {
    Kernels kernels{};
    HARMONIUM_DISPATCH(ListKernels)(&kernels);
    return kernels;
  }();
  return kBest;
}

}  // namespace harmonium::completion
#endif
