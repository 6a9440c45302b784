// What every database must do. PostgreSQL is tested where HARMONIUM_TEST_POSTGRES gives a URL, as
// the end-to-end tests arrange.
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <future>
#include <set>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "server/store/leases.h"
#include "server/store/model_table.h"
#include "server/store/schema.h"
#include "server/store/store.h"

namespace harmonium::store {
namespace {

constexpr int64_t kLong = 3'600'000;
constexpr int64_t kExpired = -1000;

std::vector<std::string> Locations() {
  std::vector<std::string> locations = {"file"};
  if (const char* url = std::getenv("HARMONIUM_TEST_POSTGRES")) locations.emplace_back(url);
  return locations;
}

class Contract : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    std::filesystem::remove_all(folder_);
    database_ = Database::Open(location_).value();
    if (IsPostgres(location_)) {
      database_->Query("DROP SCHEMA public CASCADE");
      database_->Query("CREATE SCHEMA public");
    }
    ASSERT_EQ(Migrate(*database_), absl::OkStatus());
  }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  template <typename Function, typename... Arguments>
  auto Do(Function function, const Arguments&... arguments) {
    database_->Begin();
    auto result = function(*database_, arguments...);
    EXPECT_EQ(database_->Commit(), absl::OkStatus());
    return result;
  }

  absl::StatusOr<JobRecord> Create(NewJob job) {
    job.request = std::string("request\0", 8) + job.id;
    return Do(CreateJob, job, absl::OkStatus());
  }
  JobRecord Get(const std::string& id) { return Do(GetJob, "", id).value(); }
  std::string ResultOf(const std::string& id) { return Do(ReadResult, Get(id)); }
  Claimed Take(int64_t lease_ms = kLong, const std::string& last = "") {
    return Do(Claim, Wanted{.caller = last}, lease_ms).value_or(Claimed());
  }

  std::string folder_ = absl::StrCat(testing::TempDir(), "harmonium-store-", getpid());
  std::string location_ = GetParam() == "file" ? folder_ + "/store.db" : GetParam();
  std::unique_ptr<Database> database_;
};

TEST_P(Contract, ARepeatReturnsTheFirstJob) {
  ASSERT_TRUE(Create({.id = "a", .request_id = "r'; --", .digest = "same"}).ok());
  EXPECT_EQ(Create({.id = "b", .request_id = "r'; --", .digest = "same"}).value().id, "a");
  EXPECT_TRUE(absl::IsAlreadyExists(
      Create({.id = "c", .request_id = "r'; --", .digest = "other"}).status()));
  EXPECT_EQ(Create({.id = "d", .owner = "else", .request_id = "r'; --"}).value().id, "d");
  EXPECT_EQ(Create({.id = "e"}).value().id, "e");
  EXPECT_EQ(Create({.id = "f"}).value().id, "f");
}

TEST_P(Contract, OwnersSeeOnlyTheirOwn) {
  ASSERT_TRUE(Create({.id = "a", .owner = "one"}).ok());
  ASSERT_TRUE(Do(CreateModel, "one", ModelRecord{.name = "m", .content = "bytes"}).ok());
  EXPECT_TRUE(absl::IsNotFound(Do(GetJob, "two", "a").status()));
  EXPECT_TRUE(absl::IsNotFound(Do(CancelJob, "two", "a").status()));
  EXPECT_TRUE(absl::IsNotFound(Do(DeleteJob, "two", "a")));
  EXPECT_TRUE(absl::IsNotFound(Do(DeleteModel, "two", "m")));
  EXPECT_TRUE(Do(ListJobs, "two", JobFilter{.most = 9}).empty());
  EXPECT_TRUE(Do(ListModels, "two", "", 9).empty());
  EXPECT_EQ(Do(GetModel, "one", "m", true).value().content, "bytes");
  EXPECT_TRUE(absl::IsAlreadyExists(Do(CreateModel, "one", ModelRecord{.name = "m"}).status()));
}

