#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/tour/evolve/edge_assembly.h"
#include "core/tour/local/subtour_merger.h"

namespace harmonium::tour {

// One thread's hand in annealing a population of tours. A tour takes a piece of another where that
// lowers the free energy: length less temperature times the entropy of the population's edges.
// While it is hot, rare edges survive; as it cools, the tours agree on the best of them. After
// Mori, Yoshida, Tamaki, Kita and Nishikawa's thermodynamical genetic algorithm (1995).
class Crossover {
 public:
  Crossover(const Candidates& candidates, size_t population, Strand& strand);

  // Every tour must be counted once, and every change to one that another thread made.
  Task<> Count(const Tour& tour);
  void Count(const Exchange& change);

  // Improves `own` with pieces of `other`, and adds the changes to `log`.
  // The temperature is a cost. Returns how many pieces there were to try.
  Task<size_t> Cross(Tour& own, const Tour& other, double temperature, std::vector<Exchange>& log);

 private:
  static uint64_t Key(Node a, Node b) { return uint64_t{std::min(a, b)} << 32 | std::max(a, b); }
  double EntropyGain(const Exchange& change) const;
  Ticks TryCycle(size_t k, Tour& own, double temperature, std::vector<Exchange>& log);

  const Candidates& candidates_;
  Strand& strand_;
  EdgeAssembly assembly_;
  SubtourMerger merger_;
  absl::flat_hash_map<uint64_t, uint32_t> uses_;
  std::vector<double> crowding_;  // What one more use of an edge adds to Σ f·ln f.
  Exchange change_;
};

}  // namespace harmonium::tour
