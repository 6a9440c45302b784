#pragma once

#include <cstdint>
#include <span>

#include "absl/status/status.h"

namespace harmonium {

// Each algorithm keeps its tuned numbers in one struct, at the top of its file:
//
//   struct Tuning {
//     static constexpr const char* kName = "tour.kicks";
//
//     // What the number means.
//     OURS(double, long_edge_share, 0.5);
//   };
//   const Tuning kTuning;
//
// PUBLISHED marks a value from the paper that the file cites, and OURS one that was chosen on our
// benchmarks. For an experiment, the environment overrides any of them as the program starts:
//
//   HARMONIUM_TUNING=tour.kicks.long_edge_share=0.3,tour.evolution.most_tours=100
//
// The numbers in counts of ticks are not tuning. They are measured costs, and stay beside the code
// that they measure.
struct TunedValue {
  enum class Source : uint8_t { kOurs, kPublished };

  const char* algorithm;
  const char* name;
  double value;
  Source source;
};

// Lists the value, and returns it or its override.
double Tune(TunedValue usual) noexcept;

std::span<const TunedValue> TunedValues();

// Refuses an override that is malformed or names nothing, which would spoil an experiment unseen.
absl::Status CheckTuning();

}  // namespace harmonium

// NOLINTBEGIN(bugprone-macro-parentheses): `type` and `name` make a declaration.
#define HARMONIUM_TUNED(type, name, value, source) \
  type name = static_cast<type>(Tune({kName, #name, value, TunedValue::Source::source}))
// NOLINTEND(bugprone-macro-parentheses)
#define OURS(type, name, value) HARMONIUM_TUNED(type, name, value, kOurs)
#define PUBLISHED(type, name, value) HARMONIUM_TUNED(type, name, value, kPublished)
