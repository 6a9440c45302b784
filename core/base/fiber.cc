#include "core/base/fiber.h"

#include <chrono>

namespace harmonium {

Fiber::~Fiber() {
  if (!thread_.joinable()) return;
  std::unique_lock lock(mutex_);
  abandoned_ = true;
  lock.unlock();
  changed_.notify_all();
  thread_.join();
}

Task<> Fiber::Slice(Ticks length, Pace& pace) {
  // The number of pauses in between depends on timing. With one before and one after, the work
  // done between any two does not.
  co_await pace.Yield();
  length_ = length;
  spent_ = 0;
  while (!RunBriefly()) co_await pace.Yield();
  co_await pace.Spend(spent_);
}

bool Fiber::RunBriefly() {
  // A slice should take about a millisecond. One that takes twice that is paused at the body's next
  // call, so that the worker can attend to its other job. That leaves the count of work as it is.
  constexpr auto kLongestRun = std::chrono::milliseconds(2);
  std::unique_lock lock(mutex_);
  assert(!done_);
  pause_wanted_ = false;
  state_ = State::kRunning;
  changed_.notify_all();
  if (!thread_.joinable()) {
    thread_ = std::thread([this] {
      body_();
      const std::lock_guard last(mutex_);
      done_ = true;
      state_ = State::kBetweenSlices;
      changed_.notify_all();
    });
  }
  const auto has_stopped = [&] { return state_ != State::kRunning; };
  if (!changed_.wait_for(lock, kLongestRun, has_stopped)) {
    pause_wanted_ = true;
    changed_.wait(lock, has_stopped);
  }
  return state_ == State::kBetweenSlices;
}

bool Fiber::Suspend(State state) {
  std::unique_lock lock(mutex_);
  state_ = state;
  changed_.notify_all();
  changed_.wait(lock, [&] { return state_ == State::kRunning || abandoned_; });
  return !abandoned_;
}

}  // namespace harmonium
