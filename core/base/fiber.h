#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "core/base/pace.h"

namespace harmonium {

// Slices a library that can call back but can't pause. The body has a thread for the sake of its
// stack, and runs only while its owner waits in Slice. So the two need no locks for what they
// share, and together they use one core.
class Fiber {
 public:
  explicit Fiber(std::function<void()> body) : body_(std::move(body)) {}
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  // Lets the body spend about `length`. The owner's task pauses meanwhile if that takes long.
  Task<> Slice(Ticks length, Pace& pace);
  bool done() const { return done_; }

  // For the body: counts work, and waits for the next slice if this one is used up. Once it returns
  // false the owner is gone, and the body must return.
  bool Spend(Ticks ticks) {
    spent_ += ticks;
    if (spent_ >= length_) return HandBack();
    return !pause_wanted_.load(std::memory_order_relaxed) || Suspend(State::kPaused);
  }

  // The same, but ends the slice now.
  bool HandBack() { return Suspend(State::kBetweenSlices); }

 private:
  enum class State : uint8_t { kBetweenSlices, kRunning, kPaused };

  // Lets the body run for a moment, and returns whether its slice has ended.
  bool RunBriefly();
  bool Suspend(State state);

  std::function<void()> body_;
  Ticks length_ = 0;
  Ticks spent_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  State state_ = State::kBetweenSlices;
  std::atomic<bool> pause_wanted_ = false;
  bool abandoned_ = false;
  bool done_ = false;
  std::thread thread_;
};

}  // namespace harmonium
