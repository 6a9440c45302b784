#pragma once

#include <memory>

#include "core/anneal/search.h"
#include "core/quadratic/model/model.h"

// The methods for quadratic problems. The model and the options must outlive each.
namespace harmonium::quadratic {

std::unique_ptr<Search> NewAutomaticSearch(const QuadraticModel& model, const RunOptions& options);

// Method::kDescent and Method::kSynchronous.
std::unique_ptr<Search> NewHopfieldSearch(const QuadraticModel& model, const RunOptions& options);

// Method::kBoltzmann and Method::kSampling.
std::unique_ptr<Search> NewBoltzmannSearch(const QuadraticModel& model, const RunOptions& options);

}  // namespace harmonium::quadratic
