// The Hopfield network with one neuron per directed edge, from Itti's lecture "Hopfield Networks,
// Constraint Satisfaction, and Optimization". It works only with repairs: penalties on both the
// edges in and the edges out, scaled to the distances, and no neuron from a stop to itself. Even
// then its minimum is a set of short cycles, which are joined afterwards.

#include <algorithm>
#include <numeric>

#include "core/anneal/driver.h"
#include "core/base/tuning.h"
#include "core/quadratic/model/model.h"
#include "core/tour/search/searches.h"

namespace harmonium::tour {
namespace {

struct Tuning {
  static constexpr const char* kName = "tour.edge_neurons";

  // For a stop with too many or too few edges, beside the longest distance.
  OURS(double, penalty, 1.1);
  // Each run of the network gets twice the work of the last, up to this many units.
  OURS(size_t, longest_run, 256);
  // With no limits, the fruitless ticks after which a run may stop.
  OURS(double, least_patience, 3e7);
  // More for the cube of the number of stops.
  OURS(double, patience_per_cube, 1e3);
};
const Tuning kTuning;

constexpr size_t kMostNetworkStops = 64;

class EdgeNeurons final : public Search {
 public:
  explicit EdgeNeurons(const TourModel& model) : model_(model), size_(model.size()) {}

  Task<> Prepare(Strand& strand) override {
    Values first(size_);
    std::iota(first.begin(), first.end(), 0);
    Report(std::move(first), strand);
    if (size_ < 3) strand.End(Ending::kFinished);
    co_await strand.Spend(1000);
  }

  // The network has a driver of its own, because its states are not tours.
  Task<> Explore(Strand& strand) override {
    Checkpoint never;
    const auto network = quadratic::QuadraticModel::Create(Compile(), never).value();
    co_await strand.Spend(20.0 * size_ * size_ * size_);
    for (uint64_t work = 2;; work = std::min<uint64_t>(2 * work, kTuning.longest_run)) {
      const RunOptions options{.limits = {.work = work}, .seed = strand.random().Bits()};
      const auto driver = Driver::Create(network, options, {}).value();
      while (driver->Advance() == Driver::Step::kWorked) {
        const Progress progress = driver->Snapshot();
        strand.Observe(
            {unit() * progress.temperature, unit() * progress.energy, progress.acceptance_rate});
        co_await strand.Spend(kTicksPerUnit);
      }
      Report(JoinCycles(Successors(driver->Finish().solutions.front().values)), strand);
    }
  }

  Ticks patience() const override {
    return kTuning.least_patience + kTuning.patience_per_cube * size_ * size_ * size_;
  }

 private:
  double Length(size_t from, size_t to) const { return model_.spec().distances.Between(from, to); }
  // The network's lengths are at most 1, so that one penalty suits every problem.
  double unit() const { return std::max(model_.distance_bound(), 1e-300); }
  uint32_t Neuron(size_t from, size_t to) const {
    return from * (size_ - 1) + to - (to > from ? 1 : 0);
  }

  // Σ length·N + penalty·Σ (edges out − 1)² + penalty·Σ (edges in − 1)².
  quadratic::Spec Compile() const {
    quadratic::Spec spec{.form = quadratic::Form::kQubo, .size = size_ * (size_ - 1)};
    spec.offset = 2 * kTuning.penalty * size_;
    for (uint32_t i = 0; i < size_; ++i) {
      for (uint32_t j = 0; j < size_; ++j) {
        if (i == j) continue;
        spec.linear.push_back(Length(i, j) / unit() - 2 * kTuning.penalty);
        // Going straight back is the commonest short cycle, and one term rules it out.
        if (i < j) spec.terms.push_back({Neuron(i, j), Neuron(j, i), kTuning.penalty});
        for (uint32_t k = 0; k < j; ++k) {
          if (k == i) continue;
          spec.terms.push_back({Neuron(i, j), Neuron(i, k), 2 * kTuning.penalty});
          spec.terms.push_back({Neuron(j, i), Neuron(k, i), 2 * kTuning.penalty});
        }
      }
    }
    return spec;
  }

  // A permutation with as many of the active edges as one can hold.
  Values Successors(const Values& active) const {
    Values next(size_, -1);
    std::vector<bool> entered(size_);
    for (const bool any : {false, true}) {
      for (uint32_t i = 0; i < size_; ++i) {
        for (uint32_t j = 0; j < size_ && next[i] < 0; ++j) {
          const bool wanted = any || (i != j && active[Neuron(i, j)] == 1);
          if (entered[j] || !wanted) continue;
          next[i] = static_cast<int32_t>(j);
          entered[j] = true;
        }
      }
    }
    return next;
  }

  // Karp's patching: two stops on different cycles swap successors, wherever that costs least.
  Values JoinCycles(Values next) const {
    for (;;) {
      Values route(1, 0);
      while (next[route.back()] != 0) route.push_back(next[route.back()]);
      if (route.size() == size_) return route;
      double least = kInfinity;
      std::pair<int32_t, int32_t> best;
      for (int32_t b = 0; b < static_cast<int32_t>(size_); ++b) {
        if (std::ranges::count(route, b) > 0) continue;
        for (const int32_t a : route) {
          const double cost =
              Length(a, next[b]) + Length(b, next[a]) - Length(a, next[a]) - Length(b, next[b]);
          if (cost < least) std::tie(least, best) = std::pair(cost, std::pair(a, b));
        }
      }
      std::swap(next[best.first], next[best.second]);
    }
  }

  void Report(Values route, Strand& strand) const {
    model_.Normalize(route);
    const Score score = model_.Evaluate(route);
    strand.Report({std::move(route), score, true});
  }

  const TourModel& model_;
  uint32_t size_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Search>> NewEdgeNeuronSearch(const TourModel& model) {
  const Spec& spec = model.spec();
  if (model.size() > kMostNetworkStops || spec.open || !spec.required.empty() ||
      model.has_forbidden()) {
    return Invalid("options.method: edge neurons take only a closed tour of up to ",
                   kMostNetworkStops, " stops, with no required or forbidden edges");
  }
  return std::make_unique<EdgeNeurons>(model);
}

}  // namespace harmonium::tour
