#pragma once

#include "core/tour/model/model.h"

namespace harmonium::tour {

// Whether the forbidden legs cut some stop off from any route. If so, a note names that stop. This
// finds the plain cases, so a problem that passes may still have no route.
absl::StatusOr<bool> NoteStopCutOff(const TourModel& model, Checkpoint& checkpoint);

}  // namespace harmonium::tour
