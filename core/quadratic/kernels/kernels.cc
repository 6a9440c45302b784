#include "core/quadratic/kernels/kernels.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <type_traits>
#include <utility>

#include "core/base/instruction_set.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/quadratic/kernels/kernels.cc"
#include "hwy/cache_control.h"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace harmonium::quadratic::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
using Tag = hn::CappedTag<T, kMostLanes / sizeof(T)>;

// −s·x for a spin mask: x where the mask is zero, and −x where it is all ones.
template <typename V>
HWY_INLINE V AgainstSpin(V mask, V x) {
  return hn::Sub(hn::Xor(x, mask), mask);
}

template <typename T>
HWY_INLINE auto LocalFields(const LaneView<T>& view, size_t i) {
  const Tag<T> d;
  const auto term = [&](size_t k) HWY_ATTR {
    return hn::And(hn::Load(d, view.spins + view.neighbor[k]), hn::Set(d, view.twice_weight[k]));
  };
  auto sum = hn::Set(d, view.bias[i]);
  size_t k = view.row_start[i];
  const size_t end = view.row_start[i + 1];
  for (; k + 4 <= end; k += 4) {
    sum = hn::Add(sum, hn::Add(hn::Add(term(k), term(k + 1)), hn::Add(term(k + 2), term(k + 3))));
  }
  for (; k < end; ++k) sum = hn::Add(sum, term(k));
  return sum;
}

template <typename T>
size_t SweepLanes(const LaneView<T>& shared, size_t begin, size_t end, const T* thresholds,
                  uint32_t seed) {
  const LaneView<T> view = shared;  // A local copy can't be aliased by the byte stores.
  const Tag<T> d;
  size_t kept = 0;
  for (size_t i = begin; i < end; ++i) {
    T* row = view.spins + i * hn::Lanes(d);
    if (view.prefetch) {
      for (size_t k = view.row_start[i]; k < view.row_start[i + 1]; ++k) {
        hwy::Prefetch(view.spins + view.neighbor[k + kPrefetchDistance]);
      }
    }
    const auto spins = hn::Load(d, row);
    const auto stays = hn::Gt(AgainstSpin(spins, LocalFields(view, i)),
                              hn::LoadU(d, thresholds + NextThresholdOffset(seed)));
    hn::Store(hn::IfThenElse(stays, spins, hn::Not(spins)), d, row);
    kept += hn::CountTrue(d, stays);
  }
  return (end - begin) * hn::Lanes(d) - kept;
}

template <typename T>
void AddLaneEnergies(const LaneView<T>& view, size_t begin, size_t end, int64_t* totals) {
  using Wide = std::conditional_t<sizeof(T) == 4, int64_t, int32_t>;
  const Tag<T> d;
  constexpr size_t kLanes = hn::MaxLanes(d);
  HWY_ALIGN std::array<T, kLanes> local{};
  HWY_ALIGN std::array<T, kLanes> own{};
  std::array<Wide, kLanes> sums{};
  for (size_t i = begin; i < end; ++i) {
    const auto spins = hn::Load(d, view.spins + i * hn::Lanes(d));
    hn::Store(AgainstSpin(spins, LocalFields(view, i)), d, local.data());
    hn::Store(AgainstSpin(spins, hn::Set(d, view.field[i])), d, own.data());
    for (size_t l = 0; l < kLanes; ++l) sums[l] -= Wide{local[l]} + own[l];
  }
  for (size_t l = 0; l < hn::Lanes(d); ++l) totals[l] += sums[l];
}

template <typename T>
void CloneLanes(T* spins, size_t begin, size_t end, const uint8_t* parents) {
  const Tag<T> d;
  const size_t lanes = hn::Lanes(d);
  HWY_ALIGN std::array<T, kMostLanes> parent_of{};
  uint64_t fertile = 0;
  for (size_t l = 0; l < lanes; ++l) {
    parent_of[l] = static_cast<T>(parents[l]);
    if (parents[l] != l) fertile |= uint64_t{1} << parents[l];
  }
  const auto parent_lanes = hn::Load(d, parent_of.data());
  for (size_t i = begin; i < end; ++i) {
    T* row = spins + i * lanes;
    auto cloned = hn::Load(d, row);
    for (uint64_t rest = fertile; rest != 0; rest &= rest - 1) {
      const int parent = std::countr_zero(rest);
      cloned = hn::IfThenElse(hn::Eq(parent_lanes, hn::Set(d, static_cast<T>(parent))),
                              hn::Set(d, row[parent]), cloned);
    }
    hn::Store(cloned, d, row);
  }
}

