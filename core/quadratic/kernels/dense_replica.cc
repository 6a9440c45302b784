// A single replica for dense problems. A refused flip costs a fraction of a vector comparison,
// and only an accepted one reads its row of the matrix.

#include <algorithm>
#include <limits>

#include "core/base/tuning.h"
#include "core/quadratic/kernels/kernels.h"
#include "core/quadratic/kernels/replicas.h"
#include "core/quadratic/kernels/thresholds.h"
#include "hwy/base.h"

namespace harmonium::quadratic {
namespace {

struct Tuning {
  static constexpr const char* kName = "quadratic.dense";

  // Above this many times the largest weight, a vector of spins is decided at once.
  OURS(double, together_above, 6);
};
const Tuning kTuning;

template <typename Weight, typename T>
struct DenseLayout final : Layout {
  std::unique_ptr<Replicas> NewReplicas() const override;

  DenseKernels<Weight, T> kernels = std::get<DenseKernels<Weight, T>>(BestKernels());
  double step = 1;
  double largest_weight = 0;
  Buffer<Weight> matrix;
  Buffer<Unpacked<Weight>> diagonal;
  Buffer<T> bias;
  std::vector<T> field;
};

template <typename Weight, typename T>
class DenseReplica final : public Replicas {
 public:
  explicit DenseReplica(const DenseLayout<Weight, T>& layout)
      : layout_(layout),
        size_(layout.field.size()),
        half_sum_(layout.bias.size(), 0),
        spins_(layout.bias.size(), 0),
        view_{spins_.size(),      layout.matrix.data(), layout.diagonal.data(),
              layout.bias.data(), half_sum_.data(),     spins_.data()},
        flip_cost_(12 +
                   static_cast<Ticks>(spins_.size() * sizeof(Weight)) / kColumnsPer<Weight> / 80) {}

  size_t count() const override { return 1; }
  Ticks sweep_cost() const override { return static_cast<Ticks>(size_) * (0.1 + flip_cost_ / 10); }

  Task<> Randomize(Strand& strand) override {
    const Spins spins = RandomSpins(size_, strand.random());
    co_await SetAll(spins, strand);
  }

  Task<> SetAll(const Spins& spins, Pace& pace) override {
    co_await pace.ForEach(size_, flip_cost_, [&](size_t i) {
      if ((spins[i] > 0) != (spins_[i] != 0)) layout_.kernels.flip(view_, i);
    });
  }

  Task<double> Sweep(double temperature, Strand& strand) override {
    constexpr size_t kPiece = 32 * kMostLanes;
    thresholds_.Set(temperature / layout_.step);
    co_await strand.Spend(Thresholds<T>::kUpdateCost);
    const int sweeps = SweepsPerTemperature(sweep_cost());
    const bool together = temperature > kTuning.together_above * layout_.largest_weight;
    const auto kernel = together ? layout_.kernels.sweep_together : layout_.kernels.sweep;
    double total = 0;
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      for (size_t begin = 0; begin < view_.size; begin += kPiece) {
        const size_t end = std::min(view_.size, begin + kPiece);
        const auto flips = static_cast<double>(kernel(
            view_, begin, end, thresholds_.data(), static_cast<uint32_t>(strand.random().Bits())));
        total += flips;
        co_await strand.Spend(20 + 0.1 * static_cast<Ticks>(end - begin) + flips * flip_cost_);
      }
    }
    co_return total / static_cast<double>(sweeps * size_);
  }

  Task<std::vector<double>> Energies(Pace& pace) override {
    int64_t twice = 0;
    co_await pace.ForEach(size_, 1, [&](size_t i) {
      const auto local = static_cast<T>(int64_t{layout_.bias[i]} + 2 * int64_t{half_sum_[i]});
      twice += (spins_[i] != 0 ? 1 : -1) * (int64_t{local} + layout_.field[i]);
    });
    co_return std::vector<double>(1, static_cast<double>(twice) * layout_.step / 2);
  }

  Task<Spins> Extract(size_t /*replica*/, Pace& pace) override {
    Spins spins(size_);
    co_await pace.ForEach(size_, 1, [&](size_t i) { spins[i] = spins_[i] != 0 ? 1 : -1; });
    co_return spins;
  }

  Task<> Clone(std::span<const uint8_t> /*parents*/, Pace& /*pace*/) override {
    co_return;  // The only replica is its own parent.
  }

 private:
  const DenseLayout<Weight, T>& layout_;
  size_t size_;
  Buffer<T> half_sum_;
  Buffer<T> spins_;
  DenseView<Weight, T> view_;
  Ticks flip_cost_;
  Thresholds<T> thresholds_;
};

template <typename Weight, typename T>
std::unique_ptr<Replicas> DenseLayout<Weight, T>::NewReplicas() const {
  return std::make_unique<DenseReplica<Weight, T>>(*this);
}

}  // namespace

template <typename Weight, typename T>
Task<std::unique_ptr<const Layout>> LayOutDense(const Ising& ising, Rounding rounding, Pace& pace) {
  const size_t size = ising.size();
  const size_t padded = hwy::RoundUpTo(size, kDensePadding);
  const size_t stride = padded / kColumnsPer<Weight>;
  auto layout = std::make_unique<DenseLayout<Weight, T>>();
  layout->exact = rounding.exact;
  layout->step = rounding.step;
  layout->matrix.resize(size * stride);
  layout->diagonal.resize(size * kMostLanes);
  layout->bias.assign(padded, std::numeric_limits<T>::max());
  layout->field.resize(size);
  Buffer<Unpacked<Weight>> scratch(padded);
  co_await pace.ForEach(size, [&, per_step = 1 / rounding.step](size_t i) {
    Unpacked<Weight>* row = scratch.data();
    std::fill_n(row, padded, 0);
    const int64_t field = Nearest(ising.field[i] * per_step);
    int64_t bias = field;
    ising.graph->ForEachNeighbor(i, [&bias, row, per_step](uint32_t j, double weight) {
      const int64_t rounded = Nearest(weight * per_step);
      row[j] = static_cast<Unpacked<Weight>>(rounded);
      bias -= rounded;
    });
    PackRow(row, padded, layout->kernels.lanes, &layout->matrix[i * stride]);
    std::copy_n(row + i / kMostLanes * kMostLanes, kMostLanes, &layout->diagonal[i * kMostLanes]);
    layout->largest_weight = std::max(layout->largest_weight, ising.graph->summary[i].largest);
    layout->field[i] = static_cast<T>(field);
    layout->bias[i] = static_cast<T>(bias);
    return ising.graph->RowCost(i);
  });
  co_return layout;
}

template Task<std::unique_ptr<const Layout>> LayOutDense<Trits, int16_t>(const Ising&, Rounding,
                                                                         Pace&);
template Task<std::unique_ptr<const Layout>> LayOutDense<int8_t, int16_t>(const Ising&, Rounding,
                                                                          Pace&);
template Task<std::unique_ptr<const Layout>> LayOutDense<int16_t, int32_t>(const Ising&, Rounding,
                                                                           Pace&);

}  // namespace harmonium::quadratic
