#include "core/completion/written/factor_model.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/text.h"
#include "core/completion/network/inference.h"

namespace harmonium::completion {

absl::Status CheckScope(const Features& features, const Scope& scope) {
  Scope sorted = scope;
  std::ranges::sort(sorted);
  const auto* repeat = std::ranges::adjacent_find(sorted);
  if (repeat == sorted.end()) return absl::OkStatus();
  return Invalid(Quoted(features[*repeat].name), " is listed twice");
}

FactorModel::FactorModel(Features features) : CompletionModel(std::move(features)) {
  network_.sizes = this->features().sizes();
  network_.visible = network_.sizes.size();
}

absl::Status FactorModel::Add(std::string name, Scope scope, std::span<const double> weights,
                              Checkpoint& checkpoint) {
  RETURN_IF_ERROR(Prefixed("features: ", CheckScope(features(), scope)));
  double size = 1;
  for (const uint32_t feature : scope) size *= network_.sizes[feature];
  if (size != static_cast<double>(weights.size())) {
    return Invalid("weights: has ", weights.size(), " entries, but the features need ",
                   NumberText(size));
  }
  if (network_.entries.size() + weights.size() > kMostTableEntries) {
    return Invalid("weights: the tables pass the limit of ", kMostTableEntries, " entries");
  }
  RETURN_IF_ERROR(checkpoint.Reserve(5 * (static_cast<double>(bytes()) + 8 * size)));
  const std::span<double> table = network_.Add(std::move(scope));
  double mean = 0;
  for (size_t k = 0; k < weights.size(); ++k) {
    if (k % 1024 == 0) RETURN_IF_ERROR(checkpoint.Pass(100 + 15 * std::min(size, 1024.0)));
    if (!std::isfinite(weights[k]) || weights[k] < 0) {
      return Invalid("weights[", k, "]: must be a finite number, and not negative");
    }
    table[k] = weights[k] > 0 ? std::log(weights[k]) : kImpossible;
    mean += weights[k] / size;
  }
  context_.push_back(mean > 0 ? std::log(mean) : 0);
  names_.push_back(std::move(name));
  return absl::OkStatus();
}

Task<Answer> FactorModel::Complete(const Values& given, const QueryOptions& query_options,
                                   Budget& budget) const {
  Answer answer = co_await Infer(network_, given, query_options, budget);
  if (answer.status.ok())
    answer.supports = Explain(answer.wholes[0].values, given, query_options.support_count);
  co_return answer;
}

Score FactorModel::Evaluate(const Values& whole, const Values& /*given*/) const {
  Score score;
  for (const Network::Factor& factor : network_.factors) {
    const double entry = network_.entries[network_.IndexOf(factor, whole)];
    (Possible(entry) ? score.energy : score.violation) -= Possible(entry) ? entry : -1;
  }
  return score;
}

// A table supports an answer by as much as its entry is above its mean.
std::vector<Support> FactorModel::Explain(const Values& whole, const Values& given,
                                          size_t count) const {
  std::vector<std::pair<double, size_t>> lifts;
  for (size_t f = 0; f < network_.factors.size(); ++f) {
    const Network::Factor& factor = network_.factors[f];
    const double lift = network_.entries[network_.IndexOf(factor, whole)] - context_[f];
    const bool asked =
        std::ranges::any_of(factor.scope, [&](uint32_t v) { return given[v] == kMissing; });
    if (asked && lift > 1e-9) lifts.emplace_back(-lift, f);
  }
  std::vector<Support> supports(std::min(count, lifts.size()));
  std::ranges::partial_sort(lifts, lifts.begin() + supports.size());
  for (size_t k = 0; k < supports.size(); ++k) {
    const size_t f = lifts[k].second;
    supports[k] = {names_[f].empty() ? absl::StrCat("factor ", f) : names_[f], -lifts[k].first};
    for (const uint32_t v : network_.factors[f].scope) supports[k].values.emplace_back(v, whole[v]);
  }
  return supports;
}

}  // namespace harmonium::completion
