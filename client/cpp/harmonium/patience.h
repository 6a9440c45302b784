#pragma once

#include <chrono>
#include <optional>

#include "harmonium/client.h"

namespace harmonium {

// Spaces the tries of a call that is safe to repeat.
class Patience {
 public:
  Patience(const CallOptions& options, grpc::Channel& channel);

  // For the next try, with what is left of the timeout.
  CallOptions Options() const;

  // After a failed try: waits and returns true, if another is worth making.
  bool WaitAfter(const absl::Status& status);

  // A watch has been attached, so the server is known to exist.
  void Renew();

 private:
  using Steady = std::chrono::steady_clock;

  const CallOptions& options_;
  grpc::Channel& channel_;
  const Steady::time_point start_ = Steady::now();
  std::chrono::milliseconds length_;
  std::chrono::milliseconds pause_;
  std::optional<Steady::time_point> give_up_;
};

}  // namespace harmonium