template <typename T, typename Weight>
HWY_INLINE auto LoadWidened(const Weight* weights) {
  if constexpr (std::is_same_v<Weight, Trits>) {
    return hn::Load(Tag<T>(), reinterpret_cast<const T*>(weights));
  } else {
    return hn::PromoteTo(Tag<T>(), hn::Load(hn::Rebind<Weight, Tag<T>>(), weights));
  }
}

// The rows of spins that have flipped but are not yet in the sums. Adding several rows in one
// pass over the sums overlaps their cache misses and saves most of the stores.
template <typename Weight, typename T>
class PendingRows {
 public:
  explicit PendingRows(const DenseView<Weight, T>& view) : view_(view) {}

  HWY_INLINE auto Sums(size_t column) const {
    const size_t lanes = hn::Lanes(Tag<T>());
    const size_t group = column / lanes / kColumns * lanes;
    const auto change = Unpack(Total(group, count_), column / lanes % kColumns, count_);
    return hn::Add(hn::Load(Tag<T>(), view_.half_sum + column), change);
  }

  // Returns the mask of a spin that was +1.
  HWY_INLINE T Flip(size_t spin) {
    const T was_up = std::exchange(view_.spins[spin], static_cast<T>(~view_.spins[spin]));
    rows_[count_] = view_.matrix + spin * (view_.size / kColumns);
    negate_[count_++] = was_up;
    // −w is (w XOR all ones) + 1. Packed, it is 2 − (w + 1) in each of the four places.
    carry_ = static_cast<T>(carry_ + (was_up & (kColumns == 1 ? 1 : 0x2223)));
    if (count_ == kBatch) Flush(std::integral_constant<size_t, kBatch>());
    return was_up;
  }

  void Flush() {
    if (count_ > 0) Flush(count_);
  }

 private:
  static constexpr size_t kBatch = 7;
  static constexpr size_t kColumns = kColumnsPer<Weight>;

  template <typename Count>
  HWY_INLINE auto Total(size_t group, Count count) const {
    const Tag<T> d;
    auto total = hn::Set(d, carry_);
    for (size_t k = 0; k < count; ++k) {
      total = hn::Add(total, hn::Xor(LoadWidened<T>(rows_[k] + group), hn::Set(d, negate_[k])));
    }
    return total;
  }

  template <typename V>
  static HWY_INLINE V Unpack(V total, size_t part, size_t count) {
    if constexpr (kColumns == 1) return total;
    const Tag<T> d;
    const auto biased =
        hn::And(hn::ShiftRightSame(total, static_cast<int>(4 * part)), hn::Set(d, 15));
    return hn::Sub(biased, hn::Set(d, static_cast<T>(count)));
  }

  template <typename Count>
  HWY_INLINE void Flush(Count count) {
    const Tag<T> d;
    const PendingRows batch = *this;  // A local copy stays in registers across the stores.
    for (size_t group = 0; group < batch.view_.size / kColumns; group += hn::Lanes(d)) {
      const auto total = batch.Total(group, count);
      for (size_t part = 0; part < kColumns; ++part) {
        T* sums = batch.view_.half_sum + group * kColumns + part * hn::Lanes(d);
        hn::Store(hn::Add(hn::Load(d, sums), Unpack(total, part, count)), d, sums);
      }
    }
    count_ = 0;
    carry_ = 0;
  }

  const DenseView<Weight, T> view_;
  std::array<const Weight*, kBatch> rows_{};
  std::array<T, kBatch> negate_{};
  T carry_ = 0;
  size_t count_ = 0;
};