TEST_P(Contract, CallersTakeTurnsAndPriorityOrdersEachOnesJobs) {
  for (const NewJob& job : {NewJob{.id = "a1", .caller = "a"},
                            {.id = "a2", .caller = "a", .priority = 5},
                            {.id = "a3", .caller = "a"},
                            {.id = "b1", .caller = "b", .priority = -9}}) {
    ASSERT_TRUE(Create(job).ok());
  }
  std::string order;
  for (Claimed claimed = Take(); !claimed.lease.id.empty(); claimed = Take(kLong, claimed.caller))
    order += claimed.lease.id;
  EXPECT_EQ(order, "a2b1a1a3");
}

TEST_P(Contract, ALateWriteIsRejectedAndTheNextAttemptGoesOn) {
  ASSERT_TRUE(Create({.id = "a", .seed = UINT64_MAX}).ok());
  const Claimed first = Take();
  EXPECT_EQ(Do(Reap, false), 0);
  EXPECT_EQ(Do(Save, first.lease, Snapshot{"progress", "best"}, kExpired), Standing::kHeld);
  EXPECT_EQ(Do(Reap, false), 1);
  const Claimed second = Take();
  EXPECT_EQ(second.request, std::string("request\0a", 9));
  EXPECT_EQ(second.seed, UINT64_MAX);
  EXPECT_EQ(second.progress + second.result, "progressbest");
  EXPECT_EQ(Do(Save, first.lease, Snapshot{"late", "late"}, kLong), Standing::kLost);
  EXPECT_FALSE(
      Do(Release, first.lease, Snapshot{"", "late"}, JobState::kSucceeded, absl::OkStatus()));
  EXPECT_TRUE(
      Do(Release, second.lease, Snapshot{"", "final"}, JobState::kSucceeded, absl::OkStatus()));
  EXPECT_FALSE(
      Do(Release, second.lease, Snapshot{"", "again"}, JobState::kSucceeded, absl::OkStatus()));
  EXPECT_EQ(ResultOf("a"), "final");
}

TEST_P(Contract, OnlyDeathsInARowWithoutHeadwayCount) {
  ASSERT_TRUE(Create({.id = "a"}).ok());
  const auto die = [&] {
    const Claimed claimed = Take();
    EXPECT_EQ(Do(Save, claimed.lease, Snapshot{"a little progress"}, kExpired), Standing::kHeld);
    EXPECT_EQ(Do(Reap, false), 1);
    return claimed.suspect;
  };
  for (int k = 0; k < 10; ++k)
    ASSERT_TRUE(Do(Release, Take().lease, Snapshot(), JobState::kQueued, absl::OkStatus()));
  for (int k = 1; k < kMostStrikes; ++k) EXPECT_EQ(die(), k > kStrikesOfSuspect);
  EXPECT_FALSE(Do(Claim, Wanted{.suspects = false}, kLong));
  ASSERT_EQ(Do(Save, Take().lease, Snapshot{"progress", "best", /*is_headway=*/true}, kExpired),
            Standing::kHeld);
  ASSERT_EQ(Do(Reap, false), 1);
  for (int k = 1; k <= kMostStrikes; ++k) EXPECT_EQ(die(), k > kStrikesOfSuspect);
  EXPECT_EQ(Get("a").state, JobState::kFailed);
  EXPECT_THAT(std::string(Get("a").error.message()), testing::HasSubstr("died 5 times"));
  EXPECT_EQ(ResultOf("a"), "best");
}

TEST_P(Contract, ACancelReachesTheHolderOrOutlastsIt) {
  ASSERT_TRUE(Create({.id = "a"}).ok());
  ASSERT_TRUE(Create({.id = "b"}).ok());
  const Claimed claimed = Take();
  EXPECT_EQ(Do(CancelJob, "", "b").value().state, JobState::kCancelled);
  EXPECT_EQ(Do(CancelJob, "", "a").value().state, JobState::kRunning);
  EXPECT_THAT(database_->TakeNotices(), testing::Contains("cancel a"));
  EXPECT_TRUE(absl::IsFailedPrecondition(Do(DeleteJob, "", "a")));
  EXPECT_EQ(Do(Save, claimed.lease, Snapshot{"progress", "best"}, kExpired), Standing::kCancelling);
  EXPECT_EQ(Do(Reap, false), 1);
  EXPECT_EQ(Get("a").state, JobState::kCancelled);
  EXPECT_EQ(ResultOf("a"), "best");
}

