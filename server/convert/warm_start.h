#pragma once

#include <string_view>

#include "core/anneal/model.h"
#include "core/base/checkpoint.h"
#include "harmonium/v1/result.pb.h"

namespace harmonium::convert {

// A request's warm start, from whichever of its two fields is given. Empty for none.
absl::StatusOr<Values> ToWarmStart(const v1::Solution& solution, std::string_view file,
                                   const Model& model, Checkpoint& checkpoint);

}  // namespace harmonium::convert
