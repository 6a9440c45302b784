#include "core/base/instruction_set.h"

namespace harmonium {
namespace {

// Highway's targets are the x86-64 levels, each with AES and carry-less multiplication besides.
InstructionSet BestInstructionSet() {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("aes") || !__builtin_cpu_supports("pclmul"))
    return InstructionSet::kBaseline;
  if (__builtin_cpu_supports("x86-64-v4")) return InstructionSet::kAvx512;
  if (__builtin_cpu_supports("x86-64-v3")) return InstructionSet::kAvx2;
  if (__builtin_cpu_supports("x86-64-v2")) return InstructionSet::kSse4;
#endif
  return InstructionSet::kBaseline;
}

}  // namespace

InstructionSet& ChosenInstructionSet() {
  static InstructionSet chosen = BestInstructionSet();
  return chosen;
}

}  // namespace harmonium
