#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/anneal/model.h"
#include "core/anneal/stop_rules.h"

namespace harmonium {

enum class Verdict : uint8_t { kOptimal, kFeasible, kInfeasible, kNoSolutionFound };

struct Progress {
  Seconds elapsed{};
  double work = 0;
  double temperature = 0;
  double energy = 0;
  double acceptance_rate = 0;
  SharedSolution best;
  double lower_bound =
      -kInfinity;  // On the energy of any feasible solution, and at most the best's.
};

// What it takes to bring one solution to the caller, at the speeds of a modest machine and network.
struct Delivery {
  static constexpr Seconds kSendingPerByte{1e-8};  // As on a link of about 1 Gbit/s.

  explicit Delivery(const Model& model);

  double bytes;  // At most, without the constraints that it breaks.
  Seconds packing;
  Seconds sending;
};

// The end of a run. Every score in it comes from Model::Evaluate.
struct Outcome {
  std::shared_ptr<const Model> model;  // Null if the run ended before the problem was loaded.
  Verdict verdict = Verdict::kNoSolutionFound;
  StopReason stop_reason = StopReason::kTimeLimit;
  std::vector<Solution> solutions;  // Distinct, best first.
  std::vector<Solution> recorded;   // Samples, or the states of a limit cycle.
  Conflict conflict;
  Progress last;
  double work = 0;
  Seconds load_time{};
  Seconds solve_time{};
  std::vector<std::string> notes;
  Instant deadline = kNever;  // By which the answer must have been sent.
};

}  // namespace harmonium
