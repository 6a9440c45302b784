#pragma once

#include <string_view>

#include "core/base/checkpoint.h"
#include "core/completion/model/model.h"

namespace harmonium::formats {

// A MARKOV or BAYES network. Variables and values are named by their index.
completion::CompletionModelOrError ReadUaiNetwork(std::string_view bytes, Checkpoint& checkpoint);

}  // namespace harmonium::formats
