#include "core/completion/network/inference.h"

#include <numeric>
#include <optional>
#include <utility>

#include "core/completion/network/clamping.h"
#include "core/completion/network/exact.h"
#include "core/completion/network/sampling.h"

namespace harmonium::completion {
namespace {

Answer Impossible(bool proved) {
  Answer answer;
  answer.exact = proved;
  answer.status =
      proved ? absl::FailedPreconditionError("the given values have probability zero")
             : absl::NotFoundError(
                   "no completion with a probability above zero was found; allow more time");
  return answer;
}

// Puts the probabilities in the original's terms, where struck-out values have none.
void ExpandProbabilities(const Network& network, const Clamped& clamped, Answer& answer) {
  const std::vector<double> found = std::exchange(answer.probabilities, {});
  const double* next = found.data();
  for (const uint32_t feature : answer.features) {
    const size_t first = answer.probabilities.size();
    answer.probabilities.resize(first + network.sizes[feature]);
    const auto& domain = clamped.domains[feature];
    if (domain.size() == 1) {
      answer.probabilities[first + domain[0]] = 1;
      continue;
    }
    const double total = std::reduce(next, next + domain.size());
    for (const int32_t value : domain) answer.probabilities[first + value] = *next++ / total;
  }
}

}  // namespace

Task<Answer> Infer(const Network& network, const Values& given, const QueryOptions& query_options,
                   Budget& budget) {
  const std::optional<Clamped> found = co_await Clamp(network, given, budget.pace);
  if (!found) co_return Impossible(/*proved=*/true);
  const Clamped& clamped = *found;
  std::optional<Answer> exact =
      co_await InferExactly(clamped.rest, clamped.constant, query_options, budget);
  Answer answer;
  if (exact) {
    answer = *std::move(exact);
  } else {
    const auto outer = budget.observe;
    if (outer) {
      budget.observe = [&](Budget::Moment moment) {
        const Values whole = moment.best != nullptr ? clamped.Expand(*moment.best) : Values();
        if (moment.best != nullptr) moment.best = &whole;
        outer(moment);
      };
    }
    answer = co_await InferBySampling(clamped.rest, clamped.constant, query_options, budget);
    budget.observe = outer;
  }
  std::erase_if(answer.wholes, [](const Whole& whole) { return !Possible(whole.harmony); });
  if (answer.wholes.empty()) co_return Impossible(answer.exact);
  for (Whole& whole : answer.wholes) whole.values = clamped.Expand(whole.values);
  for (uint32_t feature = 0; feature < given.size(); ++feature) {
    if (given[feature] < 0) answer.features.push_back(feature);
  }
  if (query_options.probabilities) ExpandProbabilities(network, clamped, answer);
  co_return answer;
}

}  // namespace harmonium::completion
