#include "server/jobs/pool.h"

#include <algorithm>
#include <array>
#include <future>
#include <latch>
#include <vector>

#include "server/jobs/search_job.h"
#include "tests/support/runs.h"
#include "tests/support/scripted_model.h"

namespace harmonium::jobs {
namespace {

// A job that searches until something stops it, and tells the test how far it has come.
class Probe final : public SearchJob::Handler {
 public:
  absl::StatusOr<Loaded> Load(Checkpoint& checkpoint) override {
    started_.set_value();
    while (loads_for_ever) RETURN_IF_ERROR(checkpoint.Pass(kTicksPerUnit));
    return Loaded{std::make_shared<ScriptedModel>(script), {}};
  }
  void OnProgress(const Model& /*model*/, const Progress& /*progress*/) override {}
  void OnEnd(const absl::StatusOr<Outcome>& outcome, Seconds queue_time,
             Grant& /*grant*/) override {
    waited = queue_time;
    ended_.set_value(outcome);
  }

  void AwaitStart() const { start_.wait(); }
  bool started() const { return start_.wait_for(Seconds(0)) == std::future_status::ready; }
  const absl::StatusOr<Outcome>& AwaitEnd() const { return end_.get(); }
  StopReason AwaitReason() const { return AwaitEnd().value().stop_reason; }

  bool loads_for_ever = false;
  Seconds waited{0};
  ScriptedModel::Script script = [](Strand&, int) { std::this_thread::yield(); };

 private:
  std::promise<void> started_;
  std::promise<absl::StatusOr<Outcome>> ended_;
  std::future<void> start_ = started_.get_future();
  std::shared_future<absl::StatusOr<Outcome>> end_ = ended_.get_future();
};

JobSpec Long(const std::string& caller = "") {
  return {.options = {.limits = {.time = Seconds(3600)}}, .caller = caller};
}
JobSpec Short() { return {.options = WithWork(5)}; }

struct Ticket {
  explicit Ticket(const JobSpec& spec, const Clock& clock = Clock::Real())
      : job(std::make_shared<SearchJob>(spec, probe, clock)) {}

  const Ticket& Into(Pool& pool) const {
    EXPECT_TRUE(pool.Submit(job).ok());
    return *this;
  }

