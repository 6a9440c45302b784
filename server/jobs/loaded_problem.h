#pragma once

#include <memory>

#include "core/anneal/model.h"

namespace harmonium::jobs {

struct LoadedProblem {
  std::shared_ptr<const Model> model;
  Values warm_start;
  double answer_bytes = 0;  // The memory for all the solutions that were asked for.
};

}  // namespace harmonium::jobs
