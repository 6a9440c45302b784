// The use cases, with no gRPC: this program doesn't link it.

#include "server/service/embedded.h"

#include "gmock/gmock.h"
#include "server/service/files/filled_table.h"
#include "server/service/files/solution_file.h"

namespace harmonium::service {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kSquare = "name,x,y\na,0,0\nb,0,3\nc,4,3\nd,4,0\n";

v1::SolveRequest RequestFor(const std::string& name, const std::string& text) {
  v1::SolveRequest request;
  request.mutable_problem()->mutable_file()->set_name(name);
  request.mutable_problem()->mutable_file()->set_text(text);
  return request;
}

absl::StatusOr<v1::Result> ResultOf(const v1::SolveRequest& request) {
  v1::Result result;
  absl::Status status = Embedded(1).Solve(
      request, [&](v1::SolveResponse& response) { result = response.result(); }, {});
  if (!status.ok()) return status;
  return result;
}

TEST(Embedded, AResultSaysWhatItIs) {
  const auto about = [](const std::string& name, const std::string& text) {
    const v1::Result result = ResultOf(RequestFor(name, text)).value();
    return result.family() + " " + result.objective_name() + " " + result.objective_unit();
  };
  EXPECT_EQ(about("a.CSV.gz", kSquare), "tour length ");
  EXPECT_EQ(about("a.csv", "latitude,longitude\n1,2\n3,4\n5,1\n"), "tour length km");
  EXPECT_EQ(about("a.mc", "2 1\n1 2 1\n"), "quadratic cut ");
  EXPECT_EQ(about("a.col", "p edge 2 1\ne 1 2\n"), "constraints colours ");
  EXPECT_EQ(about("a.cnf", "p cnf 1 1\n1 0\n"), "constraints objective ");
  EXPECT_EQ(about("a.uai", "MARKOV 1 2 1 1 0 2 1 2"), "completion harmony ");
  EXPECT_THAT(ResultOf(RequestFor("a.txt", kSquare)).status().ToString(),
              HasSubstr("a.txt doesn't tell the format"));
}

TEST(Embedded, CoordinatesComeOnlyOnRequest) {
  v1::SolveRequest request = RequestFor("a.csv", kSquare);
  request.mutable_problem()->mutable_file()->set_open(true);
  EXPECT_TRUE(ResultOf(request)->tour().open());
  EXPECT_EQ(ResultOf(request)->tour().x_size(), 0);
  request.mutable_options()->set_with_coordinates(true);
  const v1::TourDetails details = ResultOf(request)->tour();
  EXPECT_THAT(details.x(), ElementsAre(0, 0, 4, 4));
  EXPECT_THAT(details.y(), ElementsAre(0, 3, 3, 0));
}

TEST(Embedded, EverySolutionFileIsAWarmStart) {
  v1::SolveRequest request = RequestFor("a.csv", kSquare);
  const v1::Result result = ResultOf(request).value();
  for (const char* name : {"route.csv", "route.tour"}) {
    request.set_warm_start_file(SolutionFile(request.problem().file(), result, name).value());
    const v1::Result again = ResultOf(request).value();
    EXPECT_EQ(again.objective(), 14);
    EXPECT_EQ(again.notes_size(), result.notes_size());
  }
  request.set_warm_start_file("name\na\nelsewhere\n");
  EXPECT_THAT(ResultOf(request).status().ToString(), HasSubstr("warm_start_file: \"elsewhere\""));
  request.mutable_warm_start()->add_values(0);
  EXPECT_THAT(ResultOf(request).status().ToString(), HasSubstr("not both"));
}

TEST(Embedded, AStoppedCallHasHeardWhatItIsAbout) {
  std::string stops = "x,y\n";
  for (int k = 0; k < 200; ++k)
    stops += std::to_string(k * k % 101) + "," + std::to_string(k) + "\n";
  v1::SolveRequest request = RequestFor("a.csv", stops);
  request.mutable_options()->mutable_time_limit()->set_seconds(3600);
  request.mutable_options()->set_progress_solutions(true);
  const std::stop_source stop;
  v1::Result about;
  const auto take = [&](v1::SolveResponse& response) {
    about.MergeFrom(response.progress().about());
    if (response.progress().has_solution()) stop.request_stop();
  };
  EXPECT_TRUE(absl::IsCancelled(Embedded(1).Solve(request, take, stop.get_token())));
  EXPECT_TRUE(about.has_tour());
  EXPECT_EQ(about.objective_name(), "length");
}

TEST(Embedded, ANumberIsWrittenAsItsColumnHasIt) {
  v1::CompleteRequest request;
  std::string examples = "size;price\n";
  for (int k = 0; k < 200; ++k)
    examples += (k < 100 ? "small;" : "large;") + std::to_string(k) + ",25 €\n";
  request.mutable_model()->mutable_file()->set_name("examples.txt");
  request.mutable_model()->mutable_file()->set_text(examples);
  const std::string query = "size;price\r\n\r\n\"small\" ;3,50 €\r\nlarge;";
  request.mutable_file()->set_name("query.csv");
  request.mutable_file()->set_text(query);
  const v1::CompleteResponse response = Embedded(1).Complete(request).value();
  const std::string& text = response.completions(1).features(0).estimate().text();
  EXPECT_THAT(text, testing::MatchesRegex("1[0-9][0-9],[0-9]+ €"));
  EXPECT_EQ(FillTable(query, response, /*confidence=*/false)->text, query + text + "\n");
}

}  // namespace
}  // namespace harmonium::service
