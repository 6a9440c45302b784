#pragma once

#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "core/tables/sheet.h"
#include "core/tour/model/model.h"

// The formats of route problems. docs/formats.md describes each.
namespace harmonium::formats {

absl::StatusOr<tour::Spec> ReadTsplib(std::string_view text, Checkpoint& checkpoint);
absl::StatusOr<tour::Spec> ReadPoints(std::string_view text, Checkpoint& checkpoint);
absl::StatusOr<tour::Spec> ReadMatrix(std::string_view text, Checkpoint& checkpoint);

// Stops under a row of titles, read as a points file is. Where no titles name the coordinates, the
// columns of numbers are those. `places` says that they are degrees.
absl::StatusOr<tour::Spec> ReadPointColumns(const tables::Sheet& table, bool places,
                                            Checkpoint& checkpoint);

// The header and the stops' rows of a points file, in visiting order, with all their columns.
absl::StatusOr<std::string> ReorderPoints(std::string_view text, const Values& route);

// A visiting order of some or all of the problem's stops: a TSPLIB tour, a points table, or a
// list of names or numbers.
absl::StatusOr<Values> ReadRoute(std::string_view text, const tour::Spec& problem,
                                 Checkpoint& checkpoint);

// Finds stops by their names, or by their numbers from 1 where they have none.
class StopFinder {
 public:
  explicit StopFinder(const tour::Spec& spec) : spec_(spec) {}

  absl::StatusOr<uint32_t> Find(const std::string& given);

 private:
  const tour::Spec& spec_;
  absl::flat_hash_map<std::string_view, uint32_t> by_name_;  // Filled as far as has been needed.
  uint32_t indexed_ = 0;
};

// What a file can't say for itself.
struct RouteChoices {
  // For a problem that is no tour.
  absl::Status ExpectNone() const;

  absl::Status ApplyTo(tour::Spec& spec) const;

  bool open = false;
  std::string start;
  std::string end;
};

}  // namespace harmonium::formats
