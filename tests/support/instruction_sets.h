#pragma once

#include <gtest/gtest.h>

#include <utility>

#include "core/base/instruction_set.h"

namespace harmonium {

// Runs each test once for every instruction set that this processor has.
class OnEveryInstructionSet : public testing::TestWithParam<int> {
 public:
  static auto All() { return testing::Range(0, static_cast<int>(ChosenInstructionSet()) + 1); }

 protected:
  void SetUp() override { ChosenInstructionSet() = static_cast<InstructionSet>(GetParam()); }
  void TearDown() override { ChosenInstructionSet() = best_; }

 private:
  InstructionSet best_ = ChosenInstructionSet();
};

}  // namespace harmonium
