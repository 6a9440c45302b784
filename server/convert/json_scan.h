#pragma once

#include <string>
#include <string_view>

#include "core/base/checkpoint.h"
#include "google/protobuf/descriptor.h"

namespace harmonium::convert {

struct JsonScan {
  std::string mended;       // The text to parse instead, if any of it had to change.
  double binary_bytes = 0;  // The message takes no more than this on the wire.
};

// Refuses what protobuf's parser would misread in silence: it skips a null in a list, joins rows of
// any lengths, joins the lists of a repeated key, and rounds large integers. In a tour's matrix,
// where null, NaN and Infinity have a meaning, it spells them as that parser wants.
absl::StatusOr<JsonScan> ScanJson(std::string_view text, const google::protobuf::Descriptor& type,
                                  Checkpoint& checkpoint);

}  // namespace harmonium::convert
