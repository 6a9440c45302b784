#include "core/constraints/local/prices.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"

namespace harmonium::constraints {
namespace {

struct Tuning {
  static constexpr const char* kName = "constraints.prices";

  // A shorter sum is never priced.
  OURS(size_t, fewest_terms, 8);
  // Nor is one whose largest term is this many times the mean.
  OURS(double, most_term_ratio, 4);
  // A priced row's penalty at the start of a cooling, in temperatures.
  OURS(double, first_stiffness, 2);
  // The factor by which it has grown by the end.
  OURS(double, stiffening, 20);
  // The share of the time that the price lets its row be broken, at the start.
  OURS(double, broken_share, 0.5);
  // How far that share has fallen by the end.
  OURS(double, broken_share_fall, 0.2);
  // The size of one change of price, in temperatures.
  OURS(double, step, 0.3);
};
const Tuning kTuning;

// A sum with a few far larger terms is a big-M switch, not a capacity. And a price is there to
// cancel the pull of the costs, so it is useless on variables that cost nothing.
bool IsLikeACapacity(std::span<const Addend> addends, double mean_size, const CostTable& costs) {
  if (addends.size() < kTuning.fewest_terms) return false;
  const auto size = [](const Addend& addend) { return std::abs(addend.coefficient); };
  const auto has_cost = [&](const Addend& addend) { return costs.Watches(addend.variable); };
  const auto [least, most] = std::ranges::minmax(addends, {}, size);
  return size(least) < size(most) && size(most) < kTuning.most_term_ratio * mean_size &&
         2 * std::ranges::count_if(addends, has_cost) > std::ssize(addends);
}

}  // namespace

Task<> Prices::FindRows(Pace& pace) {
  const Violations& violations = state_.assignment.violations;
  const auto is_equality = [](const Sums::Row& row) { return row.band.least == row.band.most; };
  // Several equalities are hard to meet at all, and need the penalties that adapt.
  const bool several = std::ranges::count_if(state_.sums.rows(), is_equality) > 1;
  co_await pace.ForEach(violations.hard().size(), [&](size_t k) {
    const Violations::Entry& entry = violations[violations.hard()[k]];
    std::span<const Addend> addends;
    if (entry.tracker == Tracker::kSums &&
        !(several && is_equality(state_.sums.rows()[entry.item])))
      addends = state_.sums.AddendsOf(entry.item);
    if (IsLikeACapacity(addends, entry.unit, state_.costs)) {
      rows_.push_back(entry.item);
    } else {
      others_.push_back(violations.hard()[k]);
    }
    return 3 + 3 * static_cast<Ticks>(addends.size());
  });
}

void Prices::Clear() {
  for (const uint32_t row : rows_) state_.sums.SetPrice(row, 0);
}

Ticks Prices::Adjust(double temperature, double phase, double urgency) {
  Violations& violations = state_.assignment.violations;
  const double stiffness =
      kTuning.first_stiffness * std::pow(kTuning.stiffening, phase * phase) * urgency;
  const double broken_share = kTuning.broken_share - kTuning.broken_share_fall * phase;
  for (const uint32_t index : rows_) {
    const Sums::Row& row = state_.sums.rows()[index];
    const double scale = temperature / violations[row.entry].unit;
    violations.Reweigh(row.entry, stiffness * scale);
    // The price is positive against the upper bound, and negative against the lower.
    const bool upper = row.price == 0 ? row.sum > row.band.most : row.price > 0;
    const bool broken = upper ? row.sum > row.band.most : row.sum < row.band.least;
    const double size =
        std::abs(row.price) + kTuning.step * scale * ((broken ? 1 : 0) - broken_share);
    state_.sums.SetPrice(index, (upper ? 1 : -1) * std::max(0.0, size));
  }
  return 6 * static_cast<Ticks>(rows_.size());
}

}  // namespace harmonium::constraints
