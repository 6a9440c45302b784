#pragma once

#include <algorithm>
#include <cassert>
#include <coroutine>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "core/base/task.h"

namespace harmonium {

// Work is counted, never timed, so that runs can be reproduced. A tick is roughly a nanosecond.
using Ticks = double;

// One slice, and one unit of a caller's work limit.
inline constexpr Ticks kTicksPerUnit = 1e6;

// Counts the work of one chain of tasks, and pauses it at the end of each slice.
class Pace {
 public:
  struct Pause {
    bool await_ready() const { return skip; }
    void await_suspend(std::coroutine_handle<> task) const { pace->paused_ = task; }
    void await_resume() const {}
    Pace* pace;
    bool skip;
  };

  // Counts work that was just done; awaiting the result pauses if the slice is used up.
  [[nodiscard]] Pause Spend(Ticks ticks) {
    spent_ += ticks;
    return {this, spent_ < slice_end_};
  }

  // Ends the slice now.
  [[nodiscard]] Pause Yield() { return {this, false}; }

  // Calls body(begin, end) over [0, count) in pieces that are short enough to pause between.
  template <typename Body>
  Task<> InPieces(size_t count, Ticks ticks_each, Body body) {
    const auto piece = static_cast<size_t>(std::max(1.0, kTicksPerUnit / 8 / ticks_each));
    for (size_t begin = 0; begin < count; begin += piece) {
      const size_t end = std::min(count, begin + piece);
      body(begin, end);
      co_await Spend(static_cast<Ticks>(end - begin) * ticks_each);
    }
  }

  // Calls body(i) for each i in [0, count), where every call costs about the same.
  template <typename Body>
  Task<> ForEach(size_t count, Ticks ticks_each, Body body) {
    return InPieces(count, ticks_each, [body](size_t begin, size_t end) mutable {
      for (size_t i = begin; i < end; ++i) body(i);
    });
  }

  // Calls step() until it returns a negative number; until then it returns the ticks it took.
  template <typename Step>
  Task<> Repeat(Step step) {
    while (RepeatWithinSlice(step)) co_await Yield();
  }

  // Calls body(i) for each i in [0, count), where each call returns the ticks it took.
  template <typename Body>
  Task<> ForEach(size_t count, Body body) {
    return Repeat([body, count, i = size_t{0}] mutable {
      return i < count ? static_cast<Ticks>(body(i++)) : kDone;
    });
  }

  // Runs one slice of `task`, which must be the same on every call until it is done.
  template <typename T>
  void Advance(const Task<T>& task) {
    assert(!task.done());
    slice_end_ = spent_ + kTicksPerUnit;
    (paused_ ? std::exchange(paused_, nullptr) : task.handle()).resume();
  }

  Ticks spent() const { return spent_; }

  static constexpr Ticks kDone = -1;

 protected:
  // Makes the next chance to pause a pause.
  void EndSlice() { slice_end_ = spent_; }

 private:
  template <typename Step>
  bool RepeatWithinSlice(Step& step) {
    while (spent_ < slice_end_) {
      const Ticks ticks = step();
      if (ticks < 0) return false;
      spent_ += ticks;
    }
    return true;
  }

  Ticks spent_ = 0;
  Ticks slice_end_ = 0;
  std::coroutine_handle<> paused_;
};

}  // namespace harmonium
