#include "core/tables/gap_markers.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"

namespace harmonium::tables {

bool IsUsualGapMarker(std::string_view cell) {
  // These have their one spelling, since Na is sodium, and Nan and Null are names.
  static constexpr auto kExact = std::to_array<std::string_view>(
      {"NA", "NaN", "nan", "NAN", "null", "NULL", "--", "NaT", "<NA>", "?", "\\N"});
  static constexpr auto kInAnyCase =
      std::to_array<std::string_view>({"n/a", "n.a.", "#spill!", "#calc!", "#n/a", "#div/0!",
                                       "#value!", "#ref!", "#name?", "#num!", "#null!"});
  if (cell.empty() || !std::string_view("Nn#<?-\\").contains(cell.front())) return false;
  return std::ranges::contains(kExact, cell) ||
         std::ranges::any_of(kInAnyCase, [&](std::string_view marker) {
           return std::ranges::equal(cell, marker, {}, absl::ascii_tolower);
         });
}

}  // namespace harmonium::tables
