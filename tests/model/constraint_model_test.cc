// This program links the constraint model alone, so it fails to build if that comes to need a
// solver.

#include "core/constraints/model/kinds.h"
#include "core/constraints/model/model.h"
#include "gtest/gtest.h"

namespace harmonium::constraints {
namespace {

TEST(ConstraintModel, IsBuiltAndCheckedWithoutASolver) {
  Checkpoint never;
  Spec spec(/*maximize=*/false, never);
  ASSERT_TRUE(spec.variables().Add(*spec.variables().Range(0, 2), 3).ok());
  ASSERT_TRUE(spec.Add(spec.Make<AllDifferent>(), spec.EveryVariable(), kHard, {}).ok());
  ASSERT_TRUE(
      spec.AddToObjective(spec.Make<LinearCost>(std::vector<double>{1, 2, 3}), spec.EveryVariable())
          .ok());
  const ConstraintModel model(std::move(spec));
  EXPECT_EQ(model.Evaluate({2, 1, 0}), (Score{0, 4}));
  EXPECT_EQ(model.Evaluate({1, 1, 1}), (Score{2, 6}));

  // The audits rest on this.
  EXPECT_TRUE(model.Confirms({2, 1, 0}, {0, 4}));
  EXPECT_FALSE(model.Confirms({2, 1, 0}, {0, 4.001}));
  EXPECT_FALSE(model.Confirms({1, 1, 1}, {0, 6}));
}

}  // namespace
}  // namespace harmonium::constraints
