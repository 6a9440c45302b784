#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "harmonium/v1/service.pb.h"

namespace harmonium::service {

struct FilledTable {
  std::string text;
  std::vector<std::string> remarks;  // Each row's notes and error, with its line.
};

// The query's own bytes, with the answers written into its gaps. Features that it has no column for
// get one at the end. With `confidence`, so does each answered column's probability or range.
absl::StatusOr<FilledTable> FillTable(std::string_view query, const v1::CompleteResponse& response,
                                      bool confidence);

}  // namespace harmonium::service
