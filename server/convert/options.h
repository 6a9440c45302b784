#pragma once

#include "absl/status/statusor.h"
#include "core/anneal/options.h"
#include "core/completion/model/answer.h"
#include "harmonium/v1/completion.pb.h"
#include "harmonium/v1/options.pb.h"

namespace harmonium::convert {

struct Options {
  RunOptions run;
  Seconds progress_interval{};
  bool progress_solutions = false;
  bool with_coordinates = false;
};

struct CompleteOptions {
  std::optional<Seconds> time_limit;
  uint64_t seed = 0;
  completion::QueryOptions query_options;
};

absl::StatusOr<CompleteOptions> ToOptions(const v1::CompleteOptions& proto);

// Checks the options, and fills in the defaults and a seed.
absl::StatusOr<Options> ToOptions(const v1::SolveOptions& proto);

}  // namespace harmonium::convert
