#pragma once

#include "core/completion/model/answer.h"
#include "core/completion/network/network.h"

namespace harmonium::completion {

// Anneals for the best states, then samples for the probabilities, with parallel tempering on
// independent chains. The answer is in the network's own variables, and its harmonies include
// `constant`. Its best state is impossible if no other was found.
Task<Answer> InferBySampling(const Network& network, double constant,
                             const QueryOptions& query_options, Budget& budget);

}  // namespace harmonium::completion
