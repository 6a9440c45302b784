#include "core/completion/search/problem.h"

#include <algorithm>

#include "core/anneal/search.h"
#include "core/base/tuning.h"
#include "core/completion/written/two_layer.h"

namespace harmonium::completion {
namespace {

struct Tuning {
  static constexpr const char* kName = "completion.search";

  // In ticks.
  OURS(double, first_round, 5e6);
  // The factor from each round to the next.
  OURS(double, growth, 4);
  // With no limits, the fruitless ticks after which a run may stop.
  OURS(double, patience, 5e8);
};
const Tuning kTuning;

// Asks again with ever more work, until an answer is exact.
class CompletionSearch final : public Search {
 public:
  CompletionSearch(const CompletionModel& completion_model, const Values& given,
                   const RunOptions& options)
      : completion_model_(completion_model),
        given_(given),
        options_(options),
        query_options_{.completion_count = options.solution_count,
                       .support_count = 0,
                       .probabilities = false} {}

  Task<> Prepare(Strand& strand) override {
    Values first = given_;
    std::ranges::replace(first, kMissing, 0);
    co_await strand.Spend(Offer(first, strand));
  }

  Task<> Explore(Strand& strand) override {
    for (Ticks work = kTuning.first_round;; work *= kTuning.growth) {
      // A round that would leave too little for a longer one takes the rest.
      const Ticks cap = strand.remaining() < (1 + kTuning.growth) * work ? kInfinity : work;
      Budget budget(strand, strand.random(), cap, [&] { return strand.remaining(); });
      budget.borrow = options_.borrow;
      budget.observe = [&](const Budget::Moment& moment) {
        strand.Observe({moment.temperature, -moment.harmony, moment.acceptance_rate});
        if (moment.best != nullptr) Offer(*moment.best, strand);
      };
      const Answer answer = co_await completion_model_.Complete(given_, query_options_, budget);
      for (size_t k = std::min<size_t>(answer.wholes.size(), query_options_.completion_count);
           k-- > 0;) {
        co_await strand.Spend(Offer(answer.wholes[k].values, strand));
      }
      if (answer.exact) {
        strand.Observe({});
        strand.End(answer.status.ok() ? Ending::kOptimal : Ending::kInfeasible);
        co_return;
      }
    }
  }

  Ticks patience() const override { return kTuning.patience; }

 private:
  Ticks Offer(const Values& whole, Strand& strand) const {
    strand.Report({whole, completion_model_.Evaluate(whole, given_), true});
    return completion_model_.evaluation_cost();
  }

  const CompletionModel& completion_model_;
  const Values& given_;
  const RunOptions& options_;
  QueryOptions query_options_;
};

}  // namespace

absl::Status CompletionProblem::CheckStart(const Values& values) const {
  if (values.size() != size())
    return Invalid("values: has ", values.size(), " entries for ", size(), " features");
  for (size_t f = 0; f < size(); ++f) {
    if (values[f] < 0 ||
        std::cmp_greater_equal(values[f], completion_model_->features().sizes()[f])) {
      return Invalid("values[", f, "]: ", values[f],
                     " is not the index of one of the feature's values");
    }
    if (given_[f] != kMissing && values[f] != given_[f] && !completion_model_->corrects()) {
      return Invalid("values[", f, "]: differs from the given value");
    }
  }
  return absl::OkStatus();
}

std::vector<std::string> CompletionProblem::Labels(const Values& values) const {
  std::vector<std::string> labels;
  for (size_t f = 0; f < size(); ++f) {
    const Feature& feature = completion_model_->features()[f];
    labels.push_back(absl::StrCat(feature.name, "=", feature.values[values[f]]));
  }
  return labels;
}

size_t CompletionProblem::label_bytes() const {
  size_t bytes = 0;
  for (size_t f = 0; f < size(); ++f) {
    const Feature& feature = completion_model_->features()[f];
    bytes += feature.name.size() + 1 +
             std::ranges::max_element(feature.values, {}, &std::string::size)->size();
  }
  return bytes;
}

absl::StatusOr<std::unique_ptr<Search>> CompletionProblem::NewSearch(
    const RunOptions& options) const {
  if (options.method == Method::kAutomatic)
    return std::make_unique<CompletionSearch>(*completion_model_, given_, options);
  const auto* traces = dynamic_cast<const TraceModel*>(completion_model_.get());
  if (options.method != Method::kTwoLayer || traces == nullptr) {
    return Invalid(
        "options.method: a completion takes the default, or with written traces METHOD_TWO_LAYER");
  }
  return NewTwoLayerSearch(*traces, given_, options.dynamics);
}

}  // namespace harmonium::completion
