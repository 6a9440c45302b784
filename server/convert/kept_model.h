#pragma once

#include <string>
#include <string_view>

#include "core/completion/model/model.h"
#include "harmonium/v1/completion.pb.h"

namespace harmonium::convert {

// A model as the store keeps it: what was learned, or else what was given.
std::string ToKeptBytes(const completion::CompletionModel& completion_model,
                        const v1::CompletionModel& given);

completion::CompletionModelOrError FromKeptBytes(std::string_view bytes, Checkpoint& checkpoint);

}  // namespace harmonium::convert
