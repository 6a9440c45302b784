#pragma once

#include "core/completion/model/model.h"
#include "harmonium/v1/completion.pb.h"

namespace harmonium::convert {

// Paths start inside the message.
completion::CompletionModelOrError ToCompletionModel(const v1::WrittenTraces& proto,
                                                     Checkpoint& checkpoint);
completion::CompletionModelOrError ToCompletionModel(const v1::FactorTables& proto,
                                                     Checkpoint& checkpoint);
completion::CompletionModelOrError ToCompletionModel(const v1::Patterns& proto,
                                                     Checkpoint& checkpoint);

}  // namespace harmonium::convert
