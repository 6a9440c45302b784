#pragma once

#include <cstdint>

#include "core/formats/lines.h"
#include "core/quadratic/model/model.h"

namespace harmonium::formats {

// Reads the rest of the file into spec.terms, as exactly `count` rows of "i j weight".
// Variables are numbered from `first_index`.
absl::Status ReadTermRows(Lines& lines, int64_t count, int64_t first_index, quadratic::Spec& spec);

// Reads a header of "variables rows", then the rows, with variables numbered from 1.
absl::StatusOr<quadratic::Spec> ReadEdgeList(std::string_view text, Checkpoint& checkpoint);

}  // namespace harmonium::formats
