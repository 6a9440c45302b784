#pragma once

#include <cstddef>
#include <vector>

namespace harmonium::completion {

// The temperatures of parallel tempering, coldest first. They are respaced so that all neighbours
// swap equally often, after Syed, Bouchard-Côté, Deligiannidis and Doucet.
class Ladder {
 public:
  Ladder(double cold, double hot, size_t rungs);

  size_t size() const { return coldness_.size(); }
  double temperature(size_t rung) const { return 1 / coldness_[rung]; }

  // Notes the chance of a swap between this rung and the next.
  void Note(size_t rung, double chance) {
    refusals_[rung] += 1 - chance;
    ++tries_[rung];
  }

  // Also picks the number of rungs, up to `most`.
  void Respace(size_t most);

 private:
  std::vector<double> coldness_;
  std::vector<double> refusals_;
  std::vector<double> tries_;
};

}  // namespace harmonium::completion
