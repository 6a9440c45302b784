#pragma once

#include <vector>

#include "core/completion/learned/blend.h"
#include "core/completion/model/ranking.h"

namespace harmonium::completion {

struct BlendSearch {
  bool proved;
  Ticks ticks;
};

// Ranks the most probable completions, with the logarithm of the probability as their harmony. It
// climbs from each gap's likeliest value, and then proves or betters that by branch and bound.
BlendSearch RankCompletions(const Blend& blend, const Values& given,
                            const std::vector<double>& probabilities, Ticks cap, Ranking& ranking);

}  // namespace harmonium::completion
