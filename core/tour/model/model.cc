#include "core/tour/model/model.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/base/text.h"
#include "core/tour/model/matrix_check.h"
#include "core/tour/model/reach.h"

namespace harmonium::tour {
namespace {

absl::Status CheckPoints(const Distances& distances) {
  if (distances.metric == Metric::kMatrix) return absl::OkStatus();
  const bool globe = distances.metric == Metric::kGreatCircle;
  constexpr std::array kAxes = {"x", "y", "z"};
  for (size_t i = 0; i < distances.points.size(); ++i) {
    const Point& point = distances.points[i];
    if (globe && !(std::abs(point[0]) <= 90)) {
      return Invalid("places.latitude[", i, "]: must be from -90 to 90");
    }
    if (globe && !(std::abs(point[1]) <= 360)) {
      return Invalid("places.longitude[", i, "]: must be from -360 to 360");
    }
    for (size_t axis = 0; axis < 3; ++axis) {
      if (!(std::abs(point[axis]) < 1e100)) {
        return Invalid("points.", kAxes[axis], "[", i, "]: is not a finite number below 1e100");
      }
    }
  }
  if (distances.metric != Metric::kEuclidean && distances.Bound() * distances.size > 0x1p53) {
    return Invalid("points: are too far apart for whole distances to add up exactly (2^53)");
  }
  return absl::OkStatus();
}

// Far above the usual distance to a nearest neighbour.
absl::StatusOr<double> OutlierBound(const Distances& distances, Checkpoint& checkpoint) {
  std::vector<double> nearest;
  for (size_t row = 0; row < distances.matrix.size(); row += distances.size) {
    RETURN_IF_ERROR(checkpoint.Pass(distances.size));
    nearest.push_back(kInfinity);
    for (const double entry : std::span(&distances.matrix[row], distances.size)) {
      if (entry != 0) nearest.back() = std::min(nearest.back(), std::abs(entry));
    }
  }
  std::ranges::sort(nearest);
  return nearest.empty() ? kInfinity : 0x1p18 * nearest[nearest.size() / 2];
}

}  // namespace

absl::StatusOr<std::shared_ptr<const TourModel>> TourModel::Create(Spec spec,
                                                                   Checkpoint& checkpoint) {
  const bool matrix = spec.distances.metric == Metric::kMatrix;
  if (const uint32_t most = matrix ? kMostMatrixStops : kMostStops; spec.distances.size > most) {
    return Invalid(matrix ? "matrix: " : "points: ", spec.distances.size,
                   " stops pass the limit of ", most);
  }
  const double stops = spec.distances.size;
  RETURN_IF_ERROR(checkpoint.Reserve(stops * (matrix ? 2000 + 16 * stops : 700)));
  RETURN_IF_ERROR(CheckPoints(spec.distances));
  ASSIGN_OR_RETURN(const size_t unusable, SettleMatrix(spec, checkpoint));
  RETURN_IF_ERROR(CheckNames(spec.names, spec.distances.size, checkpoint));
  std::shared_ptr<TourModel> model(new TourModel(std::move(spec)));
  model->has_unusable_ = unusable > 0;
  RETURN_IF_ERROR(model->SettleEnds());
  RETURN_IF_ERROR(model->Index("required", model->spec_.required, model->required_, checkpoint));
  RETURN_IF_ERROR(model->Index("forbidden", model->spec_.forbidden, model->forbidden_, checkpoint));
  ASSIGN_OR_RETURN(const double outlier, OutlierBound(model->spec_.distances, checkpoint));
  model->distance_bound_ = std::min(outlier, model->spec_.distances.Bound());
  ASSIGN_OR_RETURN(model->cut_off_, NoteStopCutOff(*model, checkpoint));
  return model;
}

absl::Status TourModel::SettleEnds() {
  for (const auto& [field, stop] : {std::pair("start", spec_.start), std::pair("end", spec_.end)}) {
    if (stop && *stop >= size()) {
      return Invalid(field, ": ", *stop, " is out of range; there are ", size(),
                     " stops, counted from 0");
    }
  }
  if (spec_.end && spec_.end == spec_.start) {
    if (spec_.open && size() > 1) return Invalid("end: an open path can't end at its start");
    spec_.end.reset();
  }
  spec_.open = spec_.open || spec_.end;
  return absl::OkStatus();
}

absl::Status TourModel::Index(const char* field, std::vector<Leg>& legs,
                              absl::flat_hash_set<Leg>& index, Checkpoint& checkpoint) {
  std::vector<Leg> distinct;
  index.reserve(legs.size());
  for (size_t k = 0; k < legs.size(); ++k) {
    RETURN_IF_ERROR(checkpoint.Pass(50));
    const auto [from, to] = legs[k];
    if (from >= size() || to >= size()) {
      return Invalid(field, from >= size() ? ".from[" : ".to[", k,
                     "]: ", from >= size() ? from : to, " is out of range; there are ", size(),
                     " stops, counted from 0");
    }
    if (from == to) return Invalid(field, ".to[", k, "]: an edge joins two different stops");
    if (index.insert(Key(from, to)).second) distinct.push_back(legs[k]);
  }
  legs = std::move(distinct);
  return absl::OkStatus();
}

Score TourModel::Evaluate(const Values& values) const {
  if (values.size() < 2) return {};
  Score score;
  const bool has_rules = !required_.empty() || has_forbidden();
  size_t kept = 0;
  for (size_t k = 0; k + (spec_.open ? 1 : 0) < values.size(); ++k) {
    const uint32_t from = values[k];
    const uint32_t to = values[k + 1 < values.size() ? k + 1 : 0];
    const double distance = spec_.distances.Between(from, to);
    score.energy += distance == kInfinity ? 0 : distance;
    if (!has_rules) continue;
    score.violation += Forbids(from, to);
    kept += required_.contains(Key(from, to));
  }
  // A closed tour of two stops runs along its one edge twice.
  score.violation += required_.size() - std::min(kept, required_.size());
  score.violation += spec_.start.value_or(values.front()) != static_cast<uint32_t>(values.front());
  score.violation += spec_.end.value_or(values.back()) != static_cast<uint32_t>(values.back());
  return score;
}

Ticks TourModel::evaluation_cost() const {
  const Ticks cache_miss = size() > 200'000 ? 15 : 0;
  return static_cast<Ticks>(size()) * ((IsSpherical(spec_.distances.metric) ? 60 : 8) + cache_miss);
}

absl::Status TourModel::CheckStart(const Values& values) const {
  std::vector<bool> seen(size());
  for (size_t k = 0; k < values.size(); ++k) {
    if (values[k] < 0 || static_cast<size_t>(values[k]) >= size()) {
      return Invalid("values[", k, "]: ", values[k], " is out of range; there are ", size(),
                     " stops, counted from 0");
    }
    if (seen[values[k]]) return Invalid("values[", k, "]: stop ", values[k], " is visited twice");
    seen[values[k]] = true;
  }
  if (values.size() < size()) return absl::OkStatus();
  Values route = values;
  Normalize(route);
  if (Evaluate(route).feasible()) return absl::OkStatus();
  return Invalid("values: the route misses a required edge, uses a forbidden one, or has another ",
                 "start or end");
}

void TourModel::Normalize(Values& values) const {
  if (values.size() < 2) return;
  if (!spec_.open) {
    std::ranges::rotate(values,
                        std::ranges::find(values, static_cast<int32_t>(spec_.start.value_or(0))));
    if (!spec_.directed && values[1] > values.back())
      std::reverse(values.begin() + 1, values.end());
  } else if (!spec_.directed) {
    const auto first = static_cast<uint32_t>(values.front());
    const auto last = static_cast<uint32_t>(values.back());
    const bool free = !spec_.start && !spec_.end;
    if (free ? first > last : spec_.start == last || spec_.end == first)
      std::ranges::reverse(values);
  }
}

std::vector<std::string> TourModel::Labels(const Values& values) const {
  std::vector<std::string> labels;
  if (spec_.names.empty()) return labels;
  labels.reserve(values.size());
  for (const int32_t stop : values) labels.push_back(spec_.names[stop]);
  return labels;
}

size_t TourModel::label_bytes() const {
  size_t bytes = 0;
  for (const std::string& name : spec_.names) bytes += name.size();
  return bytes;
}

}  // namespace harmonium::tour
