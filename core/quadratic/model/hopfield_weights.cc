#include "core/quadratic/model/hopfield_weights.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "core/base/text.h"

namespace harmonium::quadratic {
namespace {

// Whether a pair is given as zero one way and has a weight the other way. Graphs drop zeros.
bool ListsZeroOpposite(std::span<const Term> terms, const Graph& opposite) {
  std::vector<std::pair<uint32_t, uint32_t>> zeros;
  for (const Term& term : terms) {
    if (term.weight == 0) zeros.emplace_back(term.i, term.j);
  }
  std::ranges::sort(zeros);
  bool found = false;
  for (uint32_t i = 0; i < opposite.size() && !zeros.empty() && !found; ++i) {
    opposite.ForEachNeighbor(i, [&](uint32_t j, double /*weight*/) {
      found |= std::ranges::binary_search(zeros, std::pair(i, j));
    });
  }
  return found;
}

}  // namespace

absl::Status HopfieldWeightsToCouplings(Spec& spec, Checkpoint& checkpoint) {
  const uint32_t size = spec.size;
  Terms& terms = spec.terms;
  const auto middle =
      std::ranges::partition(terms, [](const Term& term) { return term.i < term.j; }).begin();
  Pace pace;
  ASSIGN_OR_RETURN(const Graph upper,
                   checkpoint.Run(pace, BuildGraph(size, {terms.begin(), middle}, pace)));
  ASSIGN_OR_RETURN(const Graph lower,
                   checkpoint.Run(pace, BuildGraph(size, {middle, terms.end()}, pace)));

  bool whole_matrix = spec.whole_matrix || ListsZeroOpposite({terms.begin(), middle}, lower) ||
                      ListsZeroOpposite({middle, terms.end()}, upper);
  absl::Status asymmetry;
  std::vector<double> forward(size);
  std::vector<double> backward(size);
  for (uint32_t i = 0; i < size; ++i) {
    RETURN_IF_ERROR(checkpoint.Pass(3 * (upper.RowCost(i) + lower.RowCost(i))));
    upper.ForEachNeighbor(i, [&](uint32_t j, double weight) { forward[j] = weight; });
    lower.ForEachNeighbor(i, [&](uint32_t j, double weight) { backward[j] = weight; });
    const auto compare = [&](uint32_t j, double /*weight*/) {
      whole_matrix |= forward[j] != 0 && backward[j] != 0;
      if (forward[j] != backward[j] && asymmetry.ok()) {
        asymmetry =
            Invalid("weights: a Hopfield network must be symmetric, but (", i, ", ", j, ") is ",
                    NumberText(forward[j]), " and (", j, ", ", i, ") is ", NumberText(backward[j]));
      }
      forward[j] = backward[j] = 0;
    };
    upper.ForEachNeighbor(i, compare);
    lower.ForEachNeighbor(i, compare);
  }
  if (whole_matrix) {
    RETURN_IF_ERROR(asymmetry);
    terms.erase(middle, terms.end());
  }
  for (Term& term : terms) term.weight = -term.weight;
  return absl::OkStatus();
}

}  // namespace harmonium::quadratic
