#pragma once

#include <deque>
#include <list>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "server/jobs/job.h"

namespace harmonium::jobs {

// Waiting jobs. The caller with the fewest seats goes first, and equals take turns. Each caller's
// jobs go in order, but those that are paused before those that have yet to load. Not thread-safe.
class FairQueue {
 public:
  // How many workers each caller has.
  using Seats = absl::flat_hash_map<std::string_view, uint32_t>;

  void Push(std::shared_ptr<Job> job);
  std::shared_ptr<Job> Pop(const Seats& seats = {});  // Null when empty.

  // The seats of the caller that is next. It must not be empty.
  uint32_t FewestSeats(const Seats& seats) const;

  // Takes a paused job that must end now, or gives null.
  std::shared_ptr<Job> PopDue();

  // Takes all the jobs that have yet to load, and stops the others.
  std::vector<std::shared_ptr<Job>> Drain(StopReason reason);

  // Takes the newest unloaded job of the caller that has most, if that is more than this caller
  // would have with one more: in jobs, or in bytes. Else null.
  std::shared_ptr<Job> PopRival(const std::string& caller, size_t bytes);
  bool Remove(const Job& job);
  size_t size() const { return size_; }
  size_t paused() const { return paused_; }

 private:
  struct Line {
    std::string caller;
    std::deque<std::shared_ptr<Job>> jobs;
  };

  static uint32_t SeatsOf(const Line& line, const Seats& seats);

  std::list<Line> lines_;  // In the order of their turns. None is empty.
  size_t size_ = 0;
  size_t paused_ = 0;
};

}  // namespace harmonium::jobs
