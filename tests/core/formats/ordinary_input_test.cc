// Files as people write them, which each mean one thing, and those that could mean two.

#include <string>

#include "core/base/text.h"
#include "core/formats/readers.h"
#include "tests/support/runs.h"

namespace harmonium::formats {
namespace {

using testing::Contains;
using testing::HasSubstr;

class OrdinaryInput : public testing::Test {
 protected:
  ModelOrError Parse(std::string_view format, std::string_view text,
                     const RouteChoices& route = {}) {
    checkpoint_ = {};
    return Read(format, text, checkpoint_, route);
  }
  double Best(std::string_view format, std::string_view text) {
    const ModelOrError model = Parse(format, text);
    EXPECT_EQ(model.status(), absl::OkStatus()) << text;
    return model.ok() ? ObjectiveOf(Solve(*model)) : kInfinity;
  }
  const std::vector<std::string>& notes() const { return checkpoint_.notes(); }

 private:
  Checkpoint checkpoint_;
};

// The three round trips are a b c d at 37, a b d c at 29, and a c b d at 32.
TEST_F(OrdinaryInput, ALegWithNoDistanceIsNeverUsed) {
  for (const std::string none : {"inf", "Inf", "∞", "NaN", "null", "NA", "#N/A", "-", ""}) {
    const std::string rows =
        absl::StrCat("a,0,", none, ",4,11\nb,", none, ",0,9,8\nc,4,9,0,10\nd,11,8,10,0\n");
    EXPECT_EQ(Best("matrix", ",a,b,c,d\n" + rows), 32) << none;
    EXPECT_THAT(notes(), Contains(HasSubstr("never used")));
    EXPECT_EQ(Best("matrix", rows), 32) << none;
  }
  EXPECT_EQ(Best("matrix", "0,inf,4,11\n7,0,9,8\n4,9,0,10\n11,8,10,0"), 29);
  EXPECT_THAT(Parse("matrix", "0,7,4,11\n7,0,9,8\n4,9,0,10\n11,8").status(),
              IsRefusal("line 4: the row is too short"));
}

TEST_F(OrdinaryInput, AStopThatIsCutOffIsNamed) {
  const std::string island = ",a,b,c,isle\na,0,1,1,inf\nb,1,0,1,inf\nc,1,1,0,inf\nisle,1,1,1,0";
  EXPECT_EQ(Solve(Parse("matrix", island).value()).verdict, Verdict::kInfeasible);
  EXPECT_THAT(notes(), Contains(HasSubstr(R"(from "a" to "isle")")));
  EXPECT_EQ(Solve(Parse("matrix", island, {.open = true}).value()).verdict, Verdict::kOptimal);
  const std::string pier = ",a,b,c,pier\na,0,1,1,1\nb,1,0,1,inf\nc,1,1,0,inf\npier,1,inf,inf,0";
  EXPECT_EQ(Solve(Parse("matrix", pier).value()).verdict, Verdict::kInfeasible);
  EXPECT_THAT(notes(), Contains(HasSubstr(R"("pier" has a usable leg to only one)")));
}

TEST_F(OrdinaryInput, HalfAMatrixIsMirroredIfBlankAndRefusedIfZero) {
  for (const char* text :
       {"0\n7,0\n4,9,0\n11,8,10,0", "0,7,4,11\n,0,9,8\n,,0,10\n,,,0",
        ",a,b,c,d\na,,,,\nb,7,,,\nc,4,9,,\nd,11,8,10,", "0\n7 0\n4 9 0\n11 8 10 0",
        "a,0\nb,7,0\nc,4,9,0\nd,11,8,10,0", ",a,b,c,d\nc,,,0,10\na,0,7,4,11\nd,,,,0\nb,,0,9,8"}) {
    EXPECT_EQ(Best("matrix", text), 29);
    EXPECT_THAT(notes(), Contains(HasSubstr("same both ways")));
  }
  EXPECT_THAT(Parse("matrix", "7\n4,9\n11,8,10").status(), IsRefusal("needs its diagonal"));
  EXPECT_THAT(Parse("matrix", "0,7,4\n0,0,9\n0,0,0").status(), IsRefusal("triangle is all zeros"));
  EXPECT_THAT(Parse("matrix", "0,0,2\n1,0,4\n0,0,0").status(), IsRefusal("triangle is all zeros"));
  EXPECT_EQ(Best("matrix", "0,1,-\n-,0,2\n4,-,0"), 7);
  EXPECT_EQ(Best("matrix", "NA,0,1,2\nEU,1,0,3\nAS,2,3,0"), 6);
}

TEST_F(OrdinaryInput, NumbersThatMayBeNamesAreAskedAbout) {
  const auto table = [](const char* corner, std::array<int, 4> id) {
    return absl::StrCat(corner, ",", id[0], ",", id[1], ",", id[2], ",", id[3], "\n", id[0],
                        ",0,7,4,11\n", id[1], ",7,0,9,8\n", id[2], ",4,9,0,10\n", id[3],
                        ",11,8,10,0\n");
  };
  for (const auto& ids :
       {std::array{1, 2, 3, 4}, {503, 501, 502, 504}, {10115, 20095, 50667, 80331}}) {
    EXPECT_THAT(Parse("matrix", table("0", ids)).status(), IsRefusal("names or distances"));
    EXPECT_EQ(Best("matrix", table("", ids)), 29);
  }
  EXPECT_EQ(Parse("matrix", table("0", {6, 5, 8, 7})).value()->size(), 5);
  EXPECT_THAT(notes(), Contains(HasSubstr("taken for distances")));
  EXPECT_EQ(Best("matrix", "0,1,2,3,4\n1,0,1,2,3\n2,1,0,1,2\n3,2,1,0,1\n4,3,2,1,0"), 8);
  for (const char* text :
       {",W,X,Y\nw,0,1,2\nx,1,0,3\ny,2,3,0", "w,x,y,z\n0,3,4,5\n3,0,6,7\n4,6,0,8\n5,7,8,0"})
    EXPECT_THAT(Parse("points", text).status(), IsRefusal("format matrix"));
}

TEST_F(OrdinaryInput, AMatrixMayBeLinedUpWithSpaces) {
  EXPECT_EQ(Best("matrix", "# km\r\n 0.0  7.0  4.0 1.1e1\r\n 7 0 9 8\r\n4 9 0 10\r\n11 8 10 0\r\n"),
            29);
  EXPECT_EQ(
      Best("matrix", "   a  b  c  d\na  0  7  4 11\nb  7  0  9  8\nc  4  9  0 10\nd 11  8 10  0\n"),
      29);
}

TEST_F(OrdinaryInput, DegreesMayHaveMinutesAndHemispheres) {
  const double plain = Best("points", "lat;lon\n-33.5;18.25\n40.7525;-74\n");
  for (const char* rows : {"33°30′S;18°15′E\n40°45′09″N;74°W", "33.5 S;18.25 e\nN 40 45.15;W74",
                           "-33,5°;18°15'\n40°45'9\";-74:00:00"})
    EXPECT_NEAR(Best("points", absl::StrCat("lat;lon\n", rows)), plain, 1e-6) << rows;
  EXPECT_THAT(Parse("points", "lat,lon\n18°E,33°S").status(), IsRefusal("is a longitude"));
  for (const char* cell : {"-33 S", "33°75′N", "33.5°10′"})
    EXPECT_THAT(Parse("points", absl::StrCat("lat,lon\n", cell, ",1")).status(),
                IsRefusal("line 2"));
}

TEST_F(OrdinaryInput, ColumnsThatATourIgnoresAreNamed) {
  EXPECT_EQ(
      Best("points",
           "name,part,x,y,opens\n\"Mill, east\",5\" pipe,0,0,08:00\nDock,\"6\"\" pipe\",3,4,09:00"),
      10);
  EXPECT_THAT(notes(),
              testing::ElementsAre(HasSubstr(R"(ignores the columns "part" and "opens")")));
  EXPECT_EQ(Best("points", "name,x,y\na,0,0\nb,3,4"), 10);
  EXPECT_THAT(notes(), testing::IsEmpty());
}

TEST_F(OrdinaryInput, TsplibNodesMayCountFromZero) {
  const std::string head =
      "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\nFIXED_EDGES_SECTION\n0 2\n-1\nNODE_COORD_SECTION\n";
  EXPECT_EQ(Best("tsplib", head + "3 0 4\n1 3 0\n2 3 4\n0 0 0"), 16);
  EXPECT_THAT(Parse("tsplib", head + "3 0 4\n1 3 0\n4 3 4\n0 0 0").status(),
              IsRefusal("from 0 to 3"));
  EXPECT_THAT(Parse("tsplib", head + "3 0 4\n1 3 0\n4 3 4\n2 0 0").status(),
              IsRefusal("isn't listed"));
}

TEST_F(OrdinaryInput, SmallLibertiesAreRead) {
  EXPECT_NEAR(Best("uai", "MARKOV # kind\n1\n2# size\n1\n1 0\n# table\n2 0.25 0.75 # last"),
              std::log(0.75), 1e-12);
  EXPECT_EQ(Best("wcnf", "p wcnf 1 3 2.5\n0.5 1 0\n1.25 -1 0\n2.5 1 0"), 1.25);
  EXPECT_EQ(Best("wcnf", "c nothing to do\n"), 0);
  EXPECT_EQ(Solve(Parse("cnf", "p cnf 1 2\n1 0\n-1").value()).verdict, Verdict::kInfeasible);
  EXPECT_THAT(notes(), Contains(HasSubstr("no closing 0")));
  EXPECT_THAT(Parse("wcnf", "h 1 2\n3 -1\n4 -2").status(), IsRefusal("each must end with 0"));
  for (const auto& [row, least] : {std::pair("+1 x1 +2 x2 > 1", 2),
                                   {"+1 x1 +2 x2 ≥3", 3},
                                   {"-1 x1 -2 x2 < -2.5", 3},
                                   {"-1 x1≤-1", 1}})
    EXPECT_EQ(Best("opb", absl::StrCat("min: +1 x1 +2 x2;\n", row, ";")), least);
}

TEST(Quoted, IsValidTextWhateverItIsGiven) {
  for (std::string text; text.size() < 8; text += 'x') {
    for (const char* letter : {"ж", "語", "😀", "\xFF", "\xE8\xAA"}) {
      std::string longer = text;
      while (longer.size() < 60) longer += letter;
      EXPECT_TRUE(IsUtf8(Quoted(longer)));
      EXPECT_EQ(Quoted(longer).contains(letter), IsUtf8(letter));
    }
  }
}

}  // namespace
}  // namespace harmonium::formats
