#include <string>

#include "core/formats/readers.h"
#include "tests/support/runs.h"

namespace harmonium::formats {
namespace {

ModelOrError ParseQuadratic(std::string_view format, std::string_view text) {
  Checkpoint checkpoint;
  return Read(format, text, checkpoint);
}

TEST(MaxCutFormat, ReadsTheSameGraphHoweverItIsSaved) {
  for (const char* text : {
           "3 2\n1 2 4\n2 3 -1.5\n",
           "3 2\r\n1 2 4\r\n2 3 -1.5\r\n",
           "3 2\r1 2 4\r2 3 -1.5",
           "\uFEFF3 2 \n\n\t1\t2\t+4\n  \n2 3 -15e-1",
           "# a title\n% and a note\n3 2\n1.0 2.0 4.0\n002 3 -1.5\n\n",
       }) {
    const auto model = ParseQuadratic("maxcut", text).value();
    EXPECT_EQ(model->Evaluate({0, 1, 0}).energy, -2.5) << text;
    EXPECT_EQ(model->Evaluate({0, 1, 1}).energy, -4) << text;
  }
}

TEST(MaxCutFormat, RefusalsNameTheLineAndTheCause) {
  const auto refusal = [](std::string_view text) {
    return ParseQuadratic("maxcut", text).status();
  };
  EXPECT_THAT(refusal(""), IsRefusal("empty"));
  EXPECT_THAT(refusal("2000000000 1\n1 2 1\n"), IsRefusal("line 1: the header's variable count"));
  EXPECT_THAT(refusal("3 60000000\n1 2 1\n"), IsRefusal("ends after 1 rows"));
  EXPECT_THAT(refusal("3 1\n1 2 1\n2 3 1\n"), IsRefusal("line 3: there are more rows"));
  EXPECT_THAT(refusal("1 2 1\n2 3 1\n"), IsRefusal("line 1: the header should be two numbers"));
  EXPECT_THAT(refusal("3 1\r\n\r\n0 2 1\r\n"), IsRefusal("line 3: the first index must be"));
  EXPECT_THAT(refusal("3 1\n1 4 1\n"), IsRefusal("from 1 to 3, not 4"));
  EXPECT_THAT(refusal("3 1\n1 2\n"), IsRefusal("line 2: the weight is missing"));
  EXPECT_THAT(refusal("3 1\n1 2 nan\n"), IsRefusal("\"nan\" is not a finite number"));
  EXPECT_THAT(refusal("3 1\n1 2 1,5\n"), IsRefusal("write decimals with a point"));
  EXPECT_THAT(refusal("3 1\n1 2 1 7\n"), IsRefusal("unexpected \"7\""));
  EXPECT_THAT(refusal("3 1\n1 2 9007199254740993\n"), IsRefusal("too large to hold exactly"));
  EXPECT_THAT(refusal(std::string("\xFF\xFE"
                                  "3\0",
                                  4)),
              IsRefusal("UTF-8"));
}

TEST(BiqMacFormat, AnOffDiagonalEntryStandsForBothTriangles) {
  EXPECT_EQ(ParseQuadratic("biqmac", "2 2\n1 1 -3\n1 2 5\n").value()->Evaluate({1, 1}).energy, 7);
}

TEST(QuboFormat, ReadsQbsolvFiles) {
  const auto model =
      ParseQuadratic("qubo", "c note\nP QUBO 0 4 2 1\n0 0 -3\n3 3 1\nc couplers\n0 3 5\n").value();
  EXPECT_EQ(model->Evaluate({1, 0, 0, 1}).energy, 3);
  EXPECT_THAT(ParseQuadratic("qubo", "0 0 1\n").status(), IsRefusal("line 1: expected the header"));
  EXPECT_THAT(ParseQuadratic("qubo", "p qubo 0 4 2 1\n0 0 -3\n").status(), IsRefusal("declares 3"));
}

TEST(Formats, AnUnknownNameListsTheKnownOnes) {
  EXPECT_THAT(ParseQuadratic("rudy", "").status(), IsRefusal("maxcut, biqmac"));
}

TEST(Formats, ALongReadCanBeInterrupted) {
  std::string text = "2 200000\n";
  for (int row = 0; row < 200'000; ++row) text += "1 2 1\n";
  Checkpoint checkpoint([] { return absl::CancelledError(); });
  EXPECT_TRUE(absl::IsCancelled(Read("maxcut", text, checkpoint).status()));
}

}  // namespace
}  // namespace harmonium::formats
