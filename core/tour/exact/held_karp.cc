// Held and Karp's dynamic programme over subsets (1962), in the caller's own distances.

#include <algorithm>
#include <array>
#include <bit>

#include "core/base/buffer.h"
#include "core/tour/exact/exact.h"

namespace harmonium::tour {
namespace {

constexpr uint32_t kMostOthers = 17;

// A route leaves `home`, visits all the others, and returns. A closed tour's home is its last stop;
// an open path's is an extra one, next to both ends.
class HeldKarp {
 public:
  explicit HeldKarp(const TourModel& model)
      : model_(model),
        home_(model.size() - (model.spec().open ? 0 : 1)),
        all_((1U << home_) - 1),
        shortest_((size_t{all_} + 1) * home_) {
    const Spec& spec = model.spec();
    for (uint32_t from = 0; from <= home_; ++from) {
      for (uint32_t to = 0; to <= home_; ++to) leg_[from][to] = LegLength(from, to);
    }
    for (const auto& [from, to] : spec.required) {
      partners_[from] |= 1U << to;
      partners_[to] |= 1U << from;
      for (uint32_t other = 0; spec.directed && other <= home_; ++other) {
        if (other != to) leg_[from][other] = kInfinity;
      }
    }
  }

  uint32_t sets() const { return all_ + 1; }

  // Finds the shortest ways from home through exactly `set`, by their last stop.
  void Fill(uint32_t set) {
    for (uint32_t lasts = set; lasts != 0; lasts &= lasts - 1) {
      const uint32_t last = std::countr_zero(lasts);
      double least = kInfinity;
      ForEachWayTo(set, last,
                   [&](uint32_t /*before*/, double length) { least = std::min(least, length); });
      shortest_[set * home_ + last] = least;
    }
  }

  // Walks backwards through the table, which prunes every route that the strand wouldn't want.
  // NOLINTNEXTLINE(misc-no-recursion): one level for each stop.
  Task<> ReportBest(uint32_t set, uint32_t last, double rest, Strand& strand) {
    if (last != home_ || !model_.spec().open) backwards_.push_back(last);
    std::vector<std::pair<double, uint32_t>> ways;
    ForEachWayTo(set, last,
                 [&](uint32_t before, double length) { ways.emplace_back(length, before); });
    std::ranges::sort(ways);
    for (const auto& [length, before] : ways) {
      // Without the slack, rounding could make each of a vast number of ties look better.
      const double total = length + rest;
      if (total == kInfinity ||
          !strand.Wants({.energy = total + std::min(0.25, 1e-14 * std::abs(total))}))
        break;
      if (before != home_) {
        co_await ReportBest(set & ~(1U << last), before, rest + leg_[before][last], strand);
        continue;
      }
      Values route(backwards_.rbegin(), backwards_.rend());
      model_.Normalize(route);
      const Score score = model_.Evaluate(route);
      strand.Report({std::move(route), score, true});
    }
    if (!backwards_.empty()) backwards_.pop_back();
    co_await strand.Spend(500);
  }

  uint32_t home() const { return home_; }

 private:
  double LegLength(uint32_t from, uint32_t to) const {
    const Spec& spec = model_.spec();
    if (spec.open && from == home_) return spec.start.value_or(to) == to ? 0 : kInfinity;
    if (spec.open && to == home_) return spec.end.value_or(from) == from ? 0 : kInfinity;
    return model_.Forbids(from, to) ? kInfinity : spec.distances.Between(from, to);
  }

  template <typename Visit>
  void ForEachWayTo(uint32_t set, uint32_t last, Visit visit) const {
    const uint32_t earlier = set & ~(1U << last);
    // A required partner that is already behind must be the stop just before. Home may still
    // follow.
    uint32_t behind = last == home_ ? 0 : partners_[last] & (earlier | 1U << home_);
    if (set == all_) behind &= all_;
    for (uint32_t befores = earlier == 0 ? 1U << home_ : earlier; befores != 0;
         befores &= befores - 1) {
      const uint32_t before = std::countr_zero(befores);
      if ((behind & ~(1U << before)) != 0) continue;
      visit(before, leg_[before][last] + (earlier == 0 ? 0 : shortest_[earlier * home_ + before]));
    }
  }

  const TourModel& model_;
  uint32_t home_;
  uint32_t all_;
  std::array<std::array<double, kMostOthers + 1>, kMostOthers + 1> leg_{};
  std::array<uint32_t, kMostOthers + 1> partners_{};
  Buffer<double> shortest_;
  Values backwards_;
};

}  // namespace

bool FitsHeldKarp(const TourModel& model) {
  return model.size() <= kMostOthers + (model.spec().open ? 0 : 1);
}

Task<> SolveByHeldKarp(const TourModel& model, Strand& strand) {
  if (model.size() < 2) {
    strand.Report({Values(model.size(), 0), {}, true});
  } else {
    const auto table = std::make_unique<HeldKarp>(model);
    co_await strand.ForEach(table->sets(), 10 + 0.3 * model.size() * model.size(),
                            [&](size_t set) { table->Fill(set); });
    co_await table->ReportBest(table->sets() - 1, table->home(), 0, strand);
  }
  strand.End(strand.best_score().feasible() ? Ending::kOptimal : Ending::kInfeasible);
}

}  // namespace harmonium::tour
