// The default method: simplify, enumerate if that is affordable, and otherwise anneal in rounds.

#include <algorithm>

#include "core/base/tuning.h"
#include "core/quadratic/search/enumeration.h"
#include "core/quadratic/search/explorer.h"
#include "core/quadratic/search/searches.h"

namespace harmonium::quadratic {
namespace {

struct Tuning {
  static constexpr const char* kName = "quadratic";

  // The round after which an affordable proof by enumeration begins.
  OURS(int, proof_round, 2);
  // With no limits, a run may stop after this many fruitless passes for each spin.
  OURS(double, patience_per_spin, 20.0);
  // Or after this many in all.
  OURS(double, most_patience, 4000.0);
  // The most ticks that a proof may cost where the caller has set no budget.
  OURS(Ticks, unasked_proof, 1.5e8);
  // The share of the remaining budget that a proof may take.
  OURS(double, proof_share, 0.7);
};
const Tuning kTuning;

class AutomaticSearch final : public Search {
 public:
  AutomaticSearch(const QuadraticModel& model, const RunOptions& options)
      : model_(model), options_(options), reduction_(model) {}

  Task<> Prepare(Strand& strand) override {
    co_await reduction_.Begin(options_, strand);
    if (options_.solution_count == 1) co_await reduction_.Simplify(strand);
    if (EnumerationCost(size()) <= kTicksPerUnit) {
      co_await Prove(strand);
    } else {
      layout_ = co_await ChooseLayout(reduction_.ising(), strand);
    }
  }

  Task<> Explore(Strand& strand) override {
    Explorer explorer(reduction_, *layout_, strand);
    co_await explorer.Start(options_.warm_start);
    for (int round = 0;; ++round) {
      co_await explorer.RunRound();
      const SharedSolution mail = strand.TakeMail();
      if (mail != nullptr) co_await explorer.Learn(mail->values);
      // By now there is a good answer to fall back on, should the proof be cut short.
      if (round == kTuning.proof_round && strand.index() == 0 && CanAffordProof(strand))
        co_await Prove(strand);
    }
  }

  Ticks patience() const override {
    const Ticks proof = EnumerationCost(size());
    return std::min(kTuning.patience_per_spin * size(), kTuning.most_patience) *
               reduction_.ising().PassCost() +
           (proof <= kTuning.unasked_proof ? 2 * proof : 0);
  }

 private:
  uint32_t size() const { return reduction_.ising().size(); }

  bool CanAffordProof(const Strand& strand) const {
    const Ticks cost = EnumerationCost(size());
    return cost <= strand.remaining() * kTuning.proof_share &&
           (cost <= kTuning.unasked_proof || !strand.open_ended());
  }

  Task<> Prove(Strand& strand) {
    co_await Enumerate(reduction_, strand);
    strand.End(model_.provable() ? Ending::kOptimal : Ending::kFinished);
    co_await strand.Yield();
  }

  const QuadraticModel& model_;
  const RunOptions& options_;
  Reduction reduction_;
  std::unique_ptr<const Layout> layout_;
};

}  // namespace

std::unique_ptr<Search> NewAutomaticSearch(const QuadraticModel& model, const RunOptions& options) {
  return std::make_unique<AutomaticSearch>(model, options);
}

}  // namespace harmonium::quadratic
