// Routes as the service writes them, read back for a warm start.

#include <algorithm>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "core/base/text.h"
#include "core/formats/lines.h"
#include "core/formats/tour/tour_files.h"
#include "core/tables/sheet.h"

namespace harmonium::formats {
namespace {

absl::StatusOr<Values> ReadTourSection(std::string_view text, const tour::Spec& problem,
                                       Checkpoint& checkpoint) {
  Lines lines(text, "#", checkpoint);
  while (lines.Next() &&
         !absl::AsciiStrToUpper(std::string(lines.Word())).starts_with("TOUR_SECTION")) {
  }
  Values route;
  while (lines.SeekWord() && !lines.AtLetter()) {
    ASSIGN_OR_RETURN(const int64_t node,
                     lines.Integer("a node number", -1, problem.distances.size));
    if (node == -1) break;
    route.push_back(static_cast<int32_t>(node - problem.first_number));
  }
  RETURN_IF_ERROR(lines.status());
  return route;
}

absl::StatusOr<Values> MatchNames(const std::vector<std::string>& listed,
                                  const tour::Spec& problem) {
  absl::flat_hash_map<std::string, int32_t> stops;
  for (uint32_t stop = 0; stop < problem.distances.size; ++stop) {
    stops[problem.names.empty() ? std::to_string(stop + 1) : problem.names[stop]] =
        static_cast<int32_t>(stop);
  }
  Values route;
  for (const std::string& name : listed) {
    auto found = stops.find(name);
    if (found == stops.end() && name.starts_with('\''))
      found = stops.find(name.substr(1));  // See CsvRow.
    if (found == stops.end()) return Invalid(Quoted(name), " is not one of the problem's stops");
    route.push_back(found->second);
  }
  return route;
}

absl::StatusOr<Values> MatchPoints(const std::vector<geometry::Point>& listed,
                                   const tour::Spec& problem) {
  std::multimap<geometry::Point, int32_t> stops;
  for (const geometry::Point& point : problem.distances.points) stops.emplace(point, stops.size());
  Values route;
  for (const geometry::Point& point : listed) {
    const auto found = stops.find(point);
    if (found == stops.end())
      return Invalid("stop ", route.size() + 1, " is not one of the problem's");
    route.push_back(stops.extract(found).mapped());
  }
  return route;
}

}  // namespace

absl::StatusOr<Values> ReadRoute(std::string_view text, const tour::Spec& problem,
                                 Checkpoint& checkpoint) {
  if (absl::AsciiStrToUpper(std::string(text)).contains("TOUR_SECTION")) {
    return ReadTourSection(text, problem, checkpoint);
  }
  const absl::StatusOr<tour::Spec> points = ReadPoints(text, checkpoint);
  if (!points.ok() && !absl::IsInvalidArgument(points.status())) return points.status();
  if (points.ok()) {
    // A part of a table may have its names in another column than the whole.
    absl::StatusOr<Values> route = MatchNames(points->names, problem);
    if (route.ok() && !route->empty() && !problem.names.empty()) return route;
    return MatchPoints(points->distances.points, problem);
  }
  ASSIGN_OR_RETURN(const tables::Sheet table, tables::Sheet::Parse(text, ',', checkpoint));
  if (table.rows() == 0 || table.width(0) != 1) return points.status();
  std::vector<std::string> listed;
  const bool has_header = table.cell(0, 0) == "name" || table.cell(0, 0) == "stop";
  for (size_t row = has_header ? 1 : 0; row < table.rows(); ++row)
    listed.emplace_back(table.cell(row, 0));
  return MatchNames(listed, problem);
}

}  // namespace harmonium::formats
