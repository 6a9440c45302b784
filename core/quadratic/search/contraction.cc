#include "core/quadratic/search/contraction.h"

#include <algorithm>
#include <cmath>

#include "core/base/disjoint_sets.h"
#include "core/base/tuning.h"

namespace harmonium::quadratic {
namespace {

struct Tuning {
  static constexpr const char* kName = "quadratic.contraction";

  // States are left out until the problem shrinks by this factor.
  OURS(size_t, least_shrinking, 4);
};
const Tuning kTuning;

Task<DisjointSets> FindBlocks(const Graph& graph, const State& base, std::span<const State> others,
                              double weak, Pace& pace) {
  // Bit k says that the spin differs in others[k]. Equal signatures mean equal relative signs.
  size_t used = std::min<size_t>(others.size(), 31);
  std::vector<uint32_t> signature(graph.size());
  co_await pace.ForEach(graph.size(), 1 + static_cast<Ticks>(used), [&](size_t i) {
    for (size_t k = 0; k < used; ++k)
      signature[i] |= uint32_t{others[k].spins[i] != base.spins[i]} << k;
  });
  DisjointSets blocks(graph.size());
  for (;; used = used * 2 / 3) {
    const uint32_t mask = (1U << used) - 1;
    co_await pace.ForEach(graph.size(), [&](size_t i) {
      const double bar = weak * graph.summary[i].largest;
      graph.ForEachNeighbor(i, [&](uint32_t j, double weight) {
        if (j < i && ((signature[i] ^ signature[j]) & mask) == 0 &&
            std::abs(weight) >= std::max(bar, weak * graph.summary[j].largest)) {
          blocks.Join(i, j);
        }
      });
      return 3 * graph.RowCost(i);
    });
    if (used <= 1 || blocks.count() * kTuning.least_shrinking <= graph.size()) co_return blocks;
  }
}

}  // namespace

Task<Contraction> Contract(const Ising& ising, const State& base, std::span<const State> others,
                           double weak, Pace& pace) {
  const Graph& graph = *ising.graph;
  DisjointSets blocks = co_await FindBlocks(graph, base, others, weak, pace);
  Contraction result;
  std::vector<uint32_t>& block_of = result.block_of;
  std::vector<double>& field = result.ising.field;
  block_of.resize(graph.size());
  Terms terms;
  terms.reserve(graph.entries() / 2);
  double energy = 0;
  co_await pace.ForEach(graph.size(), [&](size_t i) {
    const uint32_t root = blocks.Find(i);
    block_of[i] = root == i ? field.size() : block_of[root];
    if (root == i) field.push_back(0);
    field[block_of[i]] += ising.field[i] * base.spins[i];
    energy += ising.field[i] * base.spins[i];
    graph.ForEachNeighbor(i, [&](uint32_t j, double weight) {
      if (j > i || block_of[j] == block_of[i]) return;
      terms.push_back({block_of[i], block_of[j], weight * base.spins[i] * base.spins[j]});
      energy += terms.back().weight;
    });
    return 2 * graph.RowCost(i);
  });
  Graph contracted = co_await BuildGraph(field.size(), terms, pace);
  result.ising.graph = std::make_shared<const Graph>(std::move(contracted));
  result.ising.scale = ising.scale;
  result.ising.constant = ising.CallersEnergy(base.energy - energy);
  result.unchanged.spins.assign(field.size(), 1);
  result.unchanged.energy = energy;
  co_return result;
}

void Contraction::Apply(const State& blocks, State& base) const {
  for (size_t i = 0; i < block_of.size(); ++i) {
    base.spins[i] = static_cast<int8_t>(base.spins[i] * blocks.spins[block_of[i]]);
  }
  base.energy += blocks.energy - unchanged.energy;
}

}  // namespace harmonium::quadratic
