#include <future>
#include <thread>

#include "core/anneal/random.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/security/credentials.h"
#include "harmonium/v1/service.grpc.pb.h"
#include "tests/support/service.h"

namespace harmonium {
namespace {

using std::chrono::milliseconds;
using testing::ElementsAre;

class SolveTest : public ServiceTest {
 protected:
  // A problem that no search can prove.
  static v1::SolveRequest Hard(const std::string& options, uint32_t size = 300) {
    v1::SolveRequest request = Request("options {" + options + "}");
    v1::QuadraticProblem& problem = *request.mutable_problem()->mutable_quadratic();
    problem.set_form(v1::QuadraticProblem::FORM_MAX_CUT);
    problem.set_variable_count(size);
    Random random(1);
    for (uint32_t t = 0; t < 5 * size; ++t) {
      problem.add_rows(random.Below(size));
      problem.add_columns(random.Below(size));
      problem.add_weights(1);
    }
    return request;
  }

  static v1::SolveRequest Endless() {
    return Hard(
        "time_limit { seconds: 3600 } progress_solutions: true progress_interval { nanos: 1 }");
  }

  // Starts an endless job, and returns once it has an answer.
  std::future<absl::StatusOr<v1::Result>> Occupy(const std::stop_source& stop) {
    auto running = std::make_shared<std::promise<void>>();
    std::future<void> has_answer = running->get_future();
    CallOptions call{.stop = stop.get_token()};
    call.on_progress = [running](const v1::Progress& progress) mutable {
      if (running != nullptr && progress.has_solution())
        std::exchange(running, nullptr)->set_value();
    };
    auto result =
        std::async(std::launch::async, [this, call] { return client_.Solve(Endless(), call); });
    has_answer.wait();
    return result;
  }
};

TEST_F(SolveTest, AnswersInTheCallersNamesAndSense) {
  const v1::Result result = Call(R"(
      problem { quadratic { form: FORM_MAX_CUT names: ["a", "b", "c"] rows: [0, 1] columns: [1, 2]
                            weights: [2, 3] clamped_variables: 0 clamped_values: 1 } }
      options { seed: 0 solution_count: 2 })")
                                .value();
  EXPECT_EQ(result.status(), v1::STATUS_OPTIMAL);
  EXPECT_EQ(result.stop_reason(), v1::STOP_REASON_PROOF);
  EXPECT_EQ(result.objective(), 5);
  EXPECT_EQ(result.seed(), 0);
  EXPECT_THAT(result.solution().values(), ElementsAre(1, 0, 1));
  EXPECT_THAT(result.solution().labels(), ElementsAre("a=1", "b=0", "c=1"));
  EXPECT_EQ(result.alternatives().at(0).objective(), 3);
}

TEST_F(SolveTest, DenseSparseAndJsonGiveTheSameProblem) {
  for (
      const char* problem : {
          "quadratic { form: FORM_QUBO matrix: [-1, -1, -3, 2] }",
          "quadratic { form: FORM_QUBO linear: [-1, 2] rows: 0 columns: 1 weights: -4 }",
          R"(file { format: "json" text: '{"quadratic": {"form": "FORM_QUBO", "matrix": [-1, -4, 0, 2]}}' })",
      }) {
    EXPECT_EQ(Call(std::string("problem {") + problem + "}").value().objective(), -3) << problem;
  }
}

TEST_F(SolveTest, RefusalsCarryTheFieldsPath) {
  const std::string valid = "problem { quadratic { form: FORM_ISING variable_count: 2 } }";
  for (
      const auto& [request, message] : std::vector<std::pair<std::string, std::string>>{
          {"", "problem.kind: no problem"},
          {"problem { quadratic {} }", "problem.quadratic.form"},
          {"problem { quadratic { form: FORM_QUBO rows: 0 } }", "problem.quadratic.weights: has 0"},
          {"problem { quadratic { form: FORM_QUBO matrix: [1, 2, 3] } }", "matrix: has 3 entries"},
          {"problem { quadratic { form: FORM_QUBO matrix: [1, 2, nan, 4] } }", "matrix[2]"},
          {"problem { quadratic { form: FORM_HOPFIELD matrix: [0, 2, 0, 0] } }", "(0, 1) is 2"},
          {"problem { quadratic { form: FORM_QUBO clamped_values: 1 } }", "clamped_values: has 1"},
          {R"(problem { file { format: "maxcut" data: "2 1\n1 2 \377" } })",
           "problem.file: line 2"},
          {R"(problem { file { format: "json" text: '{"quadratik": {}}' } })", "quadratik"},
          {R"(problem { file { format: "json" text: '{"quadratic": {\n"linear": [1, null]}}' } })",
           "line 2: a list holds null"},
          {R"(problem { file { format: "json" text: '{"quadratic": {"matrix": [[1, 2, 3], [4]]}}' } })",
           "rows differ in length"},
          {R"(problem { file { format: "json" text: '{"quadratic": {"offset": 9007199254740993}}' } })",
           "too large to hold exactly"},
          {valid + "warm_start { values: [0, 10] }", "warm_start.values[0]"},
          {valid + "options { time_limit { seconds: -1 } }", "options.time_limit"},
          {valid + "options { work_limit: 0 }", "options.work_limit"},
          {valid + "options { target: nan }", "options.target"},
          {valid + "options { threads: 65 }", "options.threads"},
          {valid + "options { method: 99 }", "options.method"},
          {valid + "options { method: METHOD_SAMPLING }", "options.dynamics.temperatures"},
          {valid + "options { dynamics { sweeps: 5 } }", "options.dynamics: applies only"},
      }) {
    EXPECT_THAT(Call(request).status(), IsRefusal(message));
  }
}

TEST_F(SolveTest, ProgressIsOrderedAndEndsAtTheResult) {
  std::vector<v1::Progress> seen;
  const CallOptions call{.on_progress = [&](const v1::Progress& p) { seen.push_back(p); }};
  const v1::Result result =
      client_.Solve(Hard("work_limit: 60 progress_interval { nanos: 1 }"), call).value();
  ASSERT_GE(seen.size(), 2);
  EXPECT_TRUE(std::ranges::is_sorted(seen, {}, &v1::Progress::sequence));
  EXPECT_TRUE(std::ranges::is_sorted(seen, std::greater(), &v1::Progress::best_energy));
  EXPECT_EQ(seen.back().best_objective(), result.objective());
  EXPECT_EQ(seen.back().best_energy(), -result.objective());
  EXPECT_GT(seen.back().temperature(), 0);
}

TEST_F(SolveTest, ThePickedSeedRepeatsTheRunUnderLoad) {
  v1::SolveRequest request = Hard("work_limit: 20 threads: 2", 3000);
  const v1::Result first = client_.Solve(request).value();
  std::stop_source stop;
  auto load = Occupy(stop);
  request.mutable_options()->set_seed(first.seed());
  const v1::Result second = client_.Solve(request).value();
  stop.request_stop();
  load.wait();
  EXPECT_EQ(first.solution().SerializeAsString(), second.solution().SerializeAsString());
}

TEST_F(SolveTest, StoppingKeepsTheBestSoFarAndFreesTheWorker) {
  std::stop_source stop;
  auto running = Occupy(stop);
  stop.request_stop();
  const v1::Result result = running.get().value();
  EXPECT_EQ(result.stop_reason(), v1::STOP_REASON_CANCELLED);
  EXPECT_EQ(result.solution().values_size(), 300);
  EXPECT_EQ(client_.Solve(Hard("work_limit: 101 target: 1")).value().stop_reason(),
            v1::STOP_REASON_TARGET);
}

TEST_F(SolveTest, ADeadlineGetsAnAnswerUnlessTheCallIsStillQueued) {
  const v1::Result result = client_.Solve(Endless(), {.timeout = milliseconds(2000)}).value();
  EXPECT_EQ(result.stop_reason(), v1::STOP_REASON_DEADLINE);
  EXPECT_EQ(result.status(), v1::STATUS_FEASIBLE);

  std::stop_source stop;
  auto load = Occupy(stop);
  EXPECT_TRUE(
      absl::IsDeadlineExceeded(client_.Solve(Endless(), {.timeout = milliseconds(150)}).status()));
  stop.request_stop();
  load.wait();
}

TEST_F(SolveTest, AFullQueueRefusesAndShutdownAnswersEveryCall) {
  auto running = Occupy(std::stop_source());
  auto waiting = std::async(std::launch::async, [&] { return client_.Solve(Endless()); });
  while (server_->stats().queued == 0) std::this_thread::yield();
  EXPECT_TRUE(absl::IsResourceExhausted(client_.Solve(Endless()).status()));
  server_->Shutdown();
  const v1::Result result = running.get().value();
  EXPECT_EQ(result.stop_reason(), v1::STOP_REASON_SHUTDOWN);
  EXPECT_EQ(result.status(), v1::STATUS_FEASIBLE);
  EXPECT_TRUE(absl::IsUnavailable(waiting.get().status()));
}

TEST_F(SolveTest, AJobRunsToItsEndThoughNobodyReads) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 64);
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  const auto stub = v1::SolverService::NewStub(
      grpc::CreateCustomChannel(address_, grpc::InsecureChannelCredentials(), arguments));
  grpc::ClientContext context;
  const auto stream = stub->Solve(&context, Hard("work_limit: 100 progress_interval { nanos: 1 }"));
  while (server_->stats().work < 100 || server_->stats().busy_workers > 0)
    std::this_thread::yield();
  int messages = 0;
  v1::SolveResponse last;
  for (v1::SolveResponse response; stream->Read(&response); ++messages) last = response;
  EXPECT_TRUE(stream->Finish().ok());
  EXPECT_EQ(last.result().stop_reason(), v1::STOP_REASON_WORK_LIMIT);
  EXPECT_LT(messages, 20);
}

TEST_F(SolveTest, LargeMessagesPassBothWays) {
  v1::SolveRequest request =
      Request("problem { quadratic { form: FORM_QUBO } } options { work_limit: 1 }");
  for (int i = 0; i < 3000; ++i) {
    request.mutable_problem()->mutable_quadratic()->add_names(std::string(3000, 'x') +
                                                              std::to_string(i));
  }
  EXPECT_GT(client_.Solve(request).value().ByteSizeLong(), 8 << 20);
}

}  // namespace
}  // namespace harmonium
