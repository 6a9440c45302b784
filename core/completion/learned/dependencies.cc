// Finds functional dependencies: columns that one other column fixes in every example, as a town
// fixes its county. Statistical traces blur these, since each value has only a few examples.

#include "core/completion/learned/dependencies.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "core/base/tuning.h"

namespace harmonium::completion {
namespace {

struct Tuning {
  static constexpr const char* kName = "completion.dependencies";

  // Unrelated columns would have broken it this often, so by chance it holds once in e to this
  // power.
  OURS(double, least_breaks_avoided, 20);
  // More causes than this for one effect are hardly ever all missing.
  OURS(int, most_causes, 3);
};
const Tuning kTuning;

// How often two examples differ in the feature.
double Variety(const Items& items, size_t feature) {
  const std::span shares(&items.shares[items.starts[feature]], items.size(feature));
  return 1 - std::inner_product(shares.begin(), shares.end(), shares.begin(), 0.0);
}

// Compares each row with the first that has the same cause, which rules most features out at once.
Task<std::vector<uint32_t>> PossibleEffects(const Sample& sample, uint32_t cause,
                                            std::vector<uint32_t> effects, Pace& pace) {
  std::erase(effects, cause);
  std::vector<std::span<const int16_t>> firsts(sample.items.size(cause));
  size_t next = 0;
  co_await pace.Repeat([&] {
    if (effects.empty() || next == sample.size()) return Pace::kDone;
    const std::span<const int16_t> row = sample[next++];
    if (row[cause] < 0) return 5.0;
    std::span<const int16_t>& first = firsts[row[cause]];
    if (first.empty()) first = row;
    std::erase_if(effects,
                  [&](uint32_t f) { return row[f] != first[f] && row[f] >= 0 && first[f] >= 0; });
    return 10 + 2.0 * effects.size();
  });
  co_return effects;
}

Task<std::optional<Dependency>> Verify(const Sample& sample, uint32_t cause, uint32_t effect,
                                       Pace& pace) {
  const size_t values = sample.items.size(cause);
  Dependency found{cause, effect, 0, std::vector<int16_t>(values, kMissing),
                   std::vector<bool>(values)};
  double confirmations = 0;
  bool broken = false;
  co_await pace.ForEach(sample.size(), 10, [&](size_t r) {
    const std::span<const int16_t> row = sample[r];
    if (row[cause] < 0 || row[effect] < 0) return;
    const int16_t known = std::exchange(found.effects[row[cause]], row[effect]);
    if (known == kMissing) return;
    broken = broken || known != row[effect];
    found.repeated[row[cause]] = true;
    ++confirmations;
  });
  if (broken || confirmations * Variety(sample.items, effect) < kTuning.least_breaks_avoided)
    co_return std::nullopt;
  found.confidence =
      static_cast<float>((confirmations + 1) / (confirmations + 2));  // Laplace's rule.
  co_return found;
}

}  // namespace

Task<std::vector<Dependency>> FindDependencies(const Sample& sample, Ticks budget, Pace& pace) {
  const Items& items = sample.items;
  const Ticks end = pace.spent() + budget;
  std::vector<uint32_t> open;
  for (uint32_t f = 0; f < items.features(); ++f) {
    if (sample.size() * Variety(items, f) >= kTuning.least_breaks_avoided) open.push_back(f);
  }
  // A cause with few values has the most examples for each.
  std::vector<uint32_t> causes = open;
  std::ranges::stable_sort(causes, {}, [&](uint32_t f) { return items.size(f); });
  std::vector<int> cause_counts(items.features());
  std::vector<Dependency> dependencies;
  for (const uint32_t cause : causes) {
    // A bin stands for a range, whose ends say nothing about the numbers beyond them.
    if (items.ordered[cause] || pace.spent() > end) continue;
    const std::vector<uint32_t> effects = co_await PossibleEffects(sample, cause, open, pace);
    for (const uint32_t effect : effects) {
      std::optional<Dependency> found = co_await Verify(sample, cause, effect, pace);
      if (!found) continue;
      dependencies.push_back(*std::move(found));
      if (++cause_counts[effect] == kTuning.most_causes) std::erase(open, effect);
    }
  }
  std::ranges::stable_sort(dependencies, std::greater(), &Dependency::confidence);
  co_return dependencies;
}

}  // namespace harmonium::completion
