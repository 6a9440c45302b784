#pragma once

#include "core/formats/readers.h"
#include "harmonium/v1/problem.pb.h"
#include "harmonium/v1/result.pb.h"

namespace harmonium::convert {

using formats::ModelOrError;

// A refusal names the field, by its path from the request, or the line of a file.
ModelOrError ToModel(const v1::Problem& problem, Checkpoint& checkpoint);

ModelOrError ToModel(const v1::ProblemFile& file, Checkpoint& checkpoint);

// One for each family. Paths start inside the family's message.
ModelOrError ToModel(const v1::QuadraticProblem& problem, Checkpoint& checkpoint);
ModelOrError ToModel(const v1::TourProblem& problem, const formats::RouteChoices& route,
                     Checkpoint& checkpoint);
ModelOrError ToModel(const v1::ConstraintProblem& problem, Checkpoint& checkpoint);
ModelOrError ToModel(const v1::CompletionProblem& problem, Checkpoint& checkpoint);

}  // namespace harmonium::convert
