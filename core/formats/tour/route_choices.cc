#include "absl/strings/numbers.h"
#include "core/base/text.h"
#include "core/formats/tour/tour_files.h"

namespace harmonium::formats {

absl::StatusOr<uint32_t> StopFinder::Find(const std::string& given) {
  if (spec_.names.empty()) {
    uint32_t number = 0;
    if (absl::SimpleAtoi(given, &number) && number >= 1 && number <= spec_.distances.size)
      return number - 1;
    return Invalid(Quoted(given), " must be a number from 1 to ", spec_.distances.size,
                   ", as the stops have no distinct names");
  }
  if (const auto found = by_name_.find(given); found != by_name_.end()) return found->second;
  while (indexed_ < spec_.names.size()) {
    const uint32_t stop = indexed_++;
    by_name_.emplace(spec_.names[stop], stop);
    if (spec_.names[stop] == given) return stop;
  }
  return Invalid(Quoted(given), " is not a stop's name; the first stop is ",
                 Quoted(spec_.names.front()));
}

absl::Status RouteChoices::ExpectNone() const {
  if (!open && start.empty() && end.empty()) return absl::OkStatus();
  return Invalid("open, start and end apply only to a tour");
}

absl::Status RouteChoices::ApplyTo(tour::Spec& spec) const {
  spec.open = spec.open || open;
  StopFinder stops(spec);
  if (!start.empty()) {
    ASSIGN_OR_RETURN(spec.start, Prefixed("the start ", stops.Find(start)));
  }
  if (!end.empty()) {
    ASSIGN_OR_RETURN(spec.end, Prefixed("the end ", stops.Find(end)));
  }
  return absl::OkStatus();
}

}  // namespace harmonium::formats
