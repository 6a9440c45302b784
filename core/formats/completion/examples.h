#pragma once

#include "core/completion/learned/examples.h"
#include "core/tables/records.h"

namespace harmonium::formats {

// Decides what each column is: a few values, numbers to bin, or something to leave out.
absl::StatusOr<completion::Examples> ReadExamples(const tables::Records& records,
                                                  Checkpoint& checkpoint);

}  // namespace harmonium::formats
