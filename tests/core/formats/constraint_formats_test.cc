#include <string>

#include "core/formats/readers.h"
#include "tests/support/runs.h"

namespace harmonium::formats {
namespace {

ModelOrError Parse(std::string_view format, std::string_view text) {
  Checkpoint checkpoint;
  return Read(format, text, checkpoint);
}

Score ScoreOf(std::string_view format, std::string_view text, const Values& values) {
  return Parse(format, text).value()->Evaluate(values);
}

Verdict StatusOf(std::string_view format, std::string_view text) {
  return Solve(Parse(format, text).value()).verdict;
}

TEST(CnfFormat, ReadsTheSameClausesHoweverTheyAreSaved) {
  for (const char* text : {
           "p cnf 3 2\n1 -2 0\n2 3 0\n",
           "c a title\r\np cnf 3 2\r\n\r\n1\t-2 0\r\nc a note\r\n2 3 0",
           "\uFEFFP CNF  3  2 \n1\n-2 0 2\n3 0\n",
           "p cnf 3 2\n 1 -2 0\n2 3 0\n%\n0\n\n",
           "p cnf 3 3\n1 -2 1 0\n2 3 3 0\n1 -1 0\n",
       }) {
    EXPECT_EQ(ScoreOf("cnf", text, {1, 1, 0}), Score{}) << text;
    EXPECT_EQ(ScoreOf("cnf", text, {0, 1, 0}).violation, 1) << text;
    EXPECT_EQ(ScoreOf("cnf", text, {1, 0, 0}).violation, 1) << text;
  }
}

TEST(CnfFormat, ContradictionsAreInfeasible) {
  EXPECT_EQ(StatusOf("cnf", "p cnf 2 2\n1 2 0\n0\n"), Verdict::kInfeasible);
  EXPECT_EQ(StatusOf("cnf", "p cnf 1 2\n1 0\n-1 0\n"), Verdict::kInfeasible);
  EXPECT_EQ(StatusOf("cnf", "p cnf 90 1\n0\n"), Verdict::kInfeasible);
  EXPECT_EQ(StatusOf("cnf", "p cnf 0 0\n"), Verdict::kOptimal);
}

TEST(CnfFormat, RefusalsNameTheLineAndTheCause) {
  const auto refusal = [](std::string_view text) { return Parse("cnf", text).status(); };
  EXPECT_THAT(refusal("1 2 0\n"), IsRefusal("line 1: expected the header"));
  EXPECT_THAT(refusal("p cnf 2000000000 1\n1 0\n"), IsRefusal("the header's variable count"));
  EXPECT_THAT(refusal("p cnf 2 3\n1 0\n"), IsRefusal("ends after 1 clauses"));
  EXPECT_THAT(refusal("p cnf 2 1\n1 0\n2 0\n"), IsRefusal("line 3: there are more clauses"));
  EXPECT_THAT(refusal("p cnf 2 1\n1 3 0\n"), IsRefusal("line 2: a literal must be"));
  EXPECT_THAT(refusal("p wcnf 2 1\n1\n"), IsRefusal("ends inside a clause"));
}

TEST(WcnfFormat, ReadsBothForms) {
  for (const char* text :
       {"p wcnf 2 3 99\n99 1 2 0\n4 -1 0\n7 -2 0\n", "h 1 2 0\n4 -1 0\n7 -2 0\n",
        "p wcnf 2 3 18446744073709551615\n18446744073709551615 1 2 0\n4 -1 0\n7 -2 0\n"}) {
    EXPECT_EQ(ScoreOf("wcnf", text, {1, 1}), (Score{0, 11})) << text;
    EXPECT_EQ(ScoreOf("wcnf", text, {0, 0}), (Score{1, 0})) << text;
  }
  EXPECT_EQ(ScoreOf("wcnf", "p wcnf 2 2\n99 1 2 0\n4 0\n", {0, 0}), (Score{0, 103}));
}

TEST(WcnfFormat, CostsThatCouldBeRoundedAreRefused) {
  EXPECT_THAT(Parse("wcnf", "9007199254740000 1 0\n9007199254740000 2 0\n").status(),
              IsRefusal("line 2: the costs could add up to 2^53"));
}

TEST(OpbFormat, ReadsRelationsNegationsAndTheObjective) {
  for (const char* text : {
           "* #variable= 3 #constraint= 2\nmin: +2 x1 -3 x3 ;\n+1 x1 +2 ~x2 >= 2 ;\n+1 x2 +1 x3 = "
           "1 ;\n",
           "MIN:2 X1 -3 X3;\r\n1 x1\r\n2 ~x2>=2;1 x2 1 x3=1;",
       }) {
    EXPECT_EQ(ScoreOf("opb", text, {1, 0, 1}), (Score{0, -1})) << text;
    EXPECT_EQ(ScoreOf("opb", text, {0, 1, 1}), (Score{3, -3})) << text;
  }
  EXPECT_THAT(Parse("opb", "1 x1 x2 >= 1;").status(), IsRefusal("products"));
  EXPECT_THAT(Parse("opb", "1 x1 >= 1\n1 x2 >= 1;").status(), IsRefusal("line 2: expected \";\""));
  EXPECT_THAT(Parse("opb", "* #variable= 1 #constraint= 2\n1 x1 >= 1;").status(),
              IsRefusal("ends after 1"));
}

TEST(ColFormat, AnEdgeListedTwiceIsOneEdge) {
  for (const char* text : {"p edge 3 2\ne 1 2\ne 2 3\n", "p edge 3 4\ne 1 2\ne 2 1\ne 2 3\ne 3 2\n",
                           "p col 3 2\ne 1 2\ne 2 1\ne 2 3\ne 3 2\n"}) {
    EXPECT_EQ(ScoreOf("col", text, {0, 0, 1}), (Score{1, 2})) << text;
    EXPECT_EQ(ObjectiveOf(Solve(Parse("col", text).value())), 2) << text;
  }
  EXPECT_THAT(Parse("col", "p edge 3 3\ne 1 2\n").status(), IsRefusal("has 1 edges"));
  EXPECT_THAT(Parse("col", "p edge 3 1\ne 0 2\n").status(), IsRefusal("line 2: the first vertex"));
}

TEST(WcspFormat, ReadsCostsBoundsSharedTablesAndAllDifferent) {
  const char* text =
      "demo 3 3 5 10\n3 3 3\n0 1 0\n1 0 0 2\n1 4\n2 10\n-2 0 1 0 1\n0 1 3\n2 1 2 0 -1\n"
      "3 0 1 2 -1 salldiff var 2\n";
  EXPECT_EQ(ScoreOf("wcsp", text, {0, 1, 2}), (Score{0, 1 + 3}));
  EXPECT_EQ(ScoreOf("wcsp", text, {0, 0, 1}), (Score{0, 1 + 3 + 2}));
  EXPECT_FALSE(ScoreOf("wcsp", text, {2, 1, 0}).feasible());
  EXPECT_FALSE(ScoreOf("wcsp", text, {1, 0, 1}).feasible());  // It costs 10 in all.
  EXPECT_THAT(Parse("wcsp", "g 2 2 1 9\n2 2\n2 0 1 -1 sgcc var 1\n").status(),
              IsRefusal("line 3: the global function \"sgcc\" is not supported"));
}

TEST(QaplibFormat, TheCostIsFlowTimesDistance) {
  for (const char* text : {"3\n\n0 1 2\n0 0 3\n0 0 0\n\n0 5 6\n7 0 8\n9 4 0\n",
                           "3 41\r\n0 1 2 0 0\r\n3 0 0 0 0 5 6 7 0 8 9 4 0"}) {
    EXPECT_EQ(ScoreOf("qaplib", text, {2, 0, 1}), (Score{0, 9 + 2 * 4 + 3 * 5})) << text;
  }
  EXPECT_THAT(Parse("qaplib", "2\n0 1 1 0\n0 1\n").status(), IsRefusal("needs 8 entries"));
}

}  // namespace
}  // namespace harmonium::formats