  std::shared_ptr<Probe> probe = std::make_shared<Probe>();
  std::shared_ptr<Job> job;
};

TEST(Pool, LongJobsTakeTurnsWhileShortOnesPassThem) {
  Pool pool({.workers = 1});
  const Ticket first(Long());
  const Ticket second(Long());
  first.Into(pool).probe->AwaitStart();
  second.Into(pool);
  EXPECT_EQ(Ticket(Short()).Into(pool).probe->AwaitReason(), StopReason::kWorkLimit);
  EXPECT_FALSE(second.probe->started());
  EXPECT_EQ(pool.stats().queued, 1);
  EXPECT_EQ(pool.stats().busy_workers, 1);

  pool.Cancel(*first.job);
  EXPECT_EQ(first.probe->AwaitReason(), StopReason::kCancelled);
  second.probe->AwaitStart();
}

TEST(Pool, ALoadLetsShortWorkPassAndCanBeCancelled) {
  Pool pool({.workers = 1});
  const Ticket loading(Long());
  loading.probe->loads_for_ever = true;
  loading.Into(pool).probe->AwaitStart();
  EXPECT_EQ(Ticket(Short()).Into(pool).probe->AwaitReason(), StopReason::kWorkLimit);
  pool.Cancel(*loading.job);
  EXPECT_EQ(loading.probe->AwaitReason(), StopReason::kCancelled);
}

TEST(Pool, ALimitThatEndsDuringTheLoadGivesNoSolution) {
  const FakeClock clock(Seconds(100));
  Pool pool({.workers = 1});
  const Ticket loading(Long(), clock);
  loading.probe->loads_for_ever = true;
  EXPECT_EQ(loading.Into(pool).probe->AwaitReason(), StopReason::kTimeLimit);
  EXPECT_EQ(loading.probe->AwaitEnd()->verdict, Verdict::kNoSolutionFound);
}

TEST(Pool, AFullQueueRefusesUntilThereIsRoom) {
  Pool pool({.workers = 1, .max_queue = 1, .max_request_bytes = 100});
  Ticket(Long()).Into(pool).probe->AwaitStart();
  const Ticket waiting(Long());
  waiting.Into(pool);
  EXPECT_TRUE(absl::IsResourceExhausted(pool.Submit(Ticket(Long()).job)));
  pool.Cancel(*waiting.job);
  EXPECT_TRUE(absl::IsCancelled(waiting.probe->AwaitEnd().status()));

  JobSpec bulky = Long();
  bulky.bytes = 101;
  EXPECT_THAT(pool.Submit(Ticket(bulky).job).ToString(), testing::HasSubstr("--max-queue-bytes"));
  bulky.bytes = 100;
  Ticket(bulky).Into(pool);
}

TEST(Pool, ShutdownEndsRunningJobsWithAnswersAndRefusesTheRest) {
  Pool pool({.workers = 1});
  const Ticket running(Long());
  const Ticket waiting(Long());
  running.Into(pool).probe->AwaitStart();
  waiting.Into(pool);
  pool.Shutdown();
  EXPECT_EQ(running.probe->AwaitReason(), StopReason::kShutdown);
  EXPECT_EQ(running.probe->AwaitEnd()->verdict, Verdict::kFeasible);
  EXPECT_TRUE(absl::IsUnavailable(waiting.probe->AwaitEnd().status()));
  EXPECT_TRUE(absl::IsUnavailable(pool.Submit(Ticket(Short()).job)));
}

TEST(Pool, AJobWithoutLimitsThatRunsOnMakesWayButKeepsItsDeadline) {
  FakeClock clock;
  Pool pool({.workers = 1});
  Ticket(Long()).Into(pool).probe->AwaitStart();
  const Ticket unlimited({.options = {.limits = {.target = -1}}, .deadline = Instant(Seconds(5))},
                         clock);
  unlimited.probe->script = [&](Strand&, int slice) { clock.Advance(Seconds(slice == 0 ? 1 : 0)); };
  unlimited.Into(pool).probe->AwaitStart();
  EXPECT_EQ(Ticket(Short()).Into(pool).probe->AwaitReason(), StopReason::kWorkLimit);
  clock.Advance(Seconds(5));
  EXPECT_EQ(unlimited.probe->AwaitReason(), StopReason::kDeadline);
}

TEST(Pool, AJobsThreadsRunAtTheSameTime) {
  Pool pool({.workers = 2});
  JobSpec spec{.options = WithWork(200)};
  spec.options.threads = 2;
  const Ticket ticket(spec);
  std::latch both(2);
  ticket.probe->script = [&](Strand&, int slice) {
    if (slice == 0) both.arrive_and_wait();
  };
  EXPECT_EQ(ticket.Into(pool).probe->AwaitEnd()->work, 200);
}

TEST(Pool, WorksOnAfterAHundredCancellations) {
  Pool pool({.workers = 3});
  for (uint32_t k = 0; k < 100; ++k) {
    JobSpec spec = Long();
    spec.options.threads = 1 + k % 3;
    const Ticket ticket(spec);
    ticket.Into(pool).probe->AwaitStart();
    pool.Cancel(*ticket.job);
    ASSERT_EQ(ticket.probe->AwaitReason(), StopReason::kCancelled);
  }
  EXPECT_EQ(Ticket(Short()).Into(pool).probe->AwaitReason(), StopReason::kWorkLimit);
}

TEST(Pool, ACallerThatFillsTheQueueGivesWay) {
  Pool pool({.workers = 1, .max_queue = 2});
  Ticket(Long("greedy")).Into(pool).probe->AwaitStart();
  const Ticket older(Long("greedy"));
  const Ticket newer(Long("greedy"));
  older.Into(pool);
  newer.Into(pool);
  Ticket(Long("modest")).Into(pool);
  EXPECT_TRUE(IsBusy(newer.probe->AwaitEnd().status()));
  EXPECT_TRUE(IsBusy(pool.Submit(Ticket(Long("greedy")).job)));
  EXPECT_TRUE(IsBusy(pool.Submit(Ticket(Long("modest")).job)));
}

TEST(Pool, MemoryIsGrantedUntilAJobEnds) {
  MemoryBudget memory(/*total=*/600, /*per_job=*/550);
  Pool pool({.workers = 2}, &memory);
  JobSpec spec = Long();
  spec.bytes = 100;
  const Ticket first(spec);
  first.Into(pool).probe->AwaitStart();
  EXPECT_TRUE(IsBusy(Ticket(spec).Into(pool).probe->AwaitEnd().status()));
  pool.Cancel(*first.job);
  first.probe->AwaitEnd().IgnoreError();
  EXPECT_EQ(memory.granted(), 0);
  spec.bytes = 120;
  EXPECT_THAT(Ticket(spec).Into(pool).probe->AwaitEnd().status().ToString(),
              testing::HasSubstr("--max-job-memory"));
}

JobSpec WithThreads(JobSpec spec, uint32_t threads) {
  spec.options.threads = threads;
  return spec;
}

TEST(Pool, AnExtraThreadGivesWayAndComesBack) {
  Pool pool({.workers = 2});
  const Ticket wide(WithThreads(Long("wide"), 2));
  std::latch both(2);
  wide.probe->script = [&](Strand&, int slice) {
    if (slice == 0) both.arrive_and_wait();
  };
  wide.Into(pool);
  both.wait();
  const Ticket other(Long("other"));
  other.Into(pool).probe->AwaitStart();
  pool.Cancel(*other.job);
  EXPECT_EQ(other.probe->AwaitReason(), StopReason::kCancelled);
  while (pool.stats().long_jobs < 2) std::this_thread::yield();
}

TEST(Pool, ACallerWithEverySeatGivesOneUpAndLosesNoTime) {
  FakeClock clock;
  Pool pool({.workers = 2});
  const std::array greedy = {Ticket(Long("greedy"), clock), Ticket(Long("greedy"), clock)};
  for (const Ticket& ticket : greedy) ticket.Into(pool).probe->AwaitStart();
  const Ticket modest(Long("modest"));
  modest.Into(pool).probe->AwaitStart();
  clock.Advance(Seconds(100));
  pool.Shutdown();
  const auto [kept, paused] =
      std::ranges::minmax(greedy, {}, [](const Ticket& t) { return t.probe->waited; });
  EXPECT_EQ(kept.probe->AwaitEnd()->solve_time, Seconds(100));
  EXPECT_EQ(paused.probe->AwaitEnd()->solve_time, Seconds(0));
  EXPECT_EQ(paused.probe->waited, Seconds(100));
}

TEST(Pool, WaitingDoesNotUseUpAJobWithoutLimits) {
  FakeClock clock;
  Pool pool({.workers = 1});
  const Ticket first(Long());
  first.Into(pool).probe->AwaitStart();
  const Ticket plain({}, clock);
  plain.probe->script = [&](Strand&, int slice) { clock.Advance(Seconds(slice == 0 ? 1 : 0)); };
  plain.Into(pool).probe->AwaitStart();
  while (pool.stats().queued == 0) std::this_thread::yield();
  clock.Advance(Seconds(60));
  pool.Cancel(*first.job);
  EXPECT_EQ(plain.probe->AwaitReason(), StopReason::kStall);
  EXPECT_EQ(plain.probe->AwaitEnd()->solve_time, Seconds(1));
  EXPECT_EQ(plain.probe->waited, Seconds(60));
}

TEST(Pool, ACallerAboveItsShareOfMemoryIsPreemptedWithItsBestAnswer) {
  MemoryBudget memory(/*total=*/1000, /*per_job=*/1000);
  Pool pool({.workers = 2}, &memory);
  const auto needing = [](const char* caller, size_t bytes) {
    JobSpec spec = Long(caller);
    spec.bytes = bytes / 5;
    return Ticket(spec);
  };
  const Ticket greedy = needing("greedy", 950);
  greedy.Into(pool);
  while (!greedy.job->loaded()) std::this_thread::yield();
  EXPECT_TRUE(IsBusy(needing("greedy", 100).Into(pool).probe->AwaitEnd().status()));
  needing("modest", 100).Into(pool).probe->AwaitStart();
  EXPECT_EQ(greedy.probe->AwaitReason(), StopReason::kPreempted);
  EXPECT_EQ(greedy.probe->AwaitEnd()->verdict, Verdict::kFeasible);
}

TEST(Pool, MemoryThatASearchIsDeniedLeavesANoteOrUnderAWorkLimitRefusesIt) {
  MemoryBudget memory(/*total=*/1000, /*per_job=*/1000);
  Pool pool({.workers = 1}, &memory);
  const auto run = [&](RunOptions options) {
    const Ticket ticket({.options = std::move(options)});
    ticket.probe->script = [](Strand& strand, int) {
      EXPECT_TRUE(strand.borrow()("a table", 600));
      EXPECT_FALSE(strand.borrow()("an index", 600));
    };
    return ticket.Into(pool).probe->AwaitEnd();
  };
  EXPECT_THAT(run({}).value().notes, testing::ElementsAre(testing::HasSubstr("for an index")));
  EXPECT_THAT(run(WithWork(5)).status().ToString(),
              testing::HasSubstr("RESOURCE_EXHAUSTED: for an index"));
}

TEST(MemoryBudget, TakesBackOnlyWhatIsAboveAShareAndOnlyIfThatIsEnough) {
  MemoryBudget memory(/*total=*/100, /*per_job=*/100);
  const SharedGrant older = memory.NewGrant("greedy");
  const SharedGrant newer = memory.NewGrant("greedy");
  int calls = 0;
  for (const SharedGrant& grant : {older, newer}) {
    ASSERT_TRUE(grant->GrowTo(50).ok());
    grant->AllowRevoking(/*kept=*/10, [&] { ++calls; });
  }
  const SharedGrant modest = memory.NewGrant("modest");
  EXPECT_TRUE(IsBusy(modest->GrowTo(51)));
  EXPECT_EQ(calls, 0);
  EXPECT_TRUE(modest->GrowTo(30).ok());
  EXPECT_TRUE(newer->revoked() && !older->revoked());
  EXPECT_EQ(calls, 1);
  EXPECT_EQ(memory.granted(), 90);
}

TEST(MemoryBudget, AnAnswerStaysGrantedUntilItsLastReaderLetsGo) {
  MemoryBudget memory(/*total=*/100, /*per_job=*/100);
  SharedParcel parcel = Wrap(std::string(90, 'x'), memory.NewGrant("reader").get());
  parcel->grant->AllowRevoking(0);
  EXPECT_TRUE(IsBusy(memory.NewGrant("other")->GrowTo(20)));
  parcel = nullptr;
  EXPECT_EQ(memory.granted(), 0);
}

TEST(FairQueue, CallersTakeTurns) {
  FairQueue queue;
  for (const char* caller : {"a", "a", "a", "b", "c", "b"}) queue.Push(Ticket(Long(caller)).job);
  std::string order;
  while (queue.size() > 0) order += queue.Pop()->spec().caller;
  EXPECT_EQ(order, "abcaba");
}

}  // namespace
}  // namespace harmonium::jobs