TEST_P(Contract, ListsArePagedAndFilteredAndOldJobsGo) {
  for (int k = 0; k < 6; ++k)
    ASSERT_TRUE(
        Create({.id = absl::StrCat(k), .labels = {{"odd", absl::StrCat(k % 2)}, {"all", "é%"}}})
            .ok());
  ASSERT_TRUE(Do(CancelJob, "", "3").ok());
  const auto list = [&](const JobFilter& filter) {
    std::string ids;
    for (const JobRecord& record : Do(ListJobs, "", filter)) ids += record.id;
    return ids;
  };
  EXPECT_EQ(list({.below = Get("4").number, .most = 2}), "32");
  EXPECT_EQ(
      list({.most = 9, .states = {JobState::kQueued}, .labels = {{"odd", "1"}, {"all", "é%"}}}),
      "51");
  EXPECT_FALSE(Do(PurgeJobs, kLong, 9));
  EXPECT_EQ(list({.most = 9}), "543210");
  EXPECT_FALSE(Do(PurgeJobs, kExpired, 9));
  EXPECT_EQ(list({.most = 9}), "54210");
  EXPECT_EQ(database_->Query("SELECT count(*) FROM harmonium_labels")[0][0].number, 10);
}

TEST_P(Contract, MigrationsAreWholeAndANewerStoreIsRefused) {
  ASSERT_TRUE(Create({.id = "a"}).ok());
  std::vector<Migration> later(Migrations().begin(), Migrations().end());
  later.push_back({"ALTER TABLE harmonium_jobs ADD COLUMN later TEXT", "no statement"});
  EXPECT_FALSE(Migrate(*database_, later).ok());
  EXPECT_EQ(Migrate(*database_), absl::OkStatus());
  later.back().pop_back();
  EXPECT_EQ(Migrate(*database_, later), absl::OkStatus());
  EXPECT_TRUE(absl::IsUnimplemented(Migrate(*database_)));
  EXPECT_EQ(Get("a").state, JobState::kQueued);
}

TEST_P(Contract, TwoServersNeverTakeTheSameJob) {
  for (int k = 0; k < 30; ++k) ASSERT_TRUE(Create({.id = absl::StrCat(k)}).ok());
  const auto drain = [&] {
    const auto database = Database::Open(location_).value();
    std::multiset<std::string> taken;
    for (bool more = true; more;) {
      database->Begin();
      const std::optional<Claimed> claimed = Claim(*database, {}, kLong);
      more = database->Commit().ok() && claimed;
      if (more && claimed) taken.insert(claimed->lease.id);
    }
    return taken;
  };
  auto other = std::async(std::launch::async, drain);
  std::multiset<std::string> all = drain();
  all.merge(other.get());
  EXPECT_EQ(all.size(), 30);
  EXPECT_EQ(std::set(all.begin(), all.end()).size(), 30);
}

TEST_P(Contract, OneFailureDoesNotSinkItsBatch) {
  Store store(location_);
  std::vector<absl::StatusCode> codes;
  for (const char* id : {"a", "", "b"}) {
    const auto work = [id](Database& database) {
      if (*id == 0) database.Query("no statement");
      return CreateJob(database, {.id = id});
    };
    store.Run<JobRecord>(work, [&](const absl::StatusOr<JobRecord>& record) {
      codes.push_back(record.status().code());
    });
  }
  store.Start({[] {}, [](const std::string&) {}, [](const absl::Status&) {}});
  store.Stop();
  using enum absl::StatusCode;
  EXPECT_THAT(codes, testing::ElementsAre(kOk, testing::Ne(kOk), kOk));
  EXPECT_EQ(Do(ListJobs, "", JobFilter{.most = 9}).size(), 2);
}

INSTANTIATE_TEST_SUITE_P(Each, Contract, testing::ValuesIn(Locations()), [](const auto& test) {
  return test.param == "file" ? "Sqlite" : "Postgres";
});

}  // namespace
}  // namespace harmonium::store
