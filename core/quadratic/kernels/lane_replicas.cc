// One replica per vector lane, after Isakov et al.'s multi-spin annealers (2015). Local fields are
// summed afresh at each visit: with dozens of replicas nearly every spin flips in some lane, so
// keeping them up to date would cost the same loads and as many stores besides.

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "core/quadratic/kernels/kernels.h"
#include "core/quadratic/kernels/replicas.h"
#include "core/quadratic/kernels/thresholds.h"

namespace harmonium::quadratic {
namespace {

// Orders the spins for the sweep. Equal degrees in a run make the inner loop's length
// predictable, and equal colours keep a spin from waiting for the one before it. Sorting within
// blocks keeps whatever locality the caller's numbering had.
Task<Buffer<uint32_t>> SweepOrder(const Graph& graph, Pace& pace) {
  constexpr size_t kBlock = 4096;
  std::vector<uint8_t> color(graph.size());
  co_await pace.ForEach(graph.size(), [&](size_t i) {
    uint32_t taken = 1;  // Colour 0 stands for none yet.
    graph.ForEachNeighbor(i, [&](uint32_t j, double) { taken |= 1U << color[j]; });
    color[i] = std::min(std::countr_one(taken), 7);
    return graph.RowCost(i);
  });
  Buffer<uint32_t> order(graph.size());
  co_await pace.ForEach((graph.size() + kBlock - 1) / kBlock, [&](size_t block) {
    const size_t begin = block * kBlock;
    const size_t end = std::min(begin + kBlock, order.size());
    const auto key = [&](size_t i) { return 8 * std::min(graph.degree(i), 127U) + color[i]; };
    std::array<uint32_t, 1024> next{};
    for (size_t i = begin; i < end; ++i) ++next[key(i)];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), begin);
    for (size_t i = begin; i < end; ++i) order[next[key(i)]++] = i;
    return 5 * (end - begin);
  });
  co_return order;
}

template <typename T>
struct LaneLayout final : Layout {
  std::unique_ptr<Replicas> NewReplicas() const override;

  LaneKernels<T> kernels = std::get<LaneKernels<T>>(BestKernels());
  double step = 1;
  Ticks spin_cost = 0;
  Buffer<uint32_t> order;
  Buffer<uint32_t> row_start;
  Buffer<uint32_t> neighbor;
  Buffer<T> twice_weight;
  Buffer<T> bias;
  Buffer<T> field;
};

template <typename T>
class LaneReplicas final : public Replicas {
 public:
  explicit LaneReplicas(const LaneLayout<T>& layout)
      : layout_(layout),
        size_(layout.order.size()),
        spins_(size_ * layout.kernels.lanes),
        view_{layout.row_start.data(), layout.neighbor.data(), layout.twice_weight.data(),
              layout.bias.data(),      layout.field.data(),    spins_.data(),
              size_ > 30'000} {}

  size_t count() const override { return layout_.kernels.lanes; }
  Ticks sweep_cost() const override { return layout_.spin_cost * static_cast<Ticks>(size_); }

  Task<> Randomize(Strand& strand) override {
    // Windows on one random pattern are as good as fresh bits, and are copied at vector speed.
    std::array<T, 512 + kMostLanes> pattern{};
    for (T& spin : pattern) spin = strand.random().Coin() ? -1 : 0;
    co_await strand.ForEach(size_, 5, [&](size_t i) {
      std::copy_n(&pattern[strand.random().Below(512)], count(), &spins_[i * count()]);
    });
  }

  Task<> SetAll(const Spins& spins, Pace& pace) override {
    co_await pace.ForEach(size_, 5, [&](size_t i) {
      std::fill_n(&spins_[i * count()], count(), spins[layout_.order[i]] > 0 ? -1 : 0);
    });
  }

  Task<double> Sweep(double temperature, Strand& strand) override {
    thresholds_.Set(temperature / layout_.step);
    co_await strand.Spend(Thresholds<T>::kUpdateCost);
    const int sweeps = SweepsPerTemperature(sweep_cost());
    size_t flips = 0;
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      co_await strand.InPieces(size_, layout_.spin_cost, [&](size_t begin, size_t end) {
        flips += layout_.kernels.sweep(view_, begin, end, thresholds_.data(),
                                       static_cast<uint32_t>(strand.random().Bits()));
      });
    }
    co_return static_cast<double>(flips) / static_cast<double>(sweeps * spins_.size());
  }

