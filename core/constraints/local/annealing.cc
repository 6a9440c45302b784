// Simulated annealing over whole variables (Kirkpatrick, Gelatt and Vecchi, 1983), with adaptive
// penalties. Each turn is one cooling, or several on a small model.
//
// A fixed penalty is either too soft to give feasible answers or too hard to let the walk move. So
// the penalty of each hard constraint rises while it is broken and sinks while it holds, which
// keeps the walk at the edge of the feasible region, where the good answers are.

#include <algorithm>
#include <array>
#include <cmath>

#include "core/anneal/calibration.h"
#include "core/anneal/rounds.h"
#include "core/anneal/schedule.h"
#include "core/base/tuning.h"
#include "core/constraints/local/local_search.h"
#include "core/constraints/local/prices.h"
#include "core/constraints/local/tactics.h"

namespace harmonium::constraints {
namespace {

struct Tuning {
  static constexpr const char* kName = "constraints.annealing";

  // A cooling gains little after this many ticks for each pair of variables.
  OURS(double, cooling_per_pair, 1e5);
  // It gets the time of this many evaluations besides.
  OURS(double, cooling_evaluations, 100);
  // Less than one of this many parts of a turn is not worth another cooling.
  OURS(double, leftover_parts, 100);
  // Penalties are adjusted after this many ticks for each hard constraint, or more.
  OURS(double, period_per_constraint, 10);
  // They are adjusted at most this often in one cooling.
  OURS(double, most_adjustments, 4000);
  // The ticks at one temperature.
  OURS(double, longest_sweep, 20'000.0);
  // The best assignment is offered at least this often.
  OURS(double, offers_per_cooling, 16);
  // The scale of the costs is read from one trial move for each this many ticks of the cooling.
  OURS(double, ticks_per_probe, 5000);
  // The fewest such moves.
  OURS(double, fewest_probes, 100.0);
  // The most such moves.
  OURS(double, most_probes, 2000.0);
  // The share of uphill moves that pass at the start.
  OURS(double, hot_rate, 0.1);
  // At the start, the median uphill move costs at most this many times the temperature.
  OURS(double, median_rise_in_temperatures, 4);
  // The share of uphill moves that pass at the end.
  OURS(double, cold_rate, 0.0003);
  // A hard constraint's first penalty, in temperatures.
  OURS(double, first_penalty, 4);
  // The share of moves that are aimed at a broken constraint.
  OURS(double, focus, 0.3);
  // The same, until there is a feasible answer.
  OURS(double, focus_until_feasible, 0.8);
  // What an accepted move that changes nothing counts for its kind.
  OURS(double, neutral_merit, 0.1);
  // Every kind of move is credited with this many acceptances.
  OURS(double, prior_merit, 0.1);
  // The share of a kind's record that is kept each time the slots are shared out.
  OURS(double, merit_memory, 0.9);
  // Of 64, for each kind of move.
  OURS(size_t, least_slots, 2);
  // From this phase of the cooling on, a broken constraint raises the urgency, which multiplies the
  // least penalty.
  OURS(double, urgent_phase, 0.85);
  // The factor by which it rises at each adjustment.
  OURS(double, urgency_growth, 1.04);
  // The factor by which it falls back otherwise.
  OURS(double, urgency_decay, 0.9);
  // It stays finite where there is no solution.
  OURS(double, most_urgency, 1e9);
  // In temperatures, so that no constraint is ever ignored.
  OURS(double, least_penalty, 2);
  // The share by which a broken constraint's penalty rises at each adjustment.
  OURS(double, rise, 0.03);
  // The share of the pressing constraints that may be broken at once, at the start.
  OURS(double, broken_share_at_start, 0.1);
  // From this phase on, the walk is held feasible nearly always.
  OURS(double, last_phase, 0.97);
  // How many constraints are then broken, on average.
  OURS(double, broken_in_last_phase, 0.1);
  // How many the cooling aims for as it nears that phase.
  OURS(double, broken_at_end, 0.7);
  // Penalties never sink faster than this share of their rise.
  OURS(double, most_sink, 0.5);
  // In first temperatures. Beyond it, a penalty would drown the costs in rounding.
  OURS(double, most_penalty, 1e6);
  // The slots are shared out after this many adjustments.
  OURS(size_t, adjustments_per_sharing, 8);
};
const Tuning kTuning;

class Annealing final : public LocalSearch {
 public:
  Annealing(Incumbent& incumbent, double claim) : LocalSearch(incumbent), claim_(claim) {}

