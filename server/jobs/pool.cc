#include "server/jobs/pool.h"

#include <malloc.h>

#include <algorithm>
#include <utility>
#include <vector>

namespace harmonium::jobs {
namespace {

constexpr Seconds kShortTime{0.1};
constexpr size_t kLargeRequest = size_t{4} << 20;
constexpr Seconds kShortBurst{0.005};

// Shares are reviewed often enough that nobody notices the wait, and rarely enough to cost nothing.
constexpr Seconds kReviewInterval{0.02};

// A turn is long enough to make refilling the caches negligible. A job with no more time left than
// one without options may have is quicker to wait for than to share a seat with.
constexpr Seconds kTurn{1};
constexpr Seconds kEndsSoon{10};

// Below this, what the allocator keeps of a job's memory is not worth the time to give back.
constexpr double kWorthTrimming = 16e6;

bool OnProbation(const Job& job) { return job.may_be_short() && !job.spec().surely_short(); }

}  // namespace

Pool::Pool(const Options& options, MemoryBudget* memory)
    : options_(options),
      memory_(memory != nullptr ? *memory : unlimited_),
      workers_(options.workers) {
  const Lock lock(mutex_);
  for (Worker& worker : workers_) worker.thread = std::thread([this, &worker] { Run(worker); });
}

absl::Status Pool::Submit(std::shared_ptr<Job> job) {
  const JobSpec& spec = job->spec();
  RETURN_IF_ERROR(job->Admit(memory_));
  FairQueue& queue = queues_[spec.surely_short() || job->may_be_short() ? kShort : kLong];
  std::vector<std::pair<std::shared_ptr<Job>, absl::Status>> displaced;
  Lock lock(mutex_);
  absl::Status status = CheckRoom(queue, spec.bytes);
  // A caller that has filled the queue gives way to one that has less in it.
  while (IsBusy(status)) {
    std::shared_ptr<Job> other = queue.PopRival(spec.caller, spec.bytes);
    if (other == nullptr) break;
    request_bytes_ -= other->spec().bytes;
    displaced.emplace_back(std::move(other), std::exchange(status, CheckRoom(queue, spec.bytes)));
  }
  if (status.ok()) {
    request_bytes_ += spec.bytes;
    queue.Push(std::move(job));
  }
  const bool one_will_do = blocked_workers_ == 0;
  lock.unlock();
  one_will_do ? changed_.notify_one() : changed_.notify_all();
  for (const auto& [other, why] : displaced) other->Refuse(why);
  return status;
}

absl::Status Pool::CheckRoom(const FairQueue& queue, size_t bytes) const {
  if (closed_) return absl::UnavailableError("the server is shutting down");
  // Jobs that an idle worker is about to take are not waiting.
  if (queue.size() - queue.paused() >=
      options_.max_queue + std::ranges::count_if(workers_, &Worker::idle))
    return QueueFull();
  if (request_bytes_ + bytes > options_.max_request_bytes) {
    return Busy(absl::StrCat("waiting requests would pass ", options_.max_request_bytes,
                             " bytes (--max-queue-bytes)"));
  }
  return absl::OkStatus();
}

absl::Status Pool::QueueFull() const {
  return Busy(absl::StrCat("the queue is full at ", options_.max_queue, " jobs (--max-queue)"));
}

void Pool::Cancel(Job& job, StopReason reason) {
  Lock lock(mutex_);
  if (job.loaded() || (!queues_[kLong].Remove(job) && !queues_[kShort].Remove(job))) {
    job.Stop(reason);
    return;
  }
  request_bytes_ -= job.spec().bytes;
  lock.unlock();
  job.Refuse(absl::CancelledError("the call ended while it was in the queue"));
}

void Pool::Shutdown() {
  std::vector<std::shared_ptr<Job>> refused;
  Lock lock(mutex_);
  if (std::exchange(closed_, true)) return;
  for (FairQueue& queue : queues_) refused.append_range(queue.Drain(StopReason::kShutdown));
  for (const Worker& worker : workers_) {
    for (const Seat& seat : worker.seats) {
      if (seat.job != nullptr) seat.job->Stop(StopReason::kShutdown);
    }
  }
  lock.unlock();
  changed_.notify_all();
  for (const auto& job : refused)
    job->Refuse(absl::UnavailableError("the server is shutting down"));
  for (Worker& worker : workers_) worker.thread.join();
}

Pool::Stats Pool::stats() const {
  const Lock lock(mutex_);
  const size_t seated = std::ranges::count_if(
      workers_, [](const Worker& worker) { return worker.seats[kLong].job != nullptr; });
  return {.queued = queues_[kLong].size() + queues_[kShort].size(),
          .workers = workers_.size(),
          .busy_workers = workers_.size() - std::ranges::count_if(workers_, &Worker::idle),
          .work = work_,
          .long_jobs = seated + queues_[kLong].size()};
}

void Pool::Run(Worker& worker) {
  Lock lock(mutex_);
  for (;;) {
    GiveWay(worker);
    FillSeats(worker);
    if (worker.idle()) {
      if (closed_) return;
      changed_.wait(lock);
      continue;
    }
    const uint64_t steps = steps_;
    const Lane turn = Turn(worker);
    if (Step(worker, turn, lock) || Step(worker, turn == kLong ? kShort : kLong, lock)) continue;
    // Its jobs wait for a slice on another worker, and the end of any slice wakes it.
    ++blocked_workers_;
    if (steps == steps_) changed_.wait(lock);
    --blocked_workers_;
  }
}

void Pool::FillSeats(Worker& worker) {
  for (const Lane lane : {kLong, kShort}) {
    // A whole core is better than half of one, so idle workers choose first.
    if (!worker.idle() && std::ranges::any_of(workers_, &Worker::idle)) return;
    if (worker.seats[lane].job == nullptr) Fill(worker.seats[lane], lane);
  }
}

void Pool::Fill(Seat& seat, Lane lane) {
  // A paused job that must end now needs only one step, which a short seat can give.
  if (std::shared_ptr<Job> due = lane == kShort ? queues_[kLong].PopDue() : nullptr) {
    due->Resume();
    seat = {std::move(due)};
  } else if (!wanted_helpers_[lane].empty() && (lane == kShort || queues_[lane].size() == 0)) {
    seat = std::move(wanted_helpers_[lane].front());
    wanted_helpers_[lane].pop_front();
  } else if (queues_[lane].size() > 0) {
    Begin(seat, lane, queues_[lane].Pop(lane == kLong ? LongSeats() : FairQueue::Seats()));
  }
}

void Pool::Begin(Seat& seat, Lane lane, std::shared_ptr<Job> job) {
  job->Resume();
  seat = {.job = std::move(job), .since = Clock::Real().Now()};
  const uint32_t seats = std::min(seat.job->spec().options.threads, options_.workers);
  for (uint32_t rank = 1; rank < seats; ++rank) wanted_helpers_[lane].push_back({seat.job, rank});
  if (seats > 1 || queues_[kLong].size() + queues_[kShort].size() > 0) changed_.notify_all();
}

FairQueue::Seats Pool::LongSeats() const {
  FairQueue::Seats seats;
  for (const Worker& worker : workers_) {
    if (const auto& job = worker.seats[kLong].job) ++seats[std::string_view(job->spec().caller)];
  }
  return seats;
}

void Pool::DropHelpers(const Job& job, Lane lane) {
  std::erase_if(wanted_helpers_[lane],
                [&](const Seat& wanted) { return wanted.job.get() == &job; });
}

void Pool::GiveWay(Worker& worker) {
  Seat& seat = worker.seats[kLong];
  FairQueue& queue = queues_[kLong];
  if (seat.job == nullptr || queue.size() == 0) return;
  const Instant now = Clock::Real().Now();
  if (seat.rank == 0 && now < worker.next_review) return;
  worker.next_review = now + kReviewInterval;
  // A free seat is the first choice, and an extra thread's the second.
  const auto gives_way_first = [&](const Worker& other) {
    return other.seats[kLong].job == nullptr || (seat.rank == 0 && other.seats[kLong].rank > 0);
  };
  if (std::ranges::any_of(workers_, gives_way_first) || seat.job->due()) return;
  if (seat.rank > 0) {
    wanted_helpers_[kLong].push_back(std::exchange(seat, {}));
    Fill(seat, kLong);
    return;
  }
  FairQueue::Seats seats = LongSeats();
  const int64_t lead =
      int64_t{seats[std::string_view(seat.job->spec().caller)]} - queue.FewestSeats(seats);
  const bool had_its_turn = now >= seat.since + kTurn && seat.job->time_left() > kEndsSoon;
  if (!seat.job->loaded() || lead < (had_its_turn ? 1 : 2)) return;
  std::shared_ptr<Job> paused = seat.job;
  paused->Pause();
  DropHelpers(*paused, kLong);
  Begin(seat, kLong, queue.Pop(seats));
  queue.Push(std::move(paused));
}

// Returns whether there was anything to do.
bool Pool::Step(Worker& worker, Lane lane, Lock& lock) {  // NOLINT(misc-no-recursion)
  Seat& seat = worker.seats[lane];
  if (seat.job == nullptr || seat.entered) return false;
  std::shared_ptr<Job> job = seat.job;
  const bool loads = seat.rank == 0 && !job->loaded();
  seat.entered = true;
  lock.unlock();
  worker.charged_until = Clock::Real().Now();
  const Job::Step step = job->Advance(seat.rank, [&] { StepWhileLoading(worker, lane); });
  lock.lock();
  Charge(worker, lane);
  seat.entered = false;
  if (step == Job::Step::kBlocked) return false;

  ++steps_;
  if (blocked_workers_ > 0) changed_.notify_all();
  work_ += job->TakeWork();
  if (loads) request_bytes_ -= job->spec().bytes;
  if (step == Job::Step::kOver) {
    DropHelpers(*job, lane);
    seat = {};
    lock.unlock();
    Dispose(worker, std::move(job));
    lock.lock();
  } else if (lane == kShort && OnProbation(*job) && job->running_time() > kShortTime &&
             !job->due()) {
    seat = {};
    Park(std::move(job), lock);
  }
  return true;
}

void Pool::Dispose(Worker& worker, std::shared_ptr<Job> job) {
  const bool is_large = job->spec().bytes > kLargeRequest;
  auto dispose = [last = std::move(job)] mutable {
    const bool trim = last->most_bytes() > kWorthTrimming;
    last.reset();
    // Or each worker's arena would keep its largest job's small blocks for good.
    if (trim) malloc_trim(0);
  };
  // Freeing a large job takes tens of milliseconds, which the next one shouldn't wait for.
  if (is_large) {
    worker.disposal = std::async(std::launch::async, std::move(dispose));
  } else {
    dispose();
  }
}

void Pool::Park(std::shared_ptr<Job> job, Lock& lock) {
  if (queues_[kLong].paused() < std::max<size_t>(1, options_.max_queue)) {
    job->Pause();
    queues_[kLong].Push(std::move(job));
    changed_.notify_all();
    return;
  }
  lock.unlock();
  job->Refuse(QueueFull());
  job = nullptr;
  lock.lock();
}

// A load can't pause, so it runs the other seat's slices from within.
void Pool::StepWhileLoading(Worker& worker, Lane loading) {  // NOLINT(misc-no-recursion)
  const Lane other = loading == kLong ? kShort : kLong;
  Lock lock(mutex_);
  Charge(worker, loading);
  if (other == kShort) FillSeats(worker);
  const Seat& seat = worker.seats[other];
  // A long load inside a short one would hold it up to the end.
  if (other == kLong && (seat.job == nullptr || !seat.job->loaded())) return;
  while (Turn(worker) == other && Step(worker, other, lock)) {
  }
}

void Pool::Charge(Worker& worker, Lane lane) {
  const Instant now = Clock::Real().Now();
  const Seconds used = now - std::exchange(worker.charged_until, now);
  const bool contested = worker.seats[kLong].job != nullptr;
  worker.short_lead =
      contested ? std::max(-kShortBurst, worker.short_lead + (lane == kShort ? used : -used))
                : Seconds(0);
}

}  // namespace harmonium::jobs
