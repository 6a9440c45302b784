#pragma once

#include "core/anneal/model.h"
#include "harmonium/v1/result.pb.h"

namespace harmonium::convert {

// A result with only the fields that say what it is a result of.
v1::Result About(const Model& model, bool with_coordinates);

}  // namespace harmonium::convert