  Task<bool> Play(Ticks length) override {
    Strand& strand = incumbent_.strand();
    const Ticks end = strand.spent() + length;
    Score reached = kWorstScore;
    do {
      const bool can_move = co_await StartFromBest();
      if (!can_move) co_return false;
      if (prices_ == nullptr) {
        prices_ = std::make_unique<Prices>(*state_);
        co_await prices_->FindRows(strand);
      }
      // On a small problem, several coolings do better than one long one.
      const auto size = static_cast<double>(mover_->movable().size());
      const Ticks enough = kTuning.cooling_per_pair * size * size +
                           kTuning.cooling_evaluations * incumbent_.model().evaluation_cost();
      const Ticks left = end - strand.spent();
      co_await Cool(std::min(left, strand.remaining()) < 2 * enough ? left : enough);
      reached = std::min(reached, state_->score());
    } while (strand.spent() < end - length / kTuning.leftover_parts && strand.remaining() > 0 &&
             !incumbent_.concluded());
    // Short coolings lose to other tactics even where a long one will win. So its progress is
    // measured against its own last turn, not against the best solution.
    co_return reached < std::exchange(last_reached_, reached) && incumbent_.best().score.feasible();
  }

  double claim() const override { return claim_; }

 private:
  static constexpr size_t kSlots = 64;

  struct Record {
    double ticks = 1000;
    double accepted = 1;
  };

  Task<> Cool(Ticks length) {
    Strand& strand = incumbent_.strand();
    co_await Calibrate(length);
    Round round(strand, length, 2 * incumbent_.model().evaluation_cost());
    const Ticks expected = std::min(length, strand.remaining());
    const Ticks period =
        std::max(kTuning.period_per_constraint *
                     static_cast<Ticks>(state_->assignment.violations.hard().size()),
                 expected / kTuning.most_adjustments);
    double phase = 0;
    Ticks since_reweighing = 0;
    const auto step = [&] {
      phase = round.Phase();
      const double temperature = schedule_.At(phase);
      const Ticks ticks = Sweep(temperature, std::min(period, kTuning.longest_sweep));
      since_reweighing += ticks;
      if (since_reweighing < period) return ticks;
      since_reweighing = 0;
      return ticks + Reweigh(temperature, phase);
    };
    while (phase < 1 && !incumbent_.concluded())
      co_await Walk(expected / kTuning.offers_per_cooling, step);
  }

  // Reads the scale of the costs from moves that raise the energy.
  Task<> Calibrate(Ticks length) {
    std::vector<double> rises;
    const auto count = static_cast<size_t>(
        std::clamp(length / kTuning.ticks_per_probe, kTuning.fewest_probes, kTuning.most_probes));
    co_await incumbent_.strand().ForEach(incumbent_.model().has_costs() ? count : 0, [&](size_t k) {
      mover_->Propose(mover_->kinds()[k % mover_->kinds().size()], mover_->AnyChange(random_),
                      random_, kInfinity);
      const double rise = std::abs(state_->Weigh().energy);
      if (rise > 0) rises.push_back(rise);
      state_->Drop();
      return state_->TakeTicks();
    });
    double hot = 1;
    double cold = 1;
    if (!rises.empty()) {
      hot = TemperatureForRate(rises, kTuning.hot_rate);
      // Where costs come in several sizes, the small ones alone would give that rate.
      std::ranges::sort(rises);
      hot = std::max(hot, rises[rises.size() / 2] / kTuning.median_rise_in_temperatures);
      cold = TemperatureForRate(rises, kTuning.cold_rate);
      co_await incumbent_.strand().Spend(100 * static_cast<Ticks>(rises.size()));
    }
    schedule_ = {ScheduleShape::kFitted, {hot, cold}};
    Violations& violations = state_->assignment.violations;
    for (const uint32_t id : violations.hard())
      violations.Reweigh(id, kTuning.first_penalty * hot / violations[id].unit);
    records_.assign(mover_->kinds().size(), {});
    urgency_ = 1;
    prices_->Clear();
    ShareSlots();
  }

