#include "core/tour/evolve/crossover.h"

#include <cmath>

#include "core/base/tuning.h"

namespace harmonium::tour {
namespace {

struct Tuning {
  static constexpr const char* kName = "tour.crossover";

  // In edges. Handling a cycle takes time that grows with its square.
  OURS(size_t, longest_cycle, 400);
  // In usual detours. A cycle that loses more is dropped before its subtours are joined.
  OURS(double, most_loss, 0.1);
};
const Tuning kTuning;

}  // namespace

Crossover::Crossover(const Candidates& candidates, size_t population, Strand& strand)
    : candidates_(candidates),
      strand_(strand),
      assembly_(candidates, strand.random()),
      merger_(candidates) {
  uses_.reserve(4 * candidates.circuit().size());
  for (size_t uses = 0; uses <= population; ++uses) {
    const auto f = static_cast<double>(uses);
    crowding_.push_back((f + 1) * std::log(f + 1) - (uses == 0 ? 0 : f * std::log(f)));
  }
}

Task<> Crossover::Count(const Tour& tour) {
  return strand_.ForEach(candidates_.circuit().size(), 15, [this, &tour](size_t v) {
    for (const Node other : tour.links(v).node) {
      if (other < v) ++uses_[Key(v, other)];
    }
  });
}

void Crossover::Count(const Exchange& change) {
  for (const Edge& edge : change.removed) --uses_[Key(edge.a, edge.b)];
  for (const Edge& edge : change.added) ++uses_[Key(edge.a, edge.b)];
}

double Crossover::EntropyGain(const Exchange& change) const {
  double gain = 0;
  for (const Edge& edge : change.removed) gain += crowding_[uses_.at(Key(edge.a, edge.b)) - 1];
  for (const Edge& edge : change.added) {
    const auto found = uses_.find(Key(edge.a, edge.b));
    gain -= crowding_[found == uses_.end() ? 0 : found->second];
  }
  return gain;
}

Ticks Crossover::TryCycle(size_t k, Tour& own, double temperature, std::vector<Exchange>& log) {
  if (!assembly_.TakeCycle(k, own, change_)) return 20;
  Ticks work = 40.0 * change_.removed.size();
  const auto benefit = [&] {
    return static_cast<double>(change_.Gain()) + temperature * EntropyGain(change_);
  };
  if (change_.removed.size() > kTuning.longest_cycle) return work;
  // Joining subtours seldom gains much, and takes most of the time.
  if (benefit() < -kTuning.most_loss * candidates_.mean_scale()) return work;
  if (!merger_.Merge(own, change_, SIZE_MAX, work) || benefit() <= 0) return work;
  own.Apply(change_);
  Count(change_);
  log.push_back(change_);
  return work + own.TakeWork();
}

Task<size_t> Crossover::Cross(Tour& own, const Tour& other, double temperature,
                              std::vector<Exchange>& log) {
  co_await strand_.Spend(assembly_.FindCycles(own, other));
  co_await strand_.ForEach(assembly_.cycle_count(),
                           [&](size_t k) { return TryCycle(k, own, temperature, log); });
  co_return assembly_.cycle_count();
}

}  // namespace harmonium::tour
