#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "core/anneal/model.h"
#include "core/base/checkpoint.h"
#include "core/geometry/distances.h"

namespace harmonium::tour {

using geometry::Distances;
using geometry::Metric;
using geometry::Point;

inline constexpr uint32_t kMostStops = 1U << 22;
inline constexpr uint32_t kMostMatrixStops = 8192;

using Leg = std::pair<uint32_t, uint32_t>;

// A problem as its caller gave it, not yet checked.
struct Spec {
  Distances distances;
  std::vector<std::string> names;
  uint32_t first_number = 1;  // By which a file counts its stops.
  bool open = false;
  std::optional<uint32_t> start;
  std::optional<uint32_t> end;  // One that differs from the start makes the route open.
  bool directed = false;        // Even where the matrix happens to be symmetric.
  std::vector<Leg> required;
  std::vector<Leg> forbidden;
};

class TourModel final : public Model {
 public:
  // Errors name the field of TourProblem that is at fault.
  static absl::StatusOr<std::shared_ptr<const TourModel>> Create(Spec spec, Checkpoint& checkpoint);

  std::string_view family() const override { return "tour"; }
  size_t size() const override { return spec_.distances.size; }
  Objective objective() const override {
    return {"length", IsSpherical(spec_.distances.metric) ? "km" : ""};
  }

  // The violation counts forbidden edges used, required ones missed, and misplaced ends.
  Score Evaluate(const Values& values) const override;
  Ticks evaluation_cost() const override;

  // A warm start may leave stops out. One that lists them all must keep the rules.
  absl::Status CheckStart(const Values& values) const override;
  void Normalize(Values& values) const override;
  std::vector<std::string> Labels(const Values& values) const override;
  size_t label_bytes() const override;
  absl::StatusOr<std::unique_ptr<Search>> NewSearch(const RunOptions& options) const override;

  // Here `open` and `directed` are settled, and no edge is listed twice.
  const Spec& spec() const { return spec_; }

  // No distance is larger in size, apart from a matrix's outliers, such as 1e12 for "no road".
  double distance_bound() const { return distance_bound_; }

  // A leg is forbidden by the list, or by an infinite distance.
  bool has_forbidden() const { return has_unusable_ || !forbidden_.empty(); }
  bool Forbids(uint32_t from, uint32_t to) const {
    return (has_unusable_ && spec_.distances.Between(from, to) == kInfinity) ||
           (!forbidden_.empty() && forbidden_.contains(Key(from, to)));
  }

  // Whether the forbidden legs cut some stop off, so that there is no route.
  bool cut_off() const { return cut_off_; }

 private:
  explicit TourModel(Spec spec) : spec_(std::move(spec)) {}

  Leg Key(uint32_t from, uint32_t to) const {
    return spec_.directed || from < to ? Leg(from, to) : Leg(to, from);
  }
  absl::Status SettleEnds();
  absl::Status Index(const char* field, std::vector<Leg>& legs, absl::flat_hash_set<Leg>& index,
                     Checkpoint& checkpoint);

  Spec spec_;
  double distance_bound_ = 0;
  bool has_unusable_ = false;
  bool cut_off_ = false;
  absl::flat_hash_set<Leg> required_;
  absl::flat_hash_set<Leg> forbidden_;
};

}  // namespace harmonium::tour
