#pragma once

// Chooses among the copies of a Highway kernel. Highway's own dispatch would load its shared
// library, which spends 4.5 ms of every start on calibrating a timer.
//
// Include this before any of Highway's headers.

#include <cstdint>

// Only the sets below are compiled. In Highway's numbering, those after AVX3 are the lower bits.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | (HWY_AVX3 - 1))

namespace harmonium {

// Each includes those before it. Any processor that is not an x86-64 has only the first.
enum class InstructionSet : uint8_t { kBaseline, kSse4, kAvx2, kAvx512 };

// The best that this processor has. Tests lower it, to run the other copies.
InstructionSet& ChosenInstructionSet();

// Takes a function's copies in the order above. One that was not compiled is null.
template <typename Function>
Function* ChooseCopy(Function* baseline, auto... better) {
  Function* chosen = baseline;
  int set = 0;
  for (Function* copy : {static_cast<Function*>(better)...}) {
    if (++set <= static_cast<int>(ChosenInstructionSet()) && copy != nullptr) chosen = copy;
  }
  return chosen;
}

}  // namespace harmonium

#define HARMONIUM_DISPATCH(function)                                                               \
  ChooseCopy(&HWY_STATIC_DISPATCH(function), HWY_CHOOSE_SSE4(function), HWY_CHOOSE_AVX2(function), \
             HWY_CHOOSE_AVX3(function))
