#include "core/tour/model/reach.h"

#include <algorithm>
#include <numeric>

#include "core/base/text.h"

namespace harmonium::tour {
namespace {

constexpr Ticks kTicksPerLeg = 10;

std::string Describe(const Spec& spec, uint32_t stop) {
  return spec.names.empty() ? absl::StrCat("stop ", stop + 1, " (counting from 1)")
                            : Quoted(spec.names[stop]);
}

// The stops that no chain of usable legs leads to from `origin`. Each look at a leg either reaches
// a stop or meets a forbidden leg, so few of those mean little work.
template <typename Usable>
absl::StatusOr<std::vector<uint32_t>> Unreached(uint32_t size, uint32_t origin, Usable usable,
                                                Checkpoint& checkpoint) {
  std::vector<uint32_t> unreached(size);
  std::ranges::iota(unreached, 0);
  std::erase(unreached, origin);
  for (std::vector<uint32_t> frontier = {origin}; !frontier.empty() && !unreached.empty();) {
    const uint32_t from = frontier.back();
    frontier.pop_back();
    RETURN_IF_ERROR(checkpoint.Pass(kTicksPerLeg * unreached.size()));
    std::erase_if(unreached, [&](uint32_t to) {
      const bool reached = usable(from, to);
      if (reached) frontier.push_back(to);
      return reached;
    });
  }
  return unreached;
}

// A closed tour of three stops or more arrives from one stop and leaves for another.
absl::StatusOr<bool> NoteDeadEnd(const TourModel& model, Checkpoint& checkpoint) {
  const uint32_t size = model.size();
  for (uint32_t stop = 0; stop < size && size > 2; ++stop) {
    uint32_t neighbours = 0;
    for (uint32_t other = 0; other < size && neighbours < 2; ++other) {
      RETURN_IF_ERROR(checkpoint.Pass(2 * kTicksPerLeg));
      if (other != stop && !(model.Forbids(stop, other) && model.Forbids(other, stop)))
        ++neighbours;
    }
    if (neighbours == 2) continue;
    checkpoint.Note("there is no round trip, because ", Describe(model.spec(), stop),
                    " has a usable leg to only one other stop");
    return true;
  }
  return false;
}

}  // namespace

absl::StatusOr<bool> NoteStopCutOff(const TourModel& model, Checkpoint& checkpoint) {
  if (!model.has_forbidden()) return false;
  const Spec& spec = model.spec();
  for (const auto& [from, to] : spec.required) {
    if (!model.Forbids(from, to)) continue;
    checkpoint.Note("there is no route, because the leg from ", Describe(spec, from), " to ",
                    Describe(spec, to), " is required but can't be used");
    return true;
  }
  for (const bool outward : {true, false}) {
    // All stops follow the start and precede the end. Without one, they need only hang together.
    const std::optional<uint32_t> anchor = !spec.open ? spec.start.value_or(0)
                                           : outward  ? spec.start
                                                      : spec.end;
    const auto usable = [&](uint32_t near, uint32_t far) {
      return ((outward || !anchor) && !model.Forbids(near, far)) ||
             ((!outward || !anchor) && !model.Forbids(far, near));
    };
    const uint32_t origin = anchor.value_or(0);
    ASSIGN_OR_RETURN(const auto apart, Unreached(model.size(), origin, usable, checkpoint));
    if (apart.empty()) continue;
    checkpoint.Note("there is no route, because no usable legs lead from ",
                    Describe(spec, outward ? origin : apart.front()), " to ",
                    Describe(spec, outward ? apart.front() : origin));
    return true;
  }
  return spec.open ? false : NoteDeadEnd(model, checkpoint);
}

}  // namespace harmonium::tour
