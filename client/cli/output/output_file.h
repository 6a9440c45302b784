#pragma once

#include <string>

#include "absl/status/status.h"

namespace harmonium::cli {

// Says before a long run what WriteFile would say after it, and changes nothing.
absl::Status CheckWritable(const std::string& path);

absl::Status WriteFile(const std::string& path, const std::string& content);

}  // namespace harmonium::cli
