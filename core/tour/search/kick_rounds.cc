// One cooling of the kick search, on any number of threads. Each thread kicks its own range of
// nodes in a copy of the tour. At each meeting the leader replays the others' changes on its copy,
// where they still fit, and the others copy the outcome.

#include <algorithm>

#include "core/anneal/rounds.h"
#include "core/base/tuning.h"
#include "core/tour/local/annealer.h"
#include "core/tour/search/team.h"

namespace harmonium::tour {
namespace {

struct Tuning {
  static constexpr const char* kName = "tour.kick_rounds";

  // The share of a round that is kept back for errors in the forecast.
  OURS(double, slack, 0.02);
  // The first temperature of a long round, in usual detours.
  OURS(double, hot, 0.3);
  // With only this many ticks for each node, it is halved.
  OURS(double, half_heat_work, 100'000);
  // In ticks for each node, since every meeting copies the tour.
  OURS(double, work_between_meetings, 150.0);
  // In a round. The temperature falls at each.
  OURS(double, fewest_meetings, 32);
  // Between two reports, the search works for as long as this many take.
  OURS(double, report_spacing, 30);
};
const Tuning kTuning;

// Another thread's change no longer fits if ours touched its edges, or made it split the tour.
Ticks Replay(const Exchange& change, Tour& tour) {
  const auto present = [&](const Edge& edge) { return tour.Has(edge.a, edge.b); };
  if (std::ranges::all_of(change.removed, present) && std::ranges::none_of(change.added, present))
    tour.Apply(change);
  return 50 + tour.TakeWork();
}

// The leader's part of each meeting.
class KickLeader {
 public:
  KickLeader(Team& team, Ticks length, Strand& strand)
      : team_(team),
        strand_(strand),
        round_(strand, length, 1.5 * team.consider_cost() + kTuning.slack * length) {
    // With less than a few kicks for each node, there is no time to repair what heat would undo.
    const double per_node = length * strand.count() / team.size();
    hot_ = kTuning.hot * per_node / (per_node + kTuning.half_heat_work);
    const Ticks between_meetings =
        strand.count() == 1 ? 0 : kTuning.work_between_meetings * team.size();
    team.plan = {.length = std::max(std::min(length / kTuning.fewest_meetings, kTicksPerUnit),
                                    std::min(length / kTuning.fewest_meetings, between_meetings)),
                 .temperature = hot_};
  }

  Task<> Gather(double acceptance_rate) {
    Tour& tour = *team_.tours.front();
    for (uint32_t other = 1; other < strand_.count(); ++other) {
      const std::vector<Exchange>& log = team_.logs[other];
      co_await strand_.ForEach(log.size(), [&](size_t k) { return Replay(log[k], tour); });
    }
    const double phase = round_.Phase();
    const bool descending = std::ranges::count(team_.descending, 1) > 0;
    // The first descent is the best use of any time, so it may outlast its round.
    team_.plan.done =
        phase >= 1 && (!descending || strand_.remaining() < 2 * team_.consider_cost());
    team_.plan.temperature = hot_ * (1 - phase);
    const std::optional<double> energy = team_.EnergyOf(tour);
    const double scale = team_.preprocessing().circuit().ToDistance(
        static_cast<Cost>(team_.candidates().mean_scale()));
    strand_.Observe({team_.plan.temperature * scale, energy, acceptance_rate});
    if (team_.plan.done || strand_.spent() >= next_report_ ||
        (energy && strand_.NearTarget({.energy = *energy}))) {
      co_await team_.Consider(tour, strand_);
      next_report_ = strand_.spent() + kTuning.report_spacing * team_.consider_cost();
    }
  }

 private:
  Team& team_;
  Strand& strand_;
  Round round_;
  double hot_;
  Ticks next_report_ = 0;
};

}  // namespace

Task<> AnnealWithKicks(Team& team, Ticks length, Strand& strand) {
  const uint32_t self = strand.index();
  std::optional<KickLeader> lead;
  if (self == 0) {
    team.tours = std::vector<std::unique_ptr<Tour>>(strand.count());
    lead.emplace(team, length, strand);
  }
  co_await strand.Meet();
  team.tours[self] = std::make_unique<Tour>(team.best());
  Tour& tour = *team.tours[self];
  const Node begin = uint64_t{team.size()} * self / strand.count();
  const Node end = std::max<Node>(begin + 1, uint64_t{team.size()} * (self + 1) / strand.count());
  Annealer annealer(team.candidates(), tour, begin, end, strand.random());
  if (team.descending[self] == 0) annealer.SkipDescent();
  if (self > 0) annealer.set_log(&team.logs[self]);

  for (Team::Plan plan = team.plan; !plan.done;) {
    team.logs[self].clear();
    const Ticks stop = strand.spent() + plan.length;
    co_await strand.Repeat([&] {
      return annealer.busy() || strand.spent() < stop ? annealer.Step(plan.temperature)
                                                      : Pace::kDone;
    });
    team.descending[self] = annealer.descending();
    co_await strand.Meet();
    if (lead) co_await lead->Gather(annealer.TakeAcceptanceRate());
    co_await strand.Meet();
    plan = team.plan;
    if (self > 0) tour = *team.tours.front();
    co_await strand.Meet();
  }
}

}  // namespace harmonium::tour