  Ticks Sweep(double temperature, Ticks length) {
    Assignment& assignment = state_->assignment;
    const double focus =
        incumbent_.best().score.feasible() ? kTuning.focus : kTuning.focus_until_feasible;
    int tried = 0;
    int accepted = 0;
    for (; assignment.ticks < length; ++tried) {
      const Ticks before = assignment.ticks;
      const uint8_t slot = slots_[next_slot_++ % kSlots];
      const bool focused = !assignment.violations.broken().empty() && random_.Uniform() < focus;
      const double threshold = temperature * random_.QuickExponential();
      mover_->Propose(mover_->kinds()[slot], focused ? RepairBroken() : mover_->AnyChange(random_),
                      random_, threshold);
      if (!assignment.moved.empty()) {
        const Delta delta = state_->Weigh(threshold);
        if (delta.total() <= threshold) {
          Commit();
          ++accepted;
          records_[slot].accepted +=
              delta.energy != 0 || delta.penalty != 0 ? 1 : kTuning.neutral_merit;
        } else {
          state_->Drop();
        }
      }
      records_[slot].ticks += assignment.ticks - before;
    }
    Observe(temperature, static_cast<double>(accepted) / std::max(1, tried));
    return state_->TakeTicks() + 100;
  }

  // Each kind of move gets slots by the root of how often it has lately been accepted for its work.
  void ShareSlots() {
    std::vector<double> merits;
    double total = 0;
    for (Record& record : records_) {
      total += merits.emplace_back(
          std::pow((record.accepted + kTuning.prior_merit) / record.ticks, 0.5));
      record = {kTuning.merit_memory * record.ticks + 100, kTuning.merit_memory * record.accepted};
    }
    size_t slot = 0;
    double share = 0;
    for (size_t kind = 0; kind < merits.size(); ++kind) {
      share +=
          kTuning.least_slots +
          static_cast<double>(kSlots - kTuning.least_slots * merits.size()) * merits[kind] / total;
      while (slot < kSlots && static_cast<double>(slot) < share) slots_[slot++] = kind;
    }
  }

  Ticks Reweigh(double temperature, double phase) {
    Violations& violations = state_->assignment.violations;
    // Near the end, a walk that is still infeasible is forced to be feasible.
    const bool overdue = phase > kTuning.urgent_phase && !violations.broken().empty();
    urgency_ *= overdue ? kTuning.urgency_growth : kTuning.urgency_decay;
    urgency_ = std::clamp(urgency_, 1.0, kTuning.most_urgency);

    const double floor = kTuning.least_penalty * temperature * urgency_;
    const double rise = kTuning.rise;
    // A penalty rests where its rises and sinks cancel, which is when its constraint is broken for
    // the share sink / rise of the time. So the rate of sinking sets how many of the pressing
    // constraints are broken at once, and that number cools with the temperature.
    const double many = std::max(1.0, kTuning.broken_share_at_start * pressing_);
    const double broken = phase > kTuning.last_phase
                              ? kTuning.broken_in_last_phase
                              : many * std::pow(kTuning.broken_at_end / many, phase);
    const double sink = rise * std::min(kTuning.most_sink, broken / std::max(1.0, pressing_));
    const double ceiling = kTuning.most_penalty * schedule_.temperatures.front();
    pressing_ = 0;
    for (const uint32_t id : prices_->others()) {
      const Violations::Entry& entry = violations[id];
      const double weight = entry.weight * entry.unit * (entry.amount > 0 ? 1 + rise : 1 - sink);
      pressing_ += weight > floor ? 1 : 0;
      violations.Reweigh(id, std::clamp(weight, floor, std::max(floor, ceiling)) / entry.unit);
    }
    if (++reweighings_ % kTuning.adjustments_per_sharing == 0) ShareSlots();
    return 50 + 2 * static_cast<Ticks>(prices_->others().size()) +
           prices_->Adjust(temperature, phase, urgency_);
  }

  double claim_;
  Score last_reached_ = kWorstScore;
  std::unique_ptr<Prices> prices_;
  Schedule schedule_;
  std::vector<Record> records_;
  std::array<uint8_t, kSlots> slots_{};
  size_t next_slot_ = 0;
  size_t reweighings_ = 0;
  double urgency_ = 1;
  double pressing_ = 0;  // How many constraints have a weight above the floor.
};

}  // namespace

TacticPtr NewAnnealing(Incumbent& incumbent, double claim) {
  return std::make_unique<Annealing>(incumbent, claim);
}

}  // namespace harmonium::constraints
