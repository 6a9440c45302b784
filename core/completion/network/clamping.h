#pragma once

#include <optional>
#include <vector>

#include "core/completion/network/network.h"

namespace harmonium::completion {

// What is left of a network once some variables are given, and once the values that no possible
// entry of some table has are struck out (arc consistency).
struct Clamped {
  // The original's visible variables, for a state of the rest.
  Values Expand(const Values& state) const;

  Network rest;
  std::vector<uint32_t> origins;                         // Of the rest's variables.
  std::vector<absl::InlinedVector<int32_t, 4>> domains;  // Of the original's variables.
  uint32_t visible = 0;                                  // In the original.
  double constant = 0;
};

// Gives nothing if that shows the given values to be impossible.
Task<std::optional<Clamped>> Clamp(const Network& network, const Values& given, Pace& pace);

}  // namespace harmonium::completion
