#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "core/anneal/elite.h"
#include "core/anneal/model.h"
#include "core/anneal/random.h"
#include "core/base/pace.h"

namespace harmonium {

// What a search is doing just now, in the caller's units.
struct Reading {
  double temperature = 0;
  std::optional<double> energy;
  double acceptance_rate = 0;
};

// Why a search ended by itself.
enum class Ending : uint8_t { kNone, kFinished, kLimitCycle, kOptimal, kInfeasible };

// One thread's view of a run: its pace, random numbers and budget, and the place where it reports
// what it finds. Only the search touches it during a slice, and only the driver between slices.
class Strand : public Pace {
 public:
  Strand(const Model& model, const RunOptions& options, uint32_t index, uint32_t count);

  uint32_t index() const { return index_; }
  uint32_t count() const { return count_; }
  Random& random() { return random_; }
  const Borrow& borrow() const { return borrow_; }

  // The work that this strand can still expect to do before a limit ends the run.
  Ticks remaining() const { return std::max(0.0, horizon_ - spent()); }

  // Whether the run may end long before its limits, so that early answers matter most.
  bool open_ended() const { return open_ended_; }

  Score best_score() const { return elite_.best_score(); }
  Score cutoff() const { return elite_.cutoff(); }
  bool Wants(Score score) const { return score < cutoff(); }
  bool ReachesTarget(Score score) const { return score.feasible() && score.energy <= target_; }

  // Whether the search should pause to report this score at once, because it may end the run.
  bool NearTarget(Score score) const;

  void Report(Solution solution);
  void Observe(const Reading& reading) { reading_ = reading; }
  void End(Ending ending) { ending_ = ending; }

  // No feasible solution has a lower energy. Infinity says that there is none.
  void RaiseLowerBound(double energy) { lower_bound_ = std::max(lower_bound_, energy); }

  // Says why there is no solution, better than any earlier call did.
  void Explain(Conflict conflict) { conflict_ = std::move(conflict); }

  // Pauses until every strand has come to its next meeting. Between two meetings, strands may read
  // what the others wrote before the first of them.
  [[nodiscard]] Pause Meet() {
    meeting_ = count_ > 1;
    return meeting_ ? Yield() : Spend(0);
  }

  // Keeps a sample or a state of a limit cycle for the result.
  void Record(Solution state) { recorded_.push_back(std::move(state)); }

  // The best solution that other strands have reported since the last call, or null.
  SharedSolution TakeMail() { return std::exchange(mail_, nullptr); }

 private:
  friend class Driver;

  const Model& model_;
  uint32_t index_;
  uint32_t count_;
  Random random_;
  Borrow borrow_;
  double target_ = -kInfinity;
  bool open_ended_;
  Ticks horizon_ = kInfinity;
  Elite elite_;
  double lower_bound_ = -kInfinity;
  std::optional<Conflict> conflict_;  // Until the driver takes it.
  bool has_news_ = false;
  bool meeting_ = false;
  Reading reading_;
  Ending ending_ = Ending::kNone;
  std::vector<Solution> recorded_;
  SharedSolution mail_;
};

}  // namespace harmonium