  Task<std::vector<double>> Energies(Pace& pace) override {
    std::array<int64_t, kMostLanes> twice{};
    // The extra cost also keeps each piece below the kernel's limit.
    co_await pace.InPieces(size_, layout_.spin_cost + 8, [&](size_t begin, size_t end) {
      layout_.kernels.add_energies(view_, begin, end, twice.data());
    });
    std::vector<double> energies(count());
    for (size_t l = 0; l < count(); ++l)
      energies[l] = static_cast<double>(twice[l]) * layout_.step / 2;
    co_return energies;
  }

  Task<Spins> Extract(size_t replica, Pace& pace) override {
    Spins spins(size_);
    co_await pace.ForEach(size_, 1.5, [&](size_t i) {
      spins[layout_.order[i]] = spins_[i * count() + replica] != 0 ? 1 : -1;
    });
    co_return spins;
  }

  Task<> Clone(std::span<const uint8_t> parents, Pace& pace) override {
    co_await pace.InPieces(size_, 8, [&](size_t begin, size_t end) {
      layout_.kernels.clone(spins_.data(), begin, end, parents.data());
    });
  }

 private:
  const LaneLayout<T>& layout_;
  size_t size_;
  Buffer<T> spins_;
  LaneView<T> view_;
  Thresholds<T> thresholds_;
};

template <typename T>
std::unique_ptr<Replicas> LaneLayout<T>::NewReplicas() const {
  return std::make_unique<LaneReplicas<T>>(*this);
}

}  // namespace

template <typename T>
Task<std::unique_ptr<const Layout>> LayOutLanes(const Ising& ising, Rounding rounding, Pace& pace) {
  const Graph& graph = *ising.graph;
  const size_t size = graph.size();
  auto layout = std::make_unique<LaneLayout<T>>();
  layout->exact = rounding.exact;
  layout->step = rounding.step;
  // Past the second-level cache, each neighbour may be a miss.
  const Ticks neighbor_cost = size < 20'000 ? 0.4 : (size < 300'000 ? 0.8 : 2);
  layout->spin_cost = 1.5 + neighbor_cost * static_cast<Ticks>(graph.entries()) / graph.size();
  layout->order = co_await SweepOrder(graph, pace);
  Buffer<uint32_t> place(size);
  co_await pace.ForEach(size, 1,
                        [&](size_t i) { place[layout->order[i]] = i * layout->kernels.lanes; });

  layout->row_start.resize(size + 1);
  layout->neighbor.resize(graph.entries() + kPrefetchDistance);
  std::fill_n(&layout->neighbor[graph.entries()], kPrefetchDistance, 0);
  layout->twice_weight.resize(graph.entries());
  layout->bias.resize(size);
  layout->field.resize(size);
  layout->row_start[0] = 0;
  const double per_step = 1 / rounding.step;
  co_await pace.ForEach(size, [&](size_t i) {
    const uint32_t spin = layout->order[i];
    const int64_t field = Nearest(ising.field[spin] * per_step);
    int64_t bias = field;
    uint32_t k = layout->row_start[i];
    graph.ForEachNeighbor(spin, [&](uint32_t j, double weight) {
      const int64_t rounded = Nearest(weight * per_step);
      bias -= rounded;
      layout->neighbor[k] = place[j];
      layout->twice_weight[k++] = static_cast<T>(2 * rounded);
    });
    layout->row_start[i + 1] = k;
    layout->field[i] = static_cast<T>(field);
    layout->bias[i] = static_cast<T>(bias);
    return 2 * graph.RowCost(spin);
  });
  co_return layout;
}

template Task<std::unique_ptr<const Layout>> LayOutLanes<int8_t>(const Ising&, Rounding, Pace&);
template Task<std::unique_ptr<const Layout>> LayOutLanes<int16_t>(const Ising&, Rounding, Pace&);
template Task<std::unique_ptr<const Layout>> LayOutLanes<int32_t>(const Ising&, Rounding, Pace&);

}  // namespace harmonium::quadratic
