#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "harmonium/v1/problem.pb.h"

namespace harmonium {

// A file's bytes, decompressed if need be, up to 256 MiB. The path "-" is standard input.
absl::StatusOr<std::string> ReadFile(const std::string& path);

// A completion model that holds the file: UAI or JSON where its extension says so, and else a table
// of examples.
absl::StatusOr<v1::CompletionModel> ReadModelFile(const std::string& path);

// A problem that holds the file, for the server to parse. Without a format, its name tells.
absl::StatusOr<v1::Problem> ReadProblemFile(const std::string& path,
                                            const std::string& format = "");

}  // namespace harmonium
