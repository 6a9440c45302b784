// The default method: a proof where one is cheap, and otherwise rounds of annealing.

#include <algorithm>
#include <numeric>

#include "core/anneal/rounds.h"
#include "core/base/tuning.h"
#include "core/tour/exact/exact.h"
#include "core/tour/search/searches.h"
#include "core/tour/search/team.h"

namespace harmonium::tour {
namespace {

struct Tuning {
  static constexpr const char* kName = "tour";

  // The ticks for each node beyond which several rounds beat a longer one.
  OURS(Ticks, most_work_per_node, 4e6);
  // In ticks for each node.
  OURS(double, first_round, 1000);
  // In ticks.
  OURS(double, shortest_round, 1e4);
  // Of a round that can afford a population.
  OURS(double, evolution_share, 0.97);
  // Of such a round, for kicks on the best tour afterwards.
  OURS(double, polish_share, 0.03);
  // With no limits, a run may stop after this many fruitless ticks for each pair of stops.
  OURS(double, patience_per_pair, 300.0);
  // Or after this many for each stop.
  OURS(double, most_patience_per_stop, 300'000.0);
  // These ticks are added to either.
  OURS(double, least_patience, 5e6);
};
const Tuning kTuning;

class AutomaticSearch final : public Search {
 public:
  AutomaticSearch(const TourModel& model, const RunOptions& options)
      : model_(model), options_(options) {}

  Task<> Prepare(Strand& strand) override {
    if (model_.cut_off()) {
      strand.End(Ending::kInfeasible);
      co_return;
    }
    co_await ReportGivenOrder(strand);
    if (FitsHeldKarp(model_)) {
      co_await SolveByHeldKarp(model_, strand);
      co_return;
    }
    if (options_.solution_count == 1) {
      const bool proved = co_await SolveIfOnALine(model_, strand);
      if (proved) co_return;
    }
    preprocessing_ = co_await Preprocessing::Run(model_, options_.warm_start, strand);
    if (preprocessing_ == nullptr) {
      strand.End(Ending::kInfeasible);
      co_return;
    }
    Tour first =
        co_await Tour::Create(preprocessing_->candidates(), preprocessing_->first_tour(), strand);
    team_ = std::make_unique<Team>(*preprocessing_, std::move(first), strand.count());
  }

  Task<> Explore(Strand& strand) override {
    const Ticks per_node = static_cast<Ticks>(team_->size()) / strand.count();
    const Ticks longest = kTuning.most_work_per_node * per_node;
    RoundPlan plan(kTuning.first_round * per_node, longest);
    for (bool first = true;; first = false) {
      // After a quick first answer, a budget is best spent in one piece.
      if (strand.index() == 0) {
        length_ = std::min(first || strand.open_ended() ? plan.Next(strand) : longest,
                           strand.remaining());
        if (first && !strand.open_ended() && !AffordsEvolution(*team_, strand.remaining(), strand))
          length_ = strand.remaining();
        if (!first) BorrowForEvolution(*team_, length_, strand);
      }
      co_await strand.Meet();
      const Ticks length = std::max(length_, kTuning.shortest_round);
      const bool evolve = !first && AffordsEvolution(*team_, length, strand);
      if (evolve) co_await Evolve(*team_, kTuning.evolution_share * length, strand);
      co_await AnnealWithKicks(*team_, evolve ? kTuning.polish_share * length : length, strand);
    }
  }

  Ticks patience() const override {
    return std::min(kTuning.patience_per_pair * model_.size(), kTuning.most_patience_per_stop) *
               model_.size() +
           kTuning.least_patience;
  }

 private:
  Task<> ReportGivenOrder(Strand& strand) const {
    Values route(model_.size());
    std::iota(route.begin(), route.end(), 0);
    const Spec& spec = model_.spec();
    if (spec.start) std::swap(route.front(), route[*spec.start]);
    if (spec.end)
      std::swap(route.back(), *std::ranges::find(route, static_cast<int32_t>(*spec.end)));
    const Score score = model_.Evaluate(route);
    if (score.feasible()) strand.Report({std::move(route), score, true});
    co_await strand.Spend(model_.evaluation_cost());
  }

  const TourModel& model_;
  const RunOptions& options_;
  std::unique_ptr<Preprocessing> preprocessing_;
  std::unique_ptr<Team> team_;
  Ticks length_ = 0;  // Of the next round, as the leader has planned it.
};

}  // namespace

std::unique_ptr<Search> NewAutomaticSearch(const TourModel& model, const RunOptions& options) {
  return std::make_unique<AutomaticSearch>(model, options);
}

}  // namespace harmonium::tour
