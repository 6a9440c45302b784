#include "client/cli/route_files.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "absl/strings/match.h"
#include "core/formats/lines.h"
#include "core/tables/sheet.h"
#include "server/convert/problem.h"

namespace harmonium::cli {
namespace {

std::string TsplibTour(const v1::Solution& solution, int first_number) {
  std::string text = absl::StrCat(
      "NAME : harmonium\nTYPE : TOUR\nDIMENSION : ", solution.values_size(), "\nTOUR_SECTION\n");
  for (const int32_t stop : solution.values()) absl::StrAppend(&text, stop + first_number, "\n");
  return text + "-1\nEOF\n";
}

std::string StopList(const v1::Solution& solution) {
  std::string text = solution.labels().empty() ? "stop\n" : "name\n";
  for (int k = 0; k < solution.values_size(); ++k) {
    text += tables::CsvRow(
        {solution.labels().empty() ? std::to_string(solution.values(k) + 1) : solution.labels(k)},
        ',');
  }
  return text;
}

}  // namespace

std::shared_ptr<const tour::TourModel> TourOf(const v1::ProblemFile& file,
                                              const v1::Solution& solution) {
  // Building another kind of problem could take long.
  const bool may_be = file.format() == "json" ? absl::StrContains(file.data(), "\"tour\"") ||
                                                    absl::StrContains(file.data(), "\"file\"")
                                              : formats::IsRouteFormat(file.format());
  if (!may_be) return nullptr;
  Checkpoint never;
  const auto tour = std::dynamic_pointer_cast<const tour::TourModel>(
      convert::ToModel(file, never).value_or(nullptr));
  const Values route(solution.values().begin(), solution.values().end());
  return tour != nullptr && tour->CheckStart(route).ok() ? tour : nullptr;
}

std::optional<Route> RouteOf(const v1::ProblemFile& file, const v1::Solution& solution) {
  const auto model = TourOf(file, solution);
  if (model == nullptr || model->spec().distances.points.empty() || solution.values().empty())
    return std::nullopt;
  const geometry::Distances& distances = model->spec().distances;
  Route route{.closed = !model->spec().open};
  route.labels.assign(solution.labels().begin(), solution.labels().end());
  // A globe is drawn around the stops' own middle, so that the date line doesn't tear a route.
  double latitude = 0;
  double sine = 0;
  double cosine = 0;
  for (const geometry::Point& point : distances.points) {
    latitude += geometry::Radians(distances.metric, point[0]) / distances.size;
    sine += std::sin(geometry::Radians(distances.metric, point[1]));
    cosine += std::cos(geometry::Radians(distances.metric, point[1]));
  }
  for (const int32_t stop : solution.values()) {
    const geometry::Point& point = distances.points[stop];
    if (!geometry::IsSpherical(distances.metric)) {
      route.stops.push_back({point[0], point[1]});
      continue;
    }
    const double east =
        std::remainder(geometry::Radians(distances.metric, point[1]) - std::atan2(sine, cosine),
                       2 * std::numbers::pi);
    route.stops.push_back(
        {east * std::cos(latitude), geometry::Radians(distances.metric, point[0])});
  }
  return route;
}

absl::StatusOr<std::string> RouteText(const v1::ProblemFile& file, const v1::Solution& solution,
                                      const std::string& extension) {
  const bool is_tsplib = file.format() == "tsplib";
  // Its nodes have names only where it numbers them from 0.
  if (extension == ".tour" || (is_tsplib && extension != ".csv"))
    return TsplibTour(solution, is_tsplib && !solution.labels().empty() ? 0 : 1);
  ASSIGN_OR_RETURN(const std::string_view text, PlainText(file.data()));
  const Values route(solution.values().begin(), solution.values().end());
  ASSIGN_OR_RETURN(const std::string csv, file.format() == "points"
                                              ? formats::ReorderPoints(text, route)
                                              : StopList(solution));
  // Excel needs the byte-order mark back to read the names as UTF-8.
  return file.data().substr(0, file.data().size() - text.size()) + csv;
}

}  // namespace harmonium::cli
