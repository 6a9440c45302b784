#pragma once

#include "core/completion/model/answer.h"
#include "core/completion/network/network.h"

namespace harmonium::completion {

// Completes the network's visible variables: exactly where that fits the effort, else by sampling.
Task<Answer> Infer(const Network& network, const Values& given, const QueryOptions& query_options,
                   Budget& budget);

}  // namespace harmonium::completion
