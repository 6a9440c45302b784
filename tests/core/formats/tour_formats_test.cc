#include <string>

#include "core/formats/readers.h"
#include "tests/support/runs.h"

namespace harmonium::formats {
namespace {

using testing::ElementsAre;

ModelOrError ParseTour(std::string_view format, std::string_view text,
                       const RouteChoices& route = {}) {
  Checkpoint checkpoint;
  return Read(format, text, checkpoint, route);
}

double Leg(const std::string& type, const std::string& first, const std::string& second) {
  const std::string text = "TYPE: TSP\nDIMENSION : 2\nEDGE_WEIGHT_TYPE:" + type +
                           "\nNODE_COORD_SECTION\n2 " + second + "\n1 " + first;
  return ParseTour("tsplib", text).value()->Evaluate({0, 1}).energy / 2;
}

TEST(Tsplib, EachWeightTypeHasItsOwnRounding) {
  EXPECT_EQ(Leg("EUC_2D", "0 0", "2.5 0"), 3);
  EXPECT_EQ(Leg("EUC_2D", "0 0", "1 1"), 1);
  EXPECT_EQ(Leg("EUC_3D", "0 0 0", "2 3 6"), 7);
  EXPECT_EQ(Leg("CEIL_2D", "0 0", "1 1"), 2);
  EXPECT_EQ(Leg("MAN_2D", "0 0", "1.3 -1.3"), 3);
  EXPECT_EQ(Leg("MAN_3D", "0 0 0", "1 2 3"), 6);
  EXPECT_EQ(Leg("MAX_2D", "0 0", "1.6 -4.4"), 4);
  EXPECT_EQ(Leg("MAX_3D", "0 0 0", "1 2 3e0"), 3);
  EXPECT_EQ(Leg("ATT", "0 0", "10 0"), 4);
  // 0.30 is thirty minutes, and 6378.388 km · π / 180 is 111.3 km.
  EXPECT_EQ(Leg("GEO", "-0.30 0", "0.30 0"), 112);
}

TEST(Tsplib, EveryMatrixLayoutGivesTheSameDistances) {
  for (const auto& [layout, weights] : std::vector<std::pair<std::string, std::string>>{
           {"FULL_MATRIX", "9 1 2 4\n1 9 8 16 2 8\n9 32\n4 16 32 9"},
           {"UPPER_ROW", "1 2 4 8 16 32"},
           {"LOWER_COL", "1 2 4 8 16 32"},
           {"LOWER_ROW", "1 2 8 4 16 32"},
           {"UPPER_COL", "1 2 8 4 16 32"},
           {"UPPER_DIAG_ROW", "0 1 2 4 0 8 16 0 32 0"},
           {"LOWER_DIAG_COL", "0 1 2 4 0 8 16 0 32 0"},
           {"LOWER_DIAG_ROW", "0 1 0 2 8 0 4 16 32 0"},
           {"upper_diag_col", "0 1 0 2 8 0 4 16 32 0"},
       }) {
    const auto model =
        ParseTour("tsplib", "DIMENSION: 4\r\nEDGE_WEIGHT_TYPE: EXPLICIT\r\nEDGE_WEIGHT_FORMAT: " +
                                layout + " \r\nEDGE_WEIGHT_SECTION\r\n" + weights + "\r\n EOF\r\n")
            .value();
    EXPECT_EQ(model->Evaluate({0, 1, 2, 3}).energy, 1 + 8 + 32 + 4) << layout;
    EXPECT_EQ(model->Evaluate({0, 2, 1, 3}).energy, 2 + 8 + 16 + 4) << layout;
  }
}

TEST(Tsplib, FixedEdgesAreRequiredAndFaultsAreNamed) {
  const std::string header = "DIMENSION: 4\nEDGE_WEIGHT_TYPE: MAN_2D\n";
  const std::string nodes = "NODE_COORD_SECTION\n1 0 0\n2 0 1\n3 1 1\n4 1 0\n";
  EXPECT_EQ(ObjectiveOf(Solve(
                ParseTour("tsplib", header + "FIXED_EDGES_SECTION\n1 3\n-1\n" + nodes).value())),
            6);
  EXPECT_THAT(ParseTour("tsplib", header + nodes + "5 2 2").status(),
              IsRefusal("line 8: expected a keyword"));
  EXPECT_THAT(ParseTour("tsplib", header + nodes.substr(0, 37) + "EOF\n\n\n\n").status(),
              IsRefusal("fewer than the 4 nodes"));
  EXPECT_THAT(ParseTour("tsplib", header).status(), IsRefusal("no NODE_COORD_SECTION"));
  EXPECT_THAT(ParseTour("tsplib", "DIMENSION: 2000000000\n").status(),
              IsRefusal("line 1: DIMENSION"));
  EXPECT_THAT(ParseTour("tsplib", "EDGE_WEIGHT_TYPE: XRAY1\n").status(),
              IsRefusal("\"XRAY1\" is not supported"));
  EXPECT_THAT(ParseTour("tsplib", "TYPE: CVRP\n").status(), IsRefusal("CVRP"));
}

TEST(PointsFormat, ReadsATableHoweverASpreadsheetSavesIt) {
  for (const char* text : {
           "name,x,y\na,0,0.5\nb,3000,4000.5\n",
           "\xEF\xBB\xBFName;X;Y\r\na;0;0,5\r\nb;3.000;4.000,5\r\n;;\r\n",
           "Stops by x, y,,\n\n,,\nY (m),Note,X (m),City\n0.5,\"late, "
           "\"\"or\"\"\nnever\",0,a\n\"4,000.5\",,\"3,000\",b",
           "name,x,y,z score,Lat,Long note\na,0,0.5,9,1,5\" pipe\nb,3000,4000.5,0,2,\n",
           "sep=;\nid;name;x;y\n7;a;0;0.5\n7;b;3000;4000.5\n",
           "\tx_coord\ty_coord\r a \t0\t0,5\rb\t3 000\t4 000,5\r",
       }) {
    const ModelOrError model = ParseTour("points", text);
    ASSERT_TRUE(model.ok()) << text << model.status();
    EXPECT_EQ((*model)->Evaluate({0, 1}).energy, 10'000) << text;
    EXPECT_THAT((*model)->Labels({1, 0}), ElementsAre("b", "a")) << text;
  }
  EXPECT_NEAR(
      ParseTour("points", "LNG;Lat\n10,000;0\n10,000;1,000\n").value()->Evaluate({0, 1}).energy,
      222.39, 0.01);
}

TEST(PointsFormat, RefusalsNameTheLineAndTheCause) {
  const auto refusal = [](std::string_view text) { return ParseTour("points", text).status(); };
  EXPECT_THAT(refusal("1,2\n3,4\n"), IsRefusal("no header row"));
  EXPECT_THAT(refusal("x,y\n\n1,\n"), IsRefusal("line 3: column \"y\" is empty"));
  EXPECT_THAT(refusal("x,y\n1,2\n1,north\n"), IsRefusal("line 3: column \"y\": \"north\""));
  EXPECT_THAT(refusal("x,y\n1,5,2,5\n"), IsRefusal("line 2: has more cells"));
  EXPECT_THAT(refusal("x;y\n1.234;5\n"), IsRefusal("decimals or thousands"));
  EXPECT_THAT(refusal("x;y\n1.5;2,5\n"), IsRefusal("both decimal points and decimal commas"));
  EXPECT_THAT(refusal("name,x,y\na,1,2\nb,3,4\nTotal,4,6\n"),
              IsRefusal("line 4: looks like a row of totals"));
  EXPECT_THAT(refusal("x,y,n\n0,0,\"big\" shop\n3,0,ok\n3,4,\"x\"\n"),
              IsRefusal("line 2: a quotation mark"));
  EXPECT_THAT(refusal("lat,lon\n120,30\n"), IsRefusal("not from -90 to 90"));
  EXPECT_THAT(refusal("name;x;y\na;1,5;2\nb;3;4\nSumme;4,5;6\n"), IsRefusal("totals"));
  EXPECT_THAT(refusal("name,x,y\na,1,2\nb,4,4\nAverage,2.5,3\n"), IsRefusal("totals"));
  EXPECT_THAT(refusal("name,x,y\na,1,2\nb,3,4\nTotal,2,3\n"), absl::OkStatus());
  EXPECT_THAT(refusal("name,x,y\na,1,2\nb,3,4\nTotal Garage,4,6\n"), absl::OkStatus());
  EXPECT_THAT(refusal("name,x,y\n"), IsRefusal("no stops"));
  EXPECT_THAT(refusal("name,x,y\nK\xF6ln,1,2\n"), IsRefusal("line 2: the name is not UTF-8"));
  EXPECT_THAT(refusal("name,x,y\na,1,2\n\"b,3,4\n"), IsRefusal("line 3: a quotation mark"));
  EXPECT_THAT(refusal("from lat,from lon,to lat,to lon\n1,2,3,4\n"), IsRefusal("same coordinate"));
}

TEST(PointsFormat, StopsThatShareANameAreToldApart) {
  const auto model =
      ParseTour("points", "name,x,y\nDepot,0,0\nShop,1,2\nShop,3,4\nBar,5,6\nDepot,0,0\n");
  EXPECT_THAT(model.value()->Labels({0, 1, 2, 3, 4}),
              ElementsAre("Depot", "Shop (1 2)", "Shop (3 4)", "Bar", "Depot #2"));
  EXPECT_THAT(ParseTour("points", "id,city,x,y\np,Bonn,0,0\nq,Bonn,1,1\nr,Ulm,2,0\n")
                  .value()
                  ->Labels({0, 1, 2}),
              ElementsAre("p", "q", "r"));
}

TEST(MatrixFormat, APivotTablesTotalsAreNoStop) {
  EXPECT_THAT(
      ParseTour("matrix", ",a,b,Grand Total\na,0,1,1\nb,2,0,2\nGrand Total,2,1,3\n").status(),
      IsRefusal("line 4: looks like a row of totals"));
}

TEST(PointsFormat, ReorderingKeepsEveryColumnAndDisarmsFormulas) {
  EXPECT_EQ(ReorderPoints("title\nname;x;y;note\n=1+1;-1,5;2;\"a;b\"\nb;3;4\n", {1, 0}).value(),
            "name;x;y;note\nb;3;4;\n'=1+1;-1,5;2;\"a;b\"\n");
}

TEST(MatrixFormat, ReadsASquareWithOrWithoutNames) {
  for (const char* text : {
           "0,1.5,20\n30,0,2\n4,40,0\n",
           "Minutes\n\nfrom/to;a;b;c\r\na;-;1,5;20\r\nb;30;-;2\r\nc;4;40;-\r\n",
           ",c,a,b\na,20,,1.5\nb,2,30,\nc,,4,40\n",
           "a\tb\tc\n0\t1.5\t20\n30\t0\t2\n4\t40\t0\n",
           "a,0,1.5,20\nb,30,0,2\nc,4,40,0\n",
           ",0,1,2\n0,0,1.5,20\n1,30,0,2\n2,4,40,0\n",
           "C,B,stop,A,note\n20,1.5,a,0,x\n2,0,b,30,y\n0,40,c,4,z\n",
           "Times,minutes\n,a,b,c\na,0,1.5,20\nb,30,0,2\nc,4,40,0\n",
           ",,a,b,c\n,a,0,1.5,20\n,b,30,0,2\n,c,4,40,0\n",
           ",30,10,20\n10,20,0,1.5\n20,2,30,0\n30,0,4,40\n",
           ",1.5,20\n30,,2\n4,40,\n",
       }) {
    const ModelOrError model = ParseTour("matrix", text);
    ASSERT_TRUE(model.ok()) << text << model.status();
    ASSERT_EQ((*model)->size(), 3) << text;
    EXPECT_EQ((*model)->Evaluate({0, 1, 2}).energy, 7.5) << text;
  }
  EXPECT_THAT(ParseTour("matrix", "0,1,2\n1,0,2\n").status(), IsRefusal("must be a square"));
  EXPECT_THAT(ParseTour("matrix", "0,1,2\n1,0,far\n1,2,0").status(),
              IsRefusal("line 2: column 3: \"far\" is not"));
  EXPECT_THAT(ParseTour("matrix", ",a,b\na,0,1\nc,1,0").status(),
              IsRefusal("no column is named \"c\""));
}

TEST(RouteChoices, NameOrNumberTheEnds) {
  const char* named = "name,x,y\n2,0,0\n1,1,0\nc,5,0\n";
  EXPECT_THAT(
      Solve(ParseTour("points", named, {.start = "1", .end = "c"}).value()).solutions[0].values,
      ElementsAre(1, 0, 2));
  EXPECT_THAT(
      Solve(ParseTour("points", "x,y\n0,0\n1,0\n5,0\n", {.open = true, .start = "3"}).value())
          .solutions[0]
          .values,
      ElementsAre(2, 1, 0));
  EXPECT_THAT(ParseTour("points", named, {.start = "3"}).status(), IsRefusal("not a stop's name"));
  EXPECT_THAT(ParseTour("maxcut", "0 0", {.open = true}).status(), IsRefusal("only to a tour"));
}

}  // namespace
}  // namespace harmonium::formats
