// Hopfield's deterministic dynamics (1982): a unit turns on when its input reaches its threshold.

#include <utility>

#include "core/quadratic/search/reduction.h"
#include "core/quadratic/search/searches.h"

namespace harmonium::quadratic {
namespace {

class HopfieldSearch final : public Search {
 public:
  HopfieldSearch(const QuadraticModel& model, const RunOptions& options)
      : options_(options), reduction_(model) {}

  Task<> Prepare(Strand& strand) override { co_await reduction_.Begin(options_, strand); }

  Task<> Explore(Strand& strand) override {
    const Ising& ising = reduction_.ising();
    const bool synchronous = options_.method == Method::kSynchronous;
    Spins current = reduction_.Start();
    Spins previous;
    for (;;) {
      Spins next = current;
      co_await strand.ForEach(ising.size(), [&](size_t i) {
        // In spin form, the input less the threshold is minus the local field.
        // The slack keeps a tie from being lost in the rounding of that form.
        const double slack = std::min(0.1, 1e-15 * ising.graph->summary[i].strength);
        next[i] = ising.LocalField(i, synchronous ? current : next) <= slack ? 1 : -1;
        return ising.graph->RowCost(i);
      });
      if (next == current) co_return;
      const Solution reached = co_await Visit(next, strand);
      // Symmetric weights allow no cycle longer than two (Goles and Olivos, 1980).
      if (next == previous) {
        strand.Record(reached);
        strand.Record(co_await Visit(current, strand));
        strand.End(Ending::kLimitCycle);
        co_return;
      }
      previous = std::exchange(current, std::move(next));
    }
  }

  bool parallel() const override { return false; }
  Ticks patience() const override { return kInfinity; }

 private:
  Task<Solution> Visit(const Spins& spins, Strand& strand) const {
    Solution solution = reduction_.Evaluated(spins);
    strand.Observe({.energy = solution.score.energy});
    strand.Report(solution);
    co_await strand.Spend(reduction_.ising().PassCost());
    co_return solution;
  }

  const RunOptions& options_;
  Reduction reduction_;
};

}  // namespace

std::unique_ptr<Search> NewHopfieldSearch(const QuadraticModel& model, const RunOptions& options) {
  return std::make_unique<HopfieldSearch>(model, options);
}

}  // namespace harmonium::quadratic
