#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <thread>
#include <utility>

#include "core/anneal/driver.h"
#include "gmock/gmock.h"

namespace harmonium {

// A clock that moves only when told to, or by `step` at each reading.
class FakeClock final : public Clock {
 public:
  explicit FakeClock(Seconds step = Seconds(0)) : step_(step.count()) {}
  Instant Now() const override { return Instant(Seconds(now_.fetch_add(step_))); }
  void Advance(Seconds by) { now_ += by.count(); }

 private:
  double step_;
  mutable std::atomic<double> now_ = 0;
};

inline RunOptions WithWork(uint64_t work, uint64_t seed = 1) {
  RunOptions options;
  options.limits.work = work;
  options.seed = seed;
  return options;
}

// Runs to the end on this thread. By default no time passes, so a slow machine changes nothing.
inline Outcome Solve(std::shared_ptr<const Model> model, RunOptions options = {},
                     const Clock& clock = FakeClock()) {
  const auto driver =
      Driver::Create(std::move(model), std::move(options), {.clock = &clock}).value();
  while (driver->Advance() != Driver::Step::kStopped) {
  }
  return driver->Finish();
}

inline Outcome SolveOnTwoThreads(std::shared_ptr<const Model> model, RunOptions options) {
  const auto driver = Driver::Create(std::move(model), std::move(options), {}).value();
  const auto work = [&] {
    using enum Driver::Step;
    for (auto step = kWorked; step == kWorked || step == kBlocked; step = driver->Advance())
      std::this_thread::yield();
  };
  std::thread helper(work);
  work();
  helper.join();
  return driver->Finish();
}

inline double ObjectiveOf(const Outcome& outcome) {
  return outcome.model->Signed(outcome.solutions.at(0).score.energy);
}

// Matches an absl::Status that is INVALID_ARGUMENT and has the text in its message.
inline auto IsRefusal(const std::string& text) {
  return testing::AllOf(
      testing::Property(&absl::Status::code, absl::StatusCode::kInvalidArgument),
      testing::ResultOf([](const absl::Status& status) { return std::string(status.message()); },
                        testing::HasSubstr(text)));
}

}  // namespace harmonium
