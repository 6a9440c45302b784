#include "server/jobs/fair_queue.h"

#include <algorithm>
#include <cassert>
#include <ranges>
#include <utility>

namespace harmonium::jobs {

void FairQueue::Push(std::shared_ptr<Job> job) {
  auto line = std::ranges::find(lines_, job->spec().caller, &Line::caller);
  if (line == lines_.end()) line = lines_.insert(line, {job->spec().caller, {}});
  ++size_;
  if (!job->loaded()) {
    line->jobs.push_back(std::move(job));
    return;
  }
  ++paused_;
  line->jobs.insert(std::ranges::find_if_not(line->jobs, &Job::loaded), std::move(job));
  lines_.splice(lines_.end(), lines_, line);  // Its caller has just had a turn.
}

uint32_t FairQueue::SeatsOf(const Line& line, const Seats& seats) {
  const auto found = seats.find(std::string_view(line.caller));
  return found == seats.end() ? 0 : found->second;
}

uint32_t FairQueue::FewestSeats(const Seats& seats) const {
  assert(!lines_.empty());
  return std::ranges::min(
      lines_ | std::views::transform([&](const Line& line) { return SeatsOf(line, seats); }));
}

std::shared_ptr<Job> FairQueue::Pop(const Seats& seats) {
  if (lines_.empty()) return nullptr;
  lines_.splice(lines_.end(), lines_, std::ranges::min_element(lines_, {}, [&](const Line& line) {
                  return SeatsOf(line, seats);
                }));
  std::shared_ptr<Job> job = std::move(lines_.back().jobs.front());
  lines_.back().jobs.pop_front();
  if (lines_.back().jobs.empty()) lines_.pop_back();
  --size_;
  paused_ -= job->loaded() ? 1 : 0;
  return job;
}

std::shared_ptr<Job> FairQueue::PopDue() {
  if (paused_ == 0) return nullptr;
  for (const Line& line : lines_) {
    for (std::shared_ptr<Job> job : line.jobs | std::views::take_while(&Job::loaded)) {
      if (job->due() && Remove(*job)) return job;
    }
  }
  return nullptr;
}

std::vector<std::shared_ptr<Job>> FairQueue::Drain(StopReason reason) {
  std::vector<std::shared_ptr<Job>> all;
  while (size_ > 0) all.push_back(Pop());
  std::erase_if(all, [&](const std::shared_ptr<Job>& job) {
    if (!job->loaded()) return false;
    job->Stop(reason);
    Push(job);
    return true;
  });
  return all;
}

std::shared_ptr<Job> FairQueue::PopRival(const std::string& caller, size_t bytes) {
  // A job counts as much as a megabyte.
  constexpr size_t kJob = size_t{1} << 20;
  const auto load = [](const Line& line) {
    size_t sum = 0;
    for (const auto& job : line.jobs) sum += job->loaded() ? 0 : kJob + job->spec().bytes;
    return sum;
  };
  const auto own = std::ranges::find(lines_, caller, &Line::caller);
  if (lines_.size() == (own == lines_.end() ? 0 : 1)) return nullptr;
  const Line& heaviest = *std::ranges::max_element(lines_, {}, load);
  std::shared_ptr<Job> job = heaviest.jobs.back();
  const size_t own_load = (own == lines_.end() ? 0 : load(*own)) + kJob + bytes;
  if (heaviest.jobs.size() < 2 || job->loaded() || load(heaviest) < own_load + kJob / 2)
    return nullptr;
  Remove(*job);
  return job;
}

bool FairQueue::Remove(const Job& job) {
  const auto line = std::ranges::find(lines_, job.spec().caller, &Line::caller);
  if (line == lines_.end()) return false;
  const bool was_paused = job.loaded();
  if (std::erase_if(line->jobs, [&](const auto& queued) { return queued.get() == &job; }) == 0) {
    return false;
  }
  if (line->jobs.empty()) lines_.erase(line);
  --size_;
  paused_ -= was_paused ? 1 : 0;
  return true;
}

}  // namespace harmonium::jobs
