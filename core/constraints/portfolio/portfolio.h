#pragma once

#include <memory>

#include "core/anneal/options.h"
#include "core/anneal/search.h"
#include "core/constraints/model/model.h"

namespace harmonium::constraints {

// The search that gives the tactics their turns. Its arguments must outlive it.
std::unique_ptr<Search> NewPortfolio(const ConstraintModel& model, const RunOptions& options);

}  // namespace harmonium::constraints
