#pragma once

#include <memory>

#include "core/anneal/search.h"
#include "core/tour/model/model.h"

// The methods for tours. The model and the options must outlive each.
namespace harmonium::tour {

std::unique_ptr<Search> NewAutomaticSearch(const TourModel& model, const RunOptions& options);
absl::StatusOr<std::unique_ptr<Search>> NewEdgeNeuronSearch(const TourModel& model);

}  // namespace harmonium::tour
