#pragma once

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "client/cli/plot.h"
#include "core/tour/model/model.h"
#include "harmonium/v1/problem.pb.h"
#include "harmonium/v1/result.pb.h"

// A result names the stops but doesn't repeat the problem, so these read the file once more.
namespace harmonium::cli {

// The route in the plane, or nothing if the problem is no tour or has no coordinates.
std::optional<Route> RouteOf(const v1::ProblemFile& file, const v1::Solution& solution);

// The tour problem in the file, or null if it holds none that the solution fits.
std::shared_ptr<const tour::TourModel> TourOf(const v1::ProblemFile& file,
                                              const v1::Solution& solution);

// A TSPLIB tour, or a CSV table in visiting order, for a file with that extension.
absl::StatusOr<std::string> RouteText(const v1::ProblemFile& file, const v1::Solution& solution,
                                      const std::string& extension);

}  // namespace harmonium::cli
