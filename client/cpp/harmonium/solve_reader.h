#pragma once

#include "absl/status/statusor.h"
#include "harmonium/client.h"

namespace harmonium {

// Turns the messages of a Solve call into its result.
class SolveReader {
 public:
  // The options must outlive it.
  explicit SolveReader(const CallOptions& options);

  void Take(v1::SolveResponse& response);

  // Takes the status that the call ended with. After a stop, the result is made from the progress.
  absl::StatusOr<v1::Result> Finish(const absl::Status& status) &&;

 private:
  const CallOptions& options_;
  v1::Result result_;
  bool answered_ = false;
};

}  // namespace harmonium
