#pragma once

#include <vector>

#include "core/completion/learned/dependencies.h"
#include "core/completion/learned/neighbours.h"
#include "core/completion/learned/pairs.h"
#include "core/completion/learned/prototypes.h"

namespace harmonium::completion {

// How well a column's held-back cells were predicted from the rest of their rows.
struct ColumnScore {
  double accuracy = 0;
  double baseline = 0;  // Of always answering the most common value.
  uint32_t cells = 0;
};

template <typename Kind>
struct Member {
  Kind traces;
  std::vector<float>
      mixture_weights;  // Its weight in the mix, for each feature. All members' add up to 1.
};

// All that learning finds out about a table.
struct Learned {
  std::vector<Feature> features;
  Items items;
  std::vector<Member<Prototypes>> prototypes;
  std::vector<Member<Neighbours>> neighbours;  // At most one.
  std::vector<Member<Pairs>> pairs;            // At most one.
  std::vector<Dependency> dependencies;

  size_t rows = 0;
  std::vector<ColumnScore> scores;
  std::vector<LeftOut> left_out;
};

}  // namespace harmonium::completion
