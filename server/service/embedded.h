#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "harmonium/v1/service.pb.h"

namespace harmonium::service {

// The service inside the caller's own process: no port, no store and no logs.
class Embedded {
 public:
  // It takes no more workers than there are cores.
  explicit Embedded(uint32_t workers);
  ~Embedded();

  // Both wait for the call's end. `take` runs on the calling thread, and a stop cancels.
  absl::Status Solve(const v1::SolveRequest& request,
                     const std::function<void(v1::SolveResponse&)>& take,
                     const std::stop_token& stop);
  absl::StatusOr<v1::CompleteResponse> Complete(const v1::CompleteRequest& request);

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

}  // namespace harmonium::service
