#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "core/base/pace.h"
#include "core/base/status_macros.h"

namespace harmonium {

// Lets parsing and model building be interrupted. They report their work here, and about once a
// millisecond the owner's callback runs; it may do other work first, or fail to end the load.
// They also ask here for memory, and leave their notes for the caller.
class Checkpoint {
 public:
  // The memory that a load has asked for so far, in bytes.
  struct Needs {
    double model = 0;    // With one thread's search.
    double reading = 0;  // What the input takes once it is parsed.
  };

  Checkpoint() = default;
  explicit Checkpoint(std::function<absl::Status()> poll,
                      std::function<absl::Status(const Needs&)> reserve = nullptr)
      : poll_(std::move(poll)), reserve_(std::move(reserve)) {}

  // Asks for the memory that a model and one thread's search will need, before taking it.
  absl::Status Reserve(double bytes) {
    needs_.model = std::max(needs_.model, bytes);
    return Ask();
  }

  // Asks for more memory to read the input into, before taking it.
  absl::Status Hold(double bytes) {
    needs_.reading += bytes;
    return Ask();
  }

  // Tells the caller of something that was assumed or left out.
  template <typename... Pieces>
  void Note(const Pieces&... pieces) {
    notes_.push_back(absl::StrCat(pieces...));
  }

  // Drops all but the first notes.
  void KeepNotes(size_t count) { notes_.resize(count); }

  const Needs& needs() const { return needs_; }
  const std::vector<std::string>& notes() const { return notes_; }

  absl::Status Pass(Ticks ticks) {
    unpolled_ += ticks;
    if (unpolled_ < kTicksPerUnit || !poll_) return absl::OkStatus();
    unpolled_ = 0;
    return poll_();
  }

  // Runs a task on `pace` to its end, polling between its slices.
  template <typename T>
  absl::StatusOr<T> Run(Pace& pace, Task<T> task) {
    for (pace.Advance(task); !task.done(); pace.Advance(task)) {
      RETURN_IF_ERROR(Pass(kTicksPerUnit));
    }
    return task.await_resume();
  }

  // The work that the load may spend on what it could do without, such as better learning.
  Ticks spare_work = std::numeric_limits<Ticks>::infinity();

 private:
  absl::Status Ask() const { return reserve_ ? reserve_(needs_) : absl::OkStatus(); }

  std::function<absl::Status()> poll_;
  std::function<absl::Status(const Needs&)> reserve_;
  Needs needs_;
  std::vector<std::string> notes_;
  Ticks unpolled_ = 0;
};

}  // namespace harmonium
