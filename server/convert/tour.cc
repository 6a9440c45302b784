#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/base/text.h"
#include "server/convert/problem.h"

namespace harmonium::convert {
namespace {

using v1::TourProblem;
using Numbers = google::protobuf::RepeatedField<double>;
using Axes = std::vector<std::pair<const char*, const Numbers*>>;

absl::Status SetPoints(const Axes& axes, geometry::Distances& distances, Checkpoint& checkpoint) {
  const int size = axes.front().second->size();
  for (const auto& [field, numbers] : axes) {
    if (numbers->size() == size) continue;
    return Invalid(field, ": has ", numbers->size(), " entries, but ", axes.front().first, " has ",
                   size);
  }
  distances.size = size;
  distances.points.reserve(size);
  for (int i = 0; i < size; ++i) {
    RETURN_IF_ERROR(checkpoint.Pass(15));
    geometry::Point& point = distances.points.emplace_back();
    for (size_t axis = 0; axis < axes.size(); ++axis) point[axis] = axes[axis].second->Get(i);
  }
  return absl::OkStatus();
}

absl::Status SetMatrix(const Numbers& entries, geometry::Distances& distances,
                       Checkpoint& checkpoint) {
  const auto size = static_cast<int>(std::lround(std::sqrt(entries.size())));
  if (size * size != entries.size()) {
    return Invalid("matrix.distances: has ", entries.size(),
                   " entries, which is not a square number");
  }
  distances.metric = geometry::Metric::kMatrix;
  distances.size = size;
  distances.matrix.reserve(entries.size());
  for (auto row = entries.begin(); row != entries.end(); row += size) {
    RETURN_IF_ERROR(checkpoint.Pass(4.0 * size));
    distances.matrix.insert(distances.matrix.end(), row, row + size);
  }
  return absl::OkStatus();
}

std::string CellOf(const TourProblem::Columns::Column& column, size_t row) {
  if (row == 0) return column.title();
  const auto k = static_cast<int>(row - 1);
  if (column.numbers().empty()) return column.texts(k);
  return std::isnan(column.numbers(k)) ? "" : NumberText(column.numbers(k));
}

absl::StatusOr<tour::Spec> ReadColumns(const TourProblem::Columns& given, Checkpoint& checkpoint) {
  const auto& columns = given.columns();
  if (columns.empty()) return Invalid("has no columns");
  const int rows = std::max(columns[0].numbers_size(), columns[0].texts_size());
  for (const TourProblem::Columns::Column& column : columns) {
    const auto [fewer, more] = std::minmax({column.numbers_size(), column.texts_size()});
    if (fewer != 0 || more != rows)
      return Invalid(Quoted(column.title()), " must have either ", rows,
                     " numbers or as many texts");
  }
  const auto cell = [&](size_t row, size_t k) { return CellOf(columns[static_cast<int>(k)], row); };
  ASSIGN_OR_RETURN(const auto table, tables::Sheet::Of(rows, columns.size(), cell, checkpoint));
  return formats::ReadPointColumns(table, given.places(), checkpoint);
}

absl::Status SetDistances(const TourProblem& problem, geometry::Distances& distances,
                          Checkpoint& checkpoint) {
  if (problem.has_matrix()) return SetMatrix(problem.matrix().distances(), distances, checkpoint);
  if (problem.has_places()) {
    distances.metric = geometry::Metric::kGreatCircle;
    return SetPoints({{"places.latitude", &problem.places().latitude()},
                      {"places.longitude", &problem.places().longitude()}},
                     distances, checkpoint);
  }
  if (!problem.has_points()) return Invalid("distances: give points, places, columns or a matrix");
  Axes axes = {{"points.x", &problem.points().x()}, {"points.y", &problem.points().y()}};
  if (!problem.points().z().empty()) axes.emplace_back("points.z", &problem.points().z());
  return SetPoints(axes, distances, checkpoint);
}

absl::StatusOr<std::vector<tour::Leg>> ToLegs(const TourProblem::Edges& edges,
                                              formats::StopFinder& stops, Checkpoint& checkpoint) {
  if (edges.from_size() != edges.to_size())
    return Invalid("to: has ", edges.to_size(), " entries, but from has ", edges.from_size());
  if (edges.from_names_size() != edges.to_names_size()) {
    return Invalid("to_names: has ", edges.to_names_size(), " entries, but from_names has ",
                   edges.from_names_size());
  }
  constexpr double kBytesPerLeg = 64;  // In the lists and in the model's index.
  RETURN_IF_ERROR(checkpoint.Hold(kBytesPerLeg * (edges.from_size() + edges.from_names_size())));
  std::vector<tour::Leg> legs(edges.from_size());
  for (int k = 0; k < edges.from_size(); ++k) legs[k] = {edges.from(k), edges.to(k)};
  for (int k = 0; k < edges.from_names_size(); ++k) {
    RETURN_IF_ERROR(checkpoint.Pass(200));
    auto& [from, to] = legs.emplace_back();
    ASSIGN_OR_RETURN(from, Prefixed("from_names: ", stops.Find(edges.from_names(k))));
    ASSIGN_OR_RETURN(to, Prefixed("to_names: ", stops.Find(edges.to_names(k))));
  }
  return legs;
}

}  // namespace

ModelOrError ToModel(const TourProblem& problem, const formats::RouteChoices& route,
                     Checkpoint& checkpoint) {
  tour::Spec spec;
  if (problem.has_columns()) {
    ASSIGN_OR_RETURN(spec, Prefixed("columns: ", ReadColumns(problem.columns(), checkpoint)));
  } else {
    RETURN_IF_ERROR(SetDistances(problem, spec.distances, checkpoint));
  }
  if (!problem.names().empty()) spec.names.assign_range(problem.names());
  spec.open = problem.open();
  spec.directed = problem.matrix().directed();
  if (problem.has_start()) spec.start = problem.start();
  if (problem.has_end()) spec.end = problem.end();
  if ((spec.start && !problem.start_name().empty()) || (spec.end && !problem.end_name().empty()))
    return Invalid("start_name: give the start and the end each by number or by name, not both");
  const formats::RouteChoices named{.start = problem.start_name(), .end = problem.end_name()};
  RETURN_IF_ERROR(Prefixed("names: ", named.ApplyTo(spec)));
  formats::StopFinder stops(spec);
  ASSIGN_OR_RETURN(spec.required,
                   Prefixed("required.", ToLegs(problem.required(), stops, checkpoint)));
  ASSIGN_OR_RETURN(spec.forbidden,
                   Prefixed("forbidden.", ToLegs(problem.forbidden(), stops, checkpoint)));
  RETURN_IF_ERROR(Prefixed("names: ", route.ApplyTo(spec)));
  return tour::TourModel::Create(std::move(spec), checkpoint);
}

}  // namespace harmonium::convert
