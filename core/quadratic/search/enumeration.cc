#include "core/quadratic/search/enumeration.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/quadratic/kernels/kernels.h"

namespace harmonium::quadratic {
namespace {

constexpr uint32_t kSideBits = std::countr_zero(kBlockSide);
constexpr uint32_t kBlockBits = 2 * kSideBits;
constexpr uint32_t kMostSpins = 44;
constexpr Ticks kBlockCost = 450;

double SpinAt(uint64_t state, uint32_t i) { return static_cast<double>((state >> i) & 1) * 2 - 1; }

// The states that share all but their first twelve spins form a block, whose energies are
// table[r][c] + row[r] + column[c]. The table holds the couplings among the twelve, and is the
// same for every block. Nothing is carried from block to block, so rounding never builds up.
class Blocks {
 public:
  explicit Blocks(const Ising& ising)
      : size_(std::max(ising.size(), kBlockBits)), table_(kBlockSide * kBlockSide) {
    for (uint32_t i = 0; i < ising.size(); ++i) {
      field_[i] = ising.field[i];
      ising.graph->ForEachNeighbor(i, [&](uint32_t j, double w) { coupling_[i][j] = w; });
    }
    // Each spin in turn doubles the table, adding or subtracting its field from those before.
    table_[0] = 0;
    Buffer<double> local(table_.size() / 2);
    for (uint32_t i = 0; i < kBlockBits; ++i) {
      SignedSums(coupling_[i].data(), i, 0, local.data());
      for (size_t low = 0, half = size_t{1} << i; low < half; ++low) {
        table_[low + half] = table_[low] + local[low];
        table_[low] -= local[low];
      }
    }
  }

  uint64_t count() const { return uint64_t{1} << (size_ - kBlockBits); }

  // Moves to a block, and returns its least energy.
  double Enter(uint64_t block) {
    std::array<double, kMostSpins> local = field_;
    double energy = 0;
    for (uint32_t i = size_; i-- > kBlockBits;) {
      const double spin = SpinAt(block, i - kBlockBits);
      energy += spin * local[i];
      for (uint32_t j = 0; j < i; ++j) local[j] += spin * coupling_[i][j];
    }
    SignedSums(local.data(), kSideBits, energy, column_.data());
    SignedSums(&local[kSideBits], kSideBits, 0, row_.data());
    return least_(table_.data(), row_.data(), column_.data());
  }

  double Energy(size_t cell) const {
    return table_[cell] + row_[cell / kBlockSide] + column_[cell % kBlockSide];
  }

 private:
  // out[state] = base + Σ_k weights[k]·s_k, for every state of `count` spins.
  static void SignedSums(const double* weights, uint32_t count, double base, double* out) {
    out[0] = base;
    for (uint32_t k = 0; k < count; ++k) {
      const double weight = weights[k];
      for (size_t low = 0, half = size_t{1} << k; low < half; ++low) {
        out[low + half] = out[low] + weight;
        out[low] -= weight;
      }
    }
  }

  uint32_t size_;
  std::array<double, kMostSpins> field_{};
  std::array<std::array<double, kMostSpins>, kMostSpins> coupling_{};
  Buffer<double> table_;
  std::array<double, kBlockSide> row_{};
  std::array<double, kBlockSide> column_{};
  LeastKernel least_ = std::get<LeastKernel>(BestKernels());
};

}  // namespace

Ticks EnumerationCost(uint32_t size) {
  if (size > kMostSpins) return kInfinity;
  return std::ldexp(kBlockCost, static_cast<int>(std::max(size, kBlockBits) - kBlockBits));
}

Task<> Enumerate(const Reduction& reduction, Strand& strand) {
  const uint32_t size = reduction.ising().size();
  const size_t cells = size_t{1} << std::min(size, kBlockBits);
  const auto blocks = std::make_unique<Blocks>(reduction.ising());
  const auto wanted = [&](double energy) { return strand.Wants(reduction.ScoreOf(energy)); };
  for (uint64_t block = 0; block < blocks->count();) {
    co_await strand.Repeat([&] {
      if (block == blocks->count() || wanted(blocks->Enter(block))) return Pace::kDone;
      ++block;
      return kBlockCost;
    });
    if (block == blocks->count()) break;

    // Best first, so that few states are expanded only to be pushed out again.
    std::vector<uint32_t> order;
    for (uint32_t cell = 0; cell < cells; ++cell) {
      if (wanted(blocks->Energy(cell))) order.push_back(cell);
    }
    const auto worse = [&](uint32_t a, uint32_t b) {
      return blocks->Energy(a) > blocks->Energy(b);
    };
    std::ranges::make_heap(order, worse);
    for (; !order.empty() && wanted(blocks->Energy(order.front())); order.pop_back()) {
      State state{Spins(size), blocks->Energy(order.front())};
      const uint64_t bits = (block << kBlockBits) | order.front();
      for (uint32_t i = 0; i < size; ++i) state.spins[i] = SpinAt(bits, i) > 0 ? 1 : -1;
      co_await reduction.Offer(state, strand);
      std::ranges::pop_heap(order, worse);
    }
    ++block;
    co_await strand.Spend(10 * kBlockCost);
  }
}

}  // namespace harmonium::quadratic
