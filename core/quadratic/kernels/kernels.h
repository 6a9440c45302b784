#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>

// The vector inner loops. Each is one Highway template, compiled for every instruction set and
// chosen for the processor at run time.
//
// A spin is stored as a mask, all ones for +1 and zero for −1, so a product with a weight is an
// AND. The local field h + Σ J·s becomes (h − Σ J) + Σ (mask & 2J). Partial sums may wrap around;
// the total fits by the choice of T. A spin flips when −s·field, half the rise in energy, is at
// most its threshold.
namespace harmonium::quadratic {

inline constexpr size_t kMostLanes = 64;
inline constexpr int kThresholdBits = 12;
inline constexpr size_t kThresholdCount = (size_t{1} << kThresholdBits) + kMostLanes;

// Each vector of spins reads its thresholds from a new random place in one shared table.
inline uint32_t NextThresholdOffset(uint32_t& state) {
  state = state * 747796405U + 2891336453U;
  return state >> (32 - kThresholdBits);
}

// One replica per lane: spin i of every replica is one vector.
template <typename T>
struct LaneView {
  const uint32_t* row_start;
  const uint32_t* neighbor;  // Already multiplied by the lane count.
  const T* twice_weight;
  const T* bias;   // h − Σ J
  const T* field;  // h
  T* spins;
  bool prefetch;  // For spins that outgrow the cache. Reads kPrefetchDistance past `neighbor`.
};

inline constexpr size_t kPrefetchDistance = 64;

template <typename T>
struct LaneKernels {
  size_t lanes;
  // Updates spins [begin, end) in turn, and returns the number of flips.
  size_t (*sweep)(const LaneView<T>& view, size_t begin, size_t end, const T* thresholds,
                  uint32_t seed);
  // Adds twice the energy of spins [begin, end), at most 2^14 of them, to each lane's total.
  void (*add_energies)(const LaneView<T>& view, size_t begin, size_t end, int64_t* totals);
  // Replaces each lane l by lane parents[l], which must be its own parent.
  void (*clone)(T* spins, size_t begin, size_t end, const uint8_t* parents);
};

// Four weights of −1, 0 or 1, each stored as w + 1 in four bits. Reading rows is what limits a
// large dense problem, and these are half the size of bytes. Seven can be added before unpacking.
// In each group of 4·lanes columns, lane l holds columns l, lanes + l, 2·lanes + l and 3·lanes + l.
enum class Trits : uint16_t {};

template <typename Weight>
inline constexpr size_t kColumnsPer = std::is_same_v<Weight, Trits> ? 4 : 1;

template <typename Weight>
using Unpacked = std::conditional_t<std::is_same_v<Weight, Trits>, int8_t, Weight>;

inline constexpr size_t kDensePadding = 2 * kMostLanes;

template <typename Weight>
void PackRow(const Unpacked<Weight>* row, size_t size, size_t lanes, Weight* out) {
  if constexpr (std::is_same_v<Weight, Trits>) {
    for (const int8_t* end = row + size; row != end; row += 4 * lanes, out += lanes) {
      for (size_t l = 0; l < lanes; ++l) {
        out[l] = static_cast<Trits>(0x1111 + row[l] + 16 * row[lanes + l] +
                                    256 * row[2 * lanes + l] + 4096 * row[3 * lanes + l]);
      }
    }
  } else {
    std::copy_n(row, size, out);
  }
}

// One replica, with a row of the matrix across the lanes and every local field kept up to date.
template <typename Weight, typename T>
struct DenseView {
  size_t size;  // A multiple of kDensePadding. Padding spins have a bias that keeps them still.
  const Weight* matrix;
  // Each row's kMostLanes entries around the diagonal again, close together to stay in cache.
  const Unpacked<Weight>* diagonal;
  const T* bias;
  T* half_sum;  // Σ (mask & J)
  T* spins;
};

template <typename Weight, typename T>
struct DenseKernels {
  size_t lanes;
  // `begin` and `end` are multiples of kMostLanes.
  size_t (*sweep)(const DenseView<Weight, T>& view, size_t begin, size_t end, const T* thresholds,
                  uint32_t seed);
  // The same, but decides a whole vector of spins at once, so that no flip waits for the last. That
  // is as good where every single weight is far below the temperature.
  decltype(sweep) sweep_together;
  void (*flip)(const DenseView<Weight, T>& view, size_t spin);
};

// out[k] = min(⌊scale·draws[k]⌋, most) for kThresholdCount entries.
template <typename T>
using ThresholdKernel = void (*)(const float* draws, float scale, T most, T* out);

// The least of table[r][c] + row[r] + column[c], over a square of kBlockSide.
inline constexpr size_t kBlockSide = 64;
using LeastKernel = double (*)(const double* table, const double* row, const double* column);

using KernelTable = std::tuple<LaneKernels<int8_t>, LaneKernels<int16_t>, LaneKernels<int32_t>,
                               DenseKernels<Trits, int16_t>, DenseKernels<int8_t, int16_t>,
                               DenseKernels<int16_t, int32_t>, ThresholdKernel<int8_t>,
                               ThresholdKernel<int16_t>, ThresholdKernel<int32_t>, LeastKernel>;

// The kernels for the best instruction set that this processor has.
KernelTable BestKernels();

}  // namespace harmonium::quadratic
