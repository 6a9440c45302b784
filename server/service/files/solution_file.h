#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "harmonium/v1/problem.pb.h"
#include "harmonium/v1/result.pb.h"

namespace harmonium::service {

// The result's solution, for a file of that name: a route, a CSV table of named variables, or plain
// values. Each can be sent back as a warm_start_file.
absl::StatusOr<std::string> SolutionFile(const v1::ProblemFile& problem, const v1::Result& result,
                                         const std::string& name);

}  // namespace harmonium::service
