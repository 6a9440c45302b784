#pragma once

#include "core/base/checkpoint.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/io/zero_copy_stream.h"

namespace harmonium::convert {

// The memory that these bytes will take once they are parsed, which runs from their own size to a
// hundred times that, for many empty messages. Malformed bytes are refused.
absl::StatusOr<double> WeighMessage(google::protobuf::io::ZeroCopyInputStream& bytes,
                                    const google::protobuf::Descriptor& type,
                                    Checkpoint& checkpoint);

}  // namespace harmonium::convert
