// Hopfield's associative memory (1982). By default the weights project onto the span of the
// patterns (Personnaz, Guyon and Dreyfus, 1986), so that correlated patterns are stable too. A
// query becomes an Ising problem over its unknown units, for the quadratic search.

#include "core/completion/written/pattern_model.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/anneal/driver.h"
#include "core/base/text.h"
#include "core/base/tuning.h"
#include "core/completion/model/chain_spread.h"
#include "core/completion/model/ranking.h"

namespace harmonium::completion {
namespace {

struct Tuning {
  static constexpr const char* kName = "completion.patterns";

  // The independent searches, whose agreement gives the error.
  OURS(size_t, runs, 3);
  // The ticks of each, for each pair of unknown units.
  OURS(double, work_per_pair, 300.0);
};
const Tuning kTuning;

constexpr size_t kMostUnits = 2048;

// A hint is too weak to pull one unit off a pattern, which costs nearly 2.
constexpr double kHint = 0.25;

double Spin(int32_t value) { return value == kMissing ? 0 : 2 * value - 1; }

double Dot(const double* a, const std::vector<double>& b) {
  return std::transform_reduce(b.begin(), b.end(), a, 0.0);
}

Task<Outcome> Solve(std::shared_ptr<const Model> model, RunOptions options, Pace& pace) {
  const std::unique_ptr<Driver> driver =
      Driver::Create(std::move(model), std::move(options), {}).value();
  while (driver->Advance() != Driver::Step::kStopped) co_await pace.Spend(kTicksPerUnit);
  co_return driver->Finish();
}

}  // namespace

CompletionModelOrError PatternModel::Create(Features features, Spec spec, Checkpoint& checkpoint) {
  if (features.size() > kMostUnits) {
    return Invalid("features: ", features.size(), " pass the limit of ", kMostUnits,
                   " for patterns");
  }
  if (spec.patterns.empty()) return Invalid("patterns: none is given");
  if (spec.patterns.size() > kMostUnits) return Invalid("patterns: pass the limit of ", kMostUnits);
  for (size_t f = 0; f < features.size(); ++f) {
    if (features.sizes()[f] != 2)
      return Invalid("values: ", Quoted(features[f].name), " must have two");
  }
  RETURN_IF_ERROR(checkpoint.Reserve(50.0 * features.size() * features.size()));
  std::shared_ptr<PatternModel> model(new PatternModel(std::move(features), std::move(spec)));
  RETURN_IF_ERROR(model->Store(checkpoint));
  return model;
}

void PatternModel::AddOuterProduct(const std::vector<double>& vector, double scale) {
  for (size_t i = 0; i < size(); ++i) {
    for (size_t j = 0; j < size(); ++j) weights_[i * size() + j] += scale * vector[i] * vector[j];
  }
}

absl::Status PatternModel::Store(Checkpoint& checkpoint) {
  weights_.assign(size() * size(), 0);
  bias_.assign(size(), 0);
  std::vector<double> origin(size());
  if (!spec_.hebbian) std::ranges::transform(spec_.patterns[0], origin.begin(), Spin);
  // The part of a vector that the weights so far don't span.
  const auto beyond = [&](std::vector<double> vector) {
    const std::vector<double> whole = vector;
    for (size_t i = 0; i < size(); ++i) vector[i] -= Dot(&weights_[i * size()], whole);
    return vector;
  };
  for (const Values& pattern : spec_.patterns) {
    RETURN_IF_ERROR(checkpoint.Pass(2 * evaluation_cost()));
    std::vector<double> vector(size());
    for (size_t i = 0; i < size(); ++i) vector[i] = Spin(pattern[i]) - origin[i];
    if (!spec_.hebbian) vector = beyond(beyond(vector));  // Twice, against rounding.
    const double length = Dot(vector.data(), vector);
    if (length > 1e-9) AddOuterProduct(vector, 1 / length);
  }
  if (!spec_.hebbian) {
    bias_ = beyond(origin);
    constant_ = -(static_cast<double>(size()) + Dot(bias_.data(), origin)) / 2;
  }
  for (size_t i = 0; i < size(); ++i) {
    const double diagonal = std::exchange(weights_[i * size() + i], 0);
    if (!spec_.hebbian) constant_ += diagonal / 2;
  }
  return absl::OkStatus();
}

Score PatternModel::Evaluate(const Values& whole, const Values& given) const {
  std::vector<double> spins(size());
  std::ranges::transform(whole, spins.begin(), Spin);
  double harmony = constant_;
  for (size_t i = 0; i < size(); ++i) {
    harmony += spins[i] * (Dot(&weights_[i * size()], spins) / 2 + bias_[i]);
    if (given[i] != kMissing && given[i] != whole[i]) harmony -= 2 * kHint;
  }
  // Rounded, so that stored patterns tie.
  return {.energy = -std::round(harmony * 0x1p20) * 0x1p-20};
}

Task<quadratic::Spec> PatternModel::AsIsing(const Values& given, const std::vector<uint32_t>& free,
                                            Pace& pace) const {
  std::vector<double> cue(size());
  std::ranges::transform(given, cue.begin(), Spin);
  quadratic::Spec ising;
  ising.size = free.size();
  co_await pace.ForEach(free.size(), 4.0 * size(), [&](uint32_t a) {
    const double* row = &weights_[free[a] * size()];
    ising.linear.push_back(-bias_[free[a]] - (spec_.noisy ? kHint * cue[free[a]] : Dot(row, cue)));
    for (uint32_t b = 0; b < a; ++b) {
      if (std::abs(row[free[b]]) > 1e-12) ising.terms.push_back({a, b, -row[free[b]]});
    }
  });
  co_return ising;
}

std::vector<Support> PatternModel::Overlaps(const Values& whole) const {
  std::vector<Support> supports;
  for (size_t p = 0; p < spec_.patterns.size(); ++p) {
    double overlap = 0;
    for (size_t i = 0; i < size(); ++i) overlap += Spin(whole[i]) * Spin(spec_.patterns[p][i]);
    if (overlap > 0) supports.push_back({spec_.names[p], overlap / static_cast<double>(size())});
  }
  return supports;
}

Task<Answer> PatternModel::Complete(const Values& given, const QueryOptions& query_options,
                                    Budget& budget) const {
  Answer answer;
  for (uint32_t i = 0; i < size(); ++i) {
    if (spec_.noisy || given[i] == kMissing) answer.features.push_back(i);
  }
  const std::vector<uint32_t>& free = answer.features;
  Checkpoint never;
  quadratic::Spec ising = co_await AsIsing(given, free, budget.pace);
  const auto model = quadratic::QuadraticModel::Create(std::move(ising), never).value();

  Ranking ranking(query_options);
  const auto offer = [&](const Values& values) {
    Values whole = given;
    for (const uint32_t i : free) whole[i] = values[i];
    const double harmony = 0 - Evaluate(whole, given).energy;
    if (ranking.Add(whole, harmony) && budget.observe) budget.observe({0, harmony, 0, &whole});
    return Whole{whole, harmony};
  };
  // Annealing may miss a pattern's narrow basin, so each is tried outright.
  std::vector<Whole> stored;
  co_await budget.pace.ForEach(spec_.patterns.size(), evaluation_cost(),
                               [&](size_t p) { stored.push_back(offer(spec_.patterns[p])); });

  RunOptions options;
  const Ticks wanted =
      query_options.probabilities ? kTuning.work_per_pair * free.size() * free.size() : kInfinity;
  options.limits.work = static_cast<uint64_t>(
      std::clamp(std::min(wanted, budget.left() / kTuning.runs) / kTicksPerUnit, 2.0, 1e9));
  options.solution_count = std::max(query_options.completion_count, kMostTies + 1);
  std::vector<Ranking> runs;
  while (runs.size() < kTuning.runs && !answer.exact) {
    options.seed = budget.random.Bits();
    const Outcome outcome = co_await Solve(model, options, budget.pace);
    answer.exact = outcome.verdict == Verdict::kOptimal;
    Ranking& run = runs.emplace_back(query_options);
    for (const Whole& whole : stored) run.Add(whole.values, whole.harmony);
    co_await budget.pace.ForEach(outcome.solutions.size(), evaluation_cost(), [&](size_t k) {
      Values values(size());
      for (size_t a = 0; a < free.size(); ++a)
        values[free[a]] = outcome.solutions[k].values[a] > 0 ? 1 : 0;
      const Whole whole = offer(values);
      run.Add(whole.values, whole.harmony);
    });
  }

  // The best completions share the probability. The runs show how far that list can be trusted.
  const auto shares = [&](const std::vector<Whole>& wholes) {
    Tally tally{std::vector<double>(2 * free.size()), 1};
    const double ties = std::ranges::count(wholes, wholes[0].harmony, &Whole::harmony);
    for (size_t k = 0; k < static_cast<size_t>(ties); ++k) {
      for (size_t a = 0; a < free.size(); ++a)
        tally.sums[2 * a + wholes[k].values[free[a]]] += 1 / ties;
    }
    return tally;
  };
  std::vector<Tally> tallies;
  tallies.reserve(runs.size());
  for (const Ranking& run : runs) tallies.push_back(shares(run.wholes()));
  if (!answer.exact) answer.error = Combine(tallies, free.size(), answer.probabilities);
  answer.probabilities = shares(ranking.wholes()).sums;
  ranking.MoveInto(answer);
  if (answer.more_ties && query_options.probabilities) {
    answer.exact = false;
    answer.error = std::max(answer.error, 0.5 / std::sqrt(answer.tie_count));
  }
  answer.supports = Overlaps(answer.wholes[0].values);
  KeepStrongest(answer.supports, query_options.support_count);
  co_return answer;
}

}  // namespace harmonium::completion