template <typename Weight, typename T, bool kTogether>
size_t SweepDense(const DenseView<Weight, T>& view, size_t begin, size_t end, const T* thresholds,
                  uint32_t seed) {
  const Tag<T> d;
  PendingRows<Weight, T> pending(view);
  size_t flips = 0;
  for (size_t first = begin; first < end; first += hn::Lanes(d)) {
    const auto spins = hn::Load(d, view.spins + first);
    const auto bias = hn::Load(d, view.bias + first);
    const auto threshold = hn::LoadU(d, thresholds + NextThresholdOffset(seed));
    auto sums = pending.Sums(first);
    const auto stays = [&] HWY_ATTR {
      return hn::Gt(AgainstSpin(spins, hn::Add(bias, hn::Add(sums, sums))), threshold);
    };
    if constexpr (kTogether) {
      std::array<uint8_t, 8> bytes{};
      hn::StoreMaskBits(d, hn::Not(stays()), bytes.data());
      for (auto bits = std::bit_cast<uint64_t>(bytes); bits != 0; bits &= bits - 1, ++flips) {
        pending.Flip(first + std::countr_zero(bits));
      }
      continue;
    }
    for (size_t passed = 0;;) {
      const intptr_t lane = hn::FindFirstTrue(d, hn::Not(hn::Or(stays(), hn::FirstN(d, passed))));
      if (lane < 0) break;
      const T was_up = pending.Flip(first + lane);
      const auto weights =
          LoadWidened<T>(view.diagonal + (first + lane) * kMostLanes + first % kMostLanes);
      sums = hn::Add(sums, AgainstSpin(hn::Set(d, was_up), weights));
      passed = lane + 1;
      ++flips;
    }
  }
  pending.Flush();
  return flips;
}

template <typename Weight, typename T>
void FlipDense(const DenseView<Weight, T>& view, size_t spin) {
  PendingRows<Weight, T> pending(view);
  pending.Flip(spin);
  pending.Flush();
}

template <typename T>
void Scale(const float* draws, float scale, T most, T* out) {
  const Tag<float> d;
  const hn::Rebind<T, Tag<float>> narrow;
  const auto ceiling = hn::Set(d, static_cast<float>(most));
  for (size_t k = 0; k < kThresholdCount; k += hn::Lanes(d)) {
    const auto scaled = hn::Min(hn::Mul(hn::Load(d, draws + k), hn::Set(d, scale)), ceiling);
    const auto whole = hn::ConvertTo(Tag<int32_t>(), scaled);
    if constexpr (sizeof(T) == 4) {
      hn::Store(whole, narrow, out + k);
    } else {
      hn::Store(hn::DemoteTo(narrow, whole), narrow, out + k);
    }
  }
}

double Least(const double* table, const double* row, const double* column) {
  const Tag<double> d;
  auto least = hn::Set(d, std::numeric_limits<double>::infinity());
  for (size_t c = 0; c < kBlockSide; c += hn::Lanes(d)) {
    const auto at = [&](size_t r) HWY_ATTR {
      return hn::Add(hn::Load(d, table + r * kBlockSide + c), hn::Set(d, row[r]));
    };
    auto in_column = at(0);
    for (size_t r = 0; r < kBlockSide; r += 2) {
      in_column = hn::Min(in_column, hn::Min(at(r), at(r + 1)));
    }
    least = hn::Min(least, hn::Add(in_column, hn::LoadU(d, column + c)));
  }
  return hn::GetLane(hn::MinOfLanes(d, least));
}

// Highway dispatches plain functions only, so one function hands out all the instances.
template <typename T>
LaneKernels<T> MakeLaneKernels() {
  return {hn::Lanes(Tag<T>()), &SweepLanes<T>, &AddLaneEnergies<T>, &CloneLanes<T>};
}

template <typename Weight, typename T>
DenseKernels<Weight, T> MakeDenseKernels() {
  return {hn::Lanes(Tag<T>()), &SweepDense<Weight, T, false>, &SweepDense<Weight, T, true>,
          &FlipDense<Weight, T>};
}

void ListKernels(KernelTable* table) {
  *table = {MakeLaneKernels<int8_t>(),
            MakeLaneKernels<int16_t>(),
            MakeLaneKernels<int32_t>(),
            MakeDenseKernels<Trits, int16_t>(),
            MakeDenseKernels<int8_t, int16_t>(),
            MakeDenseKernels<int16_t, int32_t>(),
            &Scale<int8_t>,
            &Scale<int16_t>,
            &Scale<int32_t>,
            &Least};
}

}  // namespace harmonium::quadratic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace harmonium::quadratic {

KernelTable BestKernels() {
  KernelTable table;
  HARMONIUM_DISPATCH(ListKernels)(&table);
  return table;
}

}  // namespace harmonium::quadratic
#endif
