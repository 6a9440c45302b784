#pragma once

#include <optional>

#include "core/completion/model/answer.h"
#include "core/completion/network/network.h"

namespace harmonium::completion {

// Answers by elimination, in the network's own variables, if an order is found that fits the
// effort's work and memory. The harmonies include `constant`.
Task<std::optional<Answer>> InferExactly(const Network& network, double constant,
                                         const QueryOptions& query_options, Budget& budget);

}  // namespace harmonium::completion
