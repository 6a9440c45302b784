#include "harmonium/patience.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "absl/strings/match.h"
#include "grpcpp/channel.h"

namespace harmonium {
namespace {

using std::chrono::milliseconds;

// Long enough for a restart, and short enough to wait out when the address is simply wrong.
constexpr milliseconds kUsualLength{10'000};
constexpr milliseconds kLengthOnceAttached{60'000};

constexpr milliseconds kFirstPause{50};
constexpr milliseconds kLongestPause{500};

// A server that stops cancels the calls that it has not begun, and a proxy that loses its server
// resets their streams, which gRPC reports as INTERNAL or UNKNOWN.
bool IsPassing(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsCancelled(status) || absl::IsInternal(status) ||
         absl::IsUnknown(status) ||
         (absl::IsResourceExhausted(status) && absl::StrContains(status.message(), "try again"));
}

}  // namespace

Patience::Patience(const CallOptions& options, grpc::Channel& channel)
    : options_(options),
      channel_(channel),
      length_(options.retry_for.value_or(kUsualLength)),
      pause_(kFirstPause) {}

CallOptions Patience::Options() const {
  CallOptions rest = options_;
  if (rest.timeout)
    *rest.timeout -= std::chrono::duration_cast<milliseconds>(Steady::now() - start_);
  return rest;
}

void Patience::Renew() {
  length_ = options_.retry_for.value_or(kLengthOnceAttached);
  pause_ = kFirstPause;
  give_up_.reset();
}

bool Patience::WaitAfter(const absl::Status& status) {
  give_up_ = give_up_.value_or(Steady::now() + length_);
  if (!IsPassing(status) || Steady::now() >= *give_up_ ||
      Options().timeout.value_or(milliseconds::max()) <= pause_)
    return false;
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, options_.stop, pause_, [] { return false; });
  pause_ = std::min(2 * pause_, kLongestPause);
  // Or a name that has failed to resolve would be looked up ever more rarely.
  if (absl::IsUnavailable(status)) grpc::experimental::ChannelResetConnectionBackoff(&channel_);
  return !options_.stop.stop_requested();
}

}  // namespace harmonium
