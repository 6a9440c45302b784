#pragma once

#include <array>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <future>
#include <memory>
#include <mutex>
#include <thread>

#include "server/jobs/fair_queue.h"
#include "server/jobs/job.h"

namespace harmonium::jobs {

// A fixed set of workers behind a bounded queue. Thread-safe.
//
// Each worker has two seats. A long job has the long seat, and so a whole core. A short job runs
// between the long one's slices, for at most half of the time. A small request with no limits
// starts as short, and is paused until a long seat is free if it proves not to be. A job with
// several threads fills the same seat on further workers as they come free.
//
// While long jobs wait, extra threads give up their seats, and a caller that has more seats than
// one who waits has a job paused. Jobs that will soon end are left alone where the callers differ
// by only one seat, and the others take turns.
class Pool {
 public:
  struct Options {
    uint32_t workers = 1;
    size_t max_queue = 256;  // For long jobs and for short ones, each.
    size_t max_request_bytes = size_t{1} << 30;
  };

  struct Stats {
    size_t queued = 0;
    size_t workers = 0;
    size_t busy_workers = 0;
    double work = 0;
    size_t long_jobs = 0;  // In seats, or waiting for one.
  };

  // Without a budget, memory is not limited. One must outlive the pool.
  explicit Pool(const Options& options, MemoryBudget* memory = nullptr);
  ~Pool() { Shutdown(); }

  // RESOURCE_EXHAUSTED when full, and UNAVAILABLE after Shutdown.
  absl::Status Submit(std::shared_ptr<Job> job);

  // A job that is still in the queue is refused with CANCELLED.
  void Cancel(Job& job, StopReason reason = StopReason::kCancelled);

  // Refuses the queued jobs, ends the running ones with their best answers, and waits for them.
  void Shutdown();

  Stats stats() const;
  uint32_t worker_count() const { return options_.workers; }

 private:
  enum Lane : uint8_t { kLong, kShort };

  struct Seat {
    std::shared_ptr<Job> job;
    uint32_t rank = 0;
    bool entered = false;  // A step of it is on this worker's stack.
    Instant since;
  };

  struct Worker {
    bool idle() const { return seats[kLong].job == nullptr && seats[kShort].job == nullptr; }

    std::array<Seat, 2> seats;
    Seconds short_lead{0};  // How much more time the short seat has had than the long one.
    Instant charged_until;
    Instant next_review;
    std::future<void> disposal;
    std::thread thread;
  };

  using Lock = std::unique_lock<std::mutex>;

  absl::Status CheckRoom(const FairQueue& queue, size_t bytes) const;
  absl::Status QueueFull() const;
  void Park(std::shared_ptr<Job> job, Lock& lock);
  void Run(Worker& worker);
  void FillSeats(Worker& worker);
  void Fill(Seat& seat, Lane lane);
  void Begin(Seat& seat, Lane lane, std::shared_ptr<Job> job);
  void GiveWay(Worker& worker);
  FairQueue::Seats LongSeats() const;
  void DropHelpers(const Job& job, Lane lane);
  static void Dispose(Worker& worker, std::shared_ptr<Job> job);
  bool Step(Worker& worker, Lane lane, Lock& lock);
  void StepWhileLoading(Worker& worker, Lane loading);
  static void Charge(Worker& worker, Lane lane);
  static Lane Turn(const Worker& worker) {
    return worker.short_lead <= Seconds(0) ? kShort : kLong;
  }

  const Options options_;
  MemoryBudget unlimited_{SIZE_MAX / 2, SIZE_MAX / 2};
  MemoryBudget& memory_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Worker> workers_;
  std::array<FairQueue, 2> queues_;
  std::array<std::deque<Seat>, 2> wanted_helpers_;
  size_t request_bytes_ = 0;
  uint64_t steps_ = 0;
  uint32_t blocked_workers_ = 0;
  double work_ = 0;
  bool closed_ = false;
};

}  // namespace harmonium::jobs
