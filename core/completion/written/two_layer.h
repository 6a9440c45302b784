#pragma once

#include <memory>

#include "core/anneal/search.h"
#include "core/completion/written/trace_model.h"

namespace harmonium::completion {

// Smolensky's own dynamics: traces and features are sampled in turn, while the temperature falls
// and κ rises from zero. The arguments must outlive the search.
std::unique_ptr<Search> NewTwoLayerSearch(const TraceModel& model, const Values& given,
                                          const Dynamics& dynamics);

}  // namespace harmonium::completion
