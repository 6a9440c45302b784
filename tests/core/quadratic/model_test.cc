#include <cmath>

#include "tests/support/quadratic.h"
#include "tests/support/runs.h"

namespace harmonium::quadratic {
namespace {

absl::Status Check(const Spec& spec) {
  Checkpoint checkpoint;
  return QuadraticModel::Create(spec, checkpoint).status();
}

TEST(QuadraticModel, EvaluateAndTheSpinFormAgreeWithTheDefinitions) {
  Random random(1);
  for (const Form form : {Form::kIsing, Form::kQubo, Form::kMaxCut, Form::kHopfield}) {
    // Far more terms than pairs, so there are repeats, mirror images, diagonals and cancellations.
    const Spec spec = RandomSpec(form, 7, 60, true, random);
    const auto model = Build(spec);
    for (uint32_t bits = 0; bits < 128; ++bits) {
      const Values values = StateNumber(spec, bits);
      Spins spins;
      for (const int32_t value : values) spins.push_back(value > 0 ? 1 : -1);
      Pace pace;
      const double energy = Checkpoint().Run(pace, model->ising().Energy(spins, pace)).value();
      ASSERT_EQ(model->Evaluate(values).energy, EnergyOf(spec, values));
      ASSERT_EQ(model->ising().CallersEnergy(energy), EnergyOf(spec, values));
    }
  }
}

TEST(QuadraticModel, RefusesBadNumbersAndNamesTheField) {
  EXPECT_THAT(Check({.size = 2, .terms = {{0, 1, 1}, {0, 1, NAN}}}), IsRefusal("weights[1]"));
  EXPECT_THAT(Check({.size = 2, .linear = {0, kInfinity}}), IsRefusal("linear[1]"));
  EXPECT_THAT(Check({.size = 2, .offset = NAN}), IsRefusal("offset"));
  EXPECT_THAT(Check({.size = 2, .terms = {{0, 2, 1}}}), IsRefusal("columns[0]: 2 is out of range"));
  EXPECT_THAT(Check({.size = 2, .linear = {1}}), IsRefusal("linear: has 1"));
  EXPECT_THAT(Check({.size = 2, .names = {"a", "a"}}), IsRefusal("names[1]: \"a\" repeats"));
  EXPECT_THAT(Check({.size = 2'000'000'000}), IsRefusal("variable_count"));
  EXPECT_THAT(Check({.size = 2, .clamps = {{2, 1}}}), IsRefusal("clamped_variables[0]"));
  EXPECT_THAT(Check({.size = 2, .clamps = {{0, 0}}}), IsRefusal("clamped_values[0]"));
  EXPECT_THAT(Check({.size = 2, .clamps = {{0, 1}, {0, -1}}}), IsRefusal("two different values"));
}

TEST(QuadraticModel, IntegerSumsAreExactOrRefused) {
  EXPECT_THAT(Check({.size = 3, .linear = {0x1p52, 0x1p52, 1}}), IsRefusal("2^53"));
  EXPECT_THAT(Check({.size = 3, .linear = {0x1p53, 1, 0.5}}), IsRefusal("2^53"));
  EXPECT_THAT(Check({.size = 2, .linear = {1e308, 1e308}}), IsRefusal("too large"));
  EXPECT_EQ(ObjectiveOf(Solve(Build({.size = 2, .linear = {0x1p52, 1}}))), -0x1p52 - 1);
  EXPECT_EQ(ObjectiveOf(Solve(Build({.size = 2, .linear = {7e15, 9e15}}))), -16e15);
}

TEST(QuadraticModel, HopfieldWeightsAreOneTriangleOrASymmetricMatrix) {
  const auto network = [](Terms terms) {
    return Spec{.form = Form::kHopfield, .size = 3, .terms = std::move(terms)};
  };
  EXPECT_EQ(Build(network({{0, 1, 2}, {2, 1, 3}}))->Evaluate({1, 1, 1}).energy, -5);
  EXPECT_EQ(Build(network({{0, 1, 2}, {1, 0, 2}}))->Evaluate({1, 1, 1}).energy, -2);
  EXPECT_THAT(Check(network({{0, 1, 2}, {1, 0, 3}})), IsRefusal("(0, 1) is 2 and (1, 0) is 3"));
  EXPECT_THAT(Check(network({{0, 1, 2}, {1, 0, 0}})), IsRefusal("(0, 1) is 2 and (1, 0) is 0"));
  EXPECT_THAT(Check(network({{0, 1, 2}, {1, 0, 2}, {1, 2, 1}})), IsRefusal("(1, 2) is 1"));
  EXPECT_THAT(Check(network({{1, 1, 2}})), IsRefusal("unit 1"));
}

TEST(QuadraticModel, ChecksAWarmStart) {
  const auto model = Build({.size = 2, .clamps = {{0, 1}}});
  EXPECT_TRUE(model->CheckStart({1, -1}).ok());
  EXPECT_THAT(model->CheckStart({0, 10}), IsRefusal("values[0]: 0 is not -1 or 1"));
  EXPECT_THAT(model->CheckStart({1}), IsRefusal("has 1 entries"));
  EXPECT_THAT(model->CheckStart({-1, 1}), IsRefusal("clamped"));
}

TEST(CommonStep, SeesThroughScaleButNotThroughNoise) {
  const auto step_of = [](std::initializer_list<double> values) {
    CommonStep common;
    for (const double value : values) common.Add(value);
    return common.step();
  };
  EXPECT_EQ(step_of({12, 0, -18, 30}), 6);
  EXPECT_NEAR(step_of({3e-9, 5e-9}), 1e-9, 1e-22);
  EXPECT_EQ(step_of({1, std::sqrt(2)}), 0);
  EXPECT_EQ(step_of({1, 1 + 1e-10}), 0);
}

}  // namespace
}  // namespace harmonium::quadratic
