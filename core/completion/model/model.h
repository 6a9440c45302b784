#pragma once

#include <memory>
#include <utility>

#include "core/completion/model/answer.h"
#include "core/completion/model/features.h"

namespace harmonium::completion {

// A model that completes rows. It is immutable, valid by construction, and safe to share.
class CompletionModel {
 public:
  virtual ~CompletionModel() = default;

  const Features& features() const { return features_; }

  // `given` has an entry for each feature. The references must outlive the task.
  virtual Task<Answer> Complete(const Values& given, const QueryOptions& query_options,
                                Budget& budget) const = 0;

  // The plain score of a completion: minus its harmony, and how many factors rule it out.
  virtual Score Evaluate(const Values& whole, const Values& given) const = 0;
  virtual Ticks evaluation_cost() const = 0;

  // The most work that each of this many rows deserves, where `allowed` is there for all of them.
  virtual Ticks RowCap(size_t rows, Ticks allowed) const {
    return std::max(2e6, allowed / static_cast<Ticks>(rows));
  }

  // Whether given values are hints, which an answer may correct.
  virtual bool corrects() const { return false; }

  virtual size_t bytes() const = 0;

 protected:
  explicit CompletionModel(Features features) : features_(std::move(features)) {}

 private:
  Features features_;
};

using CompletionModelOrError = absl::StatusOr<std::shared_ptr<const CompletionModel>>;

// Keeps the strongest, in order.
inline void KeepStrongest(std::vector<Support>& supports, size_t count) {
  std::ranges::stable_sort(supports, std::greater(), &Support::strength);
  if (supports.size() > count) supports.resize(count);
}

}  // namespace harmonium::completion
