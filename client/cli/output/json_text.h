#pragma once

#include <string>

#include "google/protobuf/message.h"

namespace harmonium::cli {

// Protobuf's JSON mapping with the proto's own field names, zeros included, on one line. The
// library's own printer takes ten times as long as answering a batch does, and shuffles maps.
std::string JsonText(const google::protobuf::Message& message);

}  // namespace harmonium::cli
