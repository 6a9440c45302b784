// Evolves a population of tours by edge assembly crossover (Nagata and Kobayashi, 2013). Kicks
// improve one tour quickly but settle on its large-scale shape, and a population finds better
// shapes, given the work for enough generations.
//
// Each generation pairs the tours in a new random ring. Threads take a part of the ring each, and
// meet between generations to count each other's changes.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/anneal/rounds.h"
#include "core/base/tuning.h"
#include "core/tour/evolve/crossover.h"
#include "core/tour/local/lin_kernighan.h"
#include "core/tour/search/team.h"

namespace harmonium::tour {
namespace {

struct Tuning {
  static constexpr const char* kName = "tour.evolution";

  // The nodes at which a crossover costs twice as much for each.
  OURS(double, costly_size, 35'000.0);
  // The size of the population at the reference work.
  OURS(double, tours, 50);
  // In ticks for each node.
  OURS(double, reference_work, 110'000);
  // The population grows as this power of the work, and the generations take the rest.
  OURS(double, growth, 0.7);
  // The largest population.
  PUBLISHED(double, most_tours, 300.0);
  // In all tours together.
  OURS(double, most_nodes, 8e6);
  // The share of a round that is kept back for the last generation to end in.
  OURS(double, slack, 0.03);
  // The first temperature, in usual detours, where generations are many.
  OURS(double, hot, 0.35);
  // With only this many generations, it is halved.
  OURS(double, half_heat_generations, 60);
  // The phase at which the temperature reaches zero.
  OURS(double, frozen_phase, 0.85);
  // The temperature until a generation's work is known.
  OURS(double, first_hot, 0.2);
  // The smallest population that beats kicks.
  OURS(size_t, fewest_tours, 17);
  // It needs one more tour for each this many nodes.
  OURS(size_t, nodes_per_further_tour, 4000);
  // In tours.
  OURS(size_t, fewest_per_thread, 4);
};
const Tuning kTuning;

// A crossover costs more per node on a large tour, whose subtours are long to mend.
double WorkPerNode(const Team& team, Ticks length, const Strand& strand) {
  return length * strand.count() / team.size() /
         (1 + std::pow(team.size() / kTuning.costly_size, 2));
}

// More work buys both more tours and more generations. The tours take at most about 300 MB.
size_t PopulationSize(const Team& team, Ticks length, const Strand& strand) {
  const double affordable =
      kTuning.tours *
      std::pow(WorkPerNode(team, length, strand) / kTuning.reference_work, kTuning.growth);
  return std::min(team.most_tours,
                  static_cast<size_t>(std::min(
                      {affordable, kTuning.most_tours, kTuning.most_nodes / team.size()})));
}

Task<Tour> FreshTour(const Team& team, Strand& strand) {
  Order order = co_await team.preprocessing().RandomTour(strand);
  Tour tour = co_await Tour::Create(team.candidates(), std::move(order), strand);
  LinKernighan search(team.candidates(), tour, /*most_trials=*/0);
  co_await strand.ForEach(team.size(), 3, [&](size_t v) { search.Wake(v); });
  Exchange unused;
  co_await strand.Repeat([&] {
    unused.Clear();
    return search.asleep() ? Pace::kDone : search.Step(unused);
  });
  co_return tour;
}

// The leader's part between generations.
class GenerationLeader {
 public:
  GenerationLeader(Team& team, Ticks length, Strand& strand)
      : team_(team),
        strand_(strand),
        round_(strand, length, kTuning.slack * length),
        length_(length) {
    team.pairing.resize(team.tours.size());
    std::iota(team.pairing.begin(), team.pairing.end(), 0);
  }

  // `cycles` is how many the leader's share of the last generation had to try.
  Task<> PlanGeneration(std::optional<size_t> cycles) {
    std::ranges::sort(team_.pairing, {},
                      [&](uint32_t k) { return std::pair(team_.tours[k]->length(), k); });
    for (const uint32_t k : team_.pairing) co_await team_.Consider(*team_.tours[k], strand_);
    const Tour& median = *team_.tours[team_.pairing[team_.pairing.size() / 2]];
    strand_.random().Shuffle(team_.pairing);

    // Where generations are few, heat would leave the tours no time to agree.
    const Ticks generation = strand_.spent() - std::exchange(planned_at_, strand_.spent());
    if (generations_ == 1)
      hot_ = kTuning.hot / (1 + kTuning.half_heat_generations * generation / length_);
    ++generations_;
    const double phase = round_.Phase();
    team_.plan.temperature =
        hot_ * team_.candidates().mean_scale() * std::max(0.0, 1 - phase / kTuning.frozen_phase);
    team_.plan.done = phase >= 1 || cycles == 0;
    const double temperature =
        team_.preprocessing().circuit().ToDistance(static_cast<Cost>(team_.plan.temperature));
    const auto tried = static_cast<double>(std::max<size_t>(1, cycles.value_or(0)));
    strand_.Observe(
        {temperature, team_.EnergyOf(median), static_cast<double>(team_.logs[0].size()) / tried});
  }

 private:
  Team& team_;
  Strand& strand_;
  Round round_;
  Ticks length_;
  Ticks planned_at_ = 0;
  int generations_ = 0;
  double hot_ = kTuning.first_hot;
};

}  // namespace

bool AffordsEvolution(const Team& team, Ticks length, const Strand& strand) {
  // A population that has too few generations to agree ends far behind the kicks.
  const size_t least =
      std::max<size_t>(kTuning.fewest_tours + team.size() / kTuning.nodes_per_further_tour,
                       kTuning.fewest_per_thread * strand.count());
  return PopulationSize(team, length, strand) >= least;
}

void BorrowForEvolution(Team& team, Ticks length, const Strand& strand) {
  constexpr double kBytesPerNode = 38;
  team.most_tours = SIZE_MAX;
  while (AffordsEvolution(team, length, strand)) {
    const size_t tours = PopulationSize(team, length, strand);
    if (strand.borrow()("a full population of tours", kBytesPerNode * team.size() * tours)) return;
    team.most_tours = tours * 3 / 4;
  }
}

Task<> Evolve(Team& team, Ticks length, Strand& strand) {
  const uint32_t self = strand.index();
  const size_t share = PopulationSize(team, length, strand) / strand.count();
  const Ticks end = strand.spent() + length;
  if (self == 0) team.tours = std::vector<std::unique_ptr<Tour>>(share * strand.count());
  co_await strand.Meet();
  for (size_t k = self * share; k < (self + 1) * share; ++k) {
    if (k == 0) {
      team.tours[k] = std::make_unique<Tour>(team.best());
    } else {
      Tour fresh = co_await FreshTour(team, strand);
      team.tours[k] = std::make_unique<Tour>(std::move(fresh));
    }
  }
  team.logs[self].clear();
  co_await strand.Meet();
  Crossover crossover(team.candidates(), team.tours.size(), strand);
  for (const std::unique_ptr<Tour>& tour : team.tours) co_await crossover.Count(*tour);
  std::optional<GenerationLeader> lead;
  if (self == 0) lead.emplace(team, std::max(length / 2, end - strand.spent()), strand);

  for (std::optional<size_t> cycles;;) {
    if (lead) co_await lead->PlanGeneration(cycles);
    co_await strand.Meet();
    if (team.plan.done) break;
    // Each thread has a ring of tours to itself, in which each learns from the next.
    const auto member = [&](size_t k) -> Tour& {
      return *team.tours[team.pairing[self * share + k % share]];
    };
    team.logs[self].clear();
    cycles = 0;
    for (size_t k = 0; k < share; ++k) {
      const size_t found = co_await crossover.Cross(member(k), member(k + 1), team.plan.temperature,
                                                    team.logs[self]);
      *cycles += found;
    }
    co_await strand.Meet();
    for (uint32_t other = 0; other < strand.count(); ++other) {
      const std::vector<Exchange>& log = team.logs[other];
      if (other != self)
        co_await strand.ForEach(log.size(), 300, [&](size_t k) { crossover.Count(log[k]); });
    }
  }
  co_await strand.Meet();
}

}  // namespace harmonium::tour
