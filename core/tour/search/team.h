#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/tour/local/tour.h"
#include "core/tour/prepare/preprocessing.h"

namespace harmonium::tour {

// What the threads of one search share. Strand 0 leads: it alone reports, and it writes the plan
// that all read after the next meeting.
class Team {
 public:
  Team(const Preprocessing& preprocessing, Tour first, uint32_t threads)
      : descending(threads, 1),
        logs(threads),
        preprocessing_(preprocessing),
        best_(std::move(first)) {}

  const Preprocessing& preprocessing() const { return preprocessing_; }
  const Candidates& candidates() const { return preprocessing_.candidates(); }
  uint32_t size() const { return preprocessing_.circuit().size(); }
  const Tour& best() const { return best_; }

  // Keeps the tour if it is the best, and reports it if the strand wants it. For the leader only.
  Task<> Consider(const Tour& tour, Strand& strand);
  Ticks consider_cost() const { return 40.0 * size(); }

  // The route's length in the caller's units, near enough. Unknown until a route keeps the rules.
  std::optional<double> EnergyOf(const Tour& tour) const;

  struct Plan {
    Ticks length = 0;
    double temperature = 0;
    bool done = false;
  };

  Plan plan;
  size_t most_tours = SIZE_MAX;              // That there is memory for.
  std::vector<std::unique_ptr<Tour>> tours;  // The population, or each thread's copy of one tour.
  std::vector<uint32_t> pairing;             // The population's order for this generation.
  std::vector<uint8_t> descending;          // Whether each thread has yet to reach a local optimum.
  std::vector<std::vector<Exchange>> logs;  // Each thread's changes since the last meeting.

 private:
  const Preprocessing& preprocessing_;
  Tour best_;
  bool offered_ = false;
  // One route's length both ways, since penalties shift all lengths by a constant.
  std::optional<std::pair<Cost, double>> anchor_;
};

// All threads call these together, with the same length of work for each.

// Anneals the best tour with kicks. Each thread kicks its own part of a copy, and at each meeting
// the leader replays the others' changes.
Task<> AnnealWithKicks(Team& team, Ticks length, Strand& strand);

// Anneals a population of fresh tours and the best one by crossover. It needs many tours' worth of
// work, and is then far the stronger.
bool AffordsEvolution(const Team& team, Ticks length, const Strand& strand);
void BorrowForEvolution(Team& team, Ticks length, const Strand& strand);  // For the leader alone.
Task<> Evolve(Team& team, Ticks length, Strand& strand);

}  // namespace harmonium::tour
