#include "core/completion/written/trace_model.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/completion/network/inference.h"

namespace harmonium::completion {
namespace {

constexpr size_t kMostTotalLength = size_t{1} << 22;
constexpr double kSlack = 1e-12;

}  // namespace

double Trace::Match(const Values& whole) const {
  int balance = 0;
  for (size_t k = 0; k < features.size(); ++k) balance += whole[features[k]] == values[k] ? 1 : -1;
  return balance / static_cast<double>(features.size());
}

CompletionModelOrError TraceModel::Create(Features features, Spec spec, Checkpoint& checkpoint) {
  if (spec.kappa && spec.matches_minus_mismatches) {
    return Invalid("kappa: can't be set for matches_minus_mismatches, where it is 0");
  }
  if (spec.kappa && !(std::abs(*spec.kappa) < 1)) return Invalid("kappa: must be between -1 and 1");
  const bool in_range = spec.temperature > 1e-30 && spec.temperature < 1e30;
  if (spec.temperature != 0 && !in_range) {
    return Invalid("temperature: must be 0, or between 1e-30 and 1e30");
  }
  std::shared_ptr<TraceModel> model(new TraceModel(std::move(features)));
  size_t longest = 1;
  for (Trace& trace : spec.traces) {
    longest = std::max(longest, trace.features.size());
    model->total_length_ += trace.features.size();
    if (spec.matches_minus_mismatches) trace.strength *= static_cast<double>(trace.features.size());
  }
  if (model->total_length_ > kMostTotalLength) {
    return Invalid("traces: together they pass the limit of ", kMostTotalLength, " values");
  }
  // Halfway through the range in which only perfect matches pay.
  model->kappa_ = spec.matches_minus_mismatches ? 0 : spec.kappa.value_or(1 - 1.0 / longest);
  model->traces_ = std::move(spec.traces);
  model->network_.temperature = spec.temperature;
  RETURN_IF_ERROR(model->BuildNetwork(checkpoint));
  return model;
}

double TraceModel::Gain(const Trace& trace, const Values& whole) const {
  const double excess = trace.Match(whole) - kappa_;
  return std::abs(excess) < kSlack ? 0 : trace.strength * excess;
}

// Traces over the same few features share a table. Others keep their activations as variables.
absl::Status TraceModel::BuildNetwork(Checkpoint& checkpoint) {
  network_.sizes = features().sizes();
  network_.visible = network_.sizes.size();
  std::map<Scope, std::vector<const Trace*>> groups;
  for (const Trace& trace : traces_) {
    RETURN_IF_ERROR(checkpoint.Pass(100 + 20.0 * trace.features.size()));
    Scope scope = trace.features;
    std::ranges::sort(scope);
    groups[scope].push_back(&trace);
  }
  Values state(features().size());
  for (const auto& [scope, group] : groups) {
    double size = 1;
    for (const uint32_t feature : scope) size *= network_.sizes[feature];
    const bool tabulated = size <= std::clamp(256.0 * group.size(), 1024.0, 0x1p20);
    if (tabulated) network_.Add(scope);
    for (const Trace* trace : group) {
      if (!tabulated) AddActivation(*trace);
      RETURN_IF_ERROR(checkpoint.Pass(tabulated ? Tabulate(*trace, network_.factors.back(), state)
                                                : 100.0 * scope.size()));
      RETURN_IF_ERROR(checkpoint.Reserve(5.0 * bytes()));
      if (network_.entries.size() > kMostTableEntries) {
        return Invalid("traces: their tables pass the limit of ", kMostTableEntries, " entries");
      }
    }
  }
  return absl::OkStatus();
}

Ticks TraceModel::Tabulate(const Trace& trace, const Network::Factor& factor, Values& state) {
  const double temperature = network_.temperature;
  if (temperature == 0 && 1 - 2.0 / trace.features.size() <= kappa_) {
    for (size_t k = 0; k < trace.features.size(); ++k) state[trace.features[k]] = trace.values[k];
    network_.entries[network_.IndexOf(factor, state)] += Gain(trace, state);
    return 30;
  }
  if (temperature > 0) network_.summed.resize(network_.entries.size());
  for (size_t index = 0; index < factor.size; ++index) {
    for (size_t k = factor.scope.size(), rest = index; k-- > 0;
         rest /= network_.sizes[factor.scope[k]]) {
      state[factor.scope[k]] = static_cast<int32_t>(rest % network_.sizes[factor.scope[k]]);
    }
    const double gain = Gain(trace, state);
    network_.entries[factor.first + index] += std::max(0.0, gain);
    if (temperature == 0) continue;
    network_.summed[factor.first + index] +=
        std::max(0.0, gain) + temperature * std::log1p(std::exp(-std::abs(gain) / temperature));
  }
  return 50.0 * factor.size;
}

void TraceModel::AddActivation(const Trace& trace) {
  const auto activation = static_cast<uint32_t>(network_.sizes.size());
  const auto length = static_cast<double>(trace.features.size());
  const size_t first = network_.entries.size();
  network_.sizes.push_back(2);
  network_.Add({activation})[1] = -trace.strength * kappa_;
  for (size_t k = 0; k < trace.features.size(); ++k) {
    const std::span<double> active =
        network_.Add({activation, trace.features[k]}).last(network_.sizes[trace.features[k]]);
    std::ranges::fill(active, -trace.strength / length);
    active[trace.values[k]] *= -1;
  }
  if (network_.temperature > 0) {
    network_.summed.insert(network_.summed.end(), network_.entries.begin() + first,
                           network_.entries.end());
  }
  const double idle_mismatches = length * (1 - kappa_) / 2;
  activations_can_tie_ |= std::abs(idle_mismatches - std::round(idle_mismatches)) < 1e-9;
}

Task<Answer> TraceModel::Complete(const Values& given, const QueryOptions& query_options,
                                  Budget& budget) const {
  Answer answer = co_await Infer(network_, given, query_options, budget);
  // Ties too many to list are counted once for each way to set the traces that gain nothing.
  if (answer.more_ties && activations_can_tie_ && network_.temperature == 0 &&
      query_options.probabilities) {
    answer.exact = false;
    answer.error = 0.5;
  }
  for (Whole& whole : answer.wholes) {
    whole.harmony = 0 - Evaluate(whole.values, given).energy;
    co_await budget.pace.Spend(evaluation_cost());
  }
  for (const Trace& trace : traces_) {
    const double gain = Gain(trace, answer.wholes[0].values);
    const bool asked =
        std::ranges::any_of(trace.features, [&](uint32_t f) { return given[f] == kMissing; });
    if (gain <= 0 || !asked) continue;
    Support& support = answer.supports.emplace_back(Support{trace.name, gain});
    for (size_t k = 0; k < trace.features.size(); ++k)
      support.values.emplace_back(trace.features[k], trace.values[k]);
  }
  KeepStrongest(answer.supports, query_options.support_count);
  co_return answer;
}

Score TraceModel::Evaluate(const Values& whole, const Values& /*given*/) const {
  Score score;
  for (const Trace& trace : traces_) score.energy -= std::max(0.0, Gain(trace, whole));
  return score;
}

}  // namespace harmonium::completion
