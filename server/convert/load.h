#pragma once

#include "server/convert/problem.h"
#include "server/convert/result.h"
#include "server/convert/warm_start.h"
#include "server/jobs/loaded_problem.h"

namespace harmonium::convert {

// Builds all that a search needs from a SolveRequest or a CreateJobRequest. `copies` of the
// answer's bytes will be made.
template <typename Request>
absl::StatusOr<jobs::LoadedProblem> Load(const Request& request, const RunOptions& options,
                                         double copies, Checkpoint& checkpoint) {
  jobs::LoadedProblem loaded;
  ASSIGN_OR_RETURN(loaded.model, ToModel(request.problem(), checkpoint));
  ASSIGN_OR_RETURN(loaded.warm_start, ToWarmStart(request.warm_start(), request.warm_start_file(),
                                                  *loaded.model, checkpoint));
  ASSIGN_OR_RETURN(loaded.answer_bytes, AnswerMemory(*loaded.model, options, copies));
  return loaded;
}

}  // namespace harmonium::convert
