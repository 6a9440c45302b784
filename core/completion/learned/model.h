#pragma once

#include "core/completion/learned/blend.h"
#include "core/completion/model/model.h"

namespace harmonium::completion {

// Traces learned from a table. A completion's harmony is the logarithm of its probability, given
// the rest of the row.
class LearnedModel final : public CompletionModel {
 public:
  static CompletionModelOrError Create(Learned learned, Checkpoint& checkpoint);

  Task<Answer> Complete(const Values& given, const QueryOptions& query_options,
                        Budget& budget) const override;
  Score Evaluate(const Values& whole, const Values& given) const override;
  Ticks evaluation_cost() const override { return kTicksPerUnit; }
  Ticks RowCap(size_t rows, Ticks allowed) const override;
  size_t bytes() const override;

  const Learned& learned() const { return learned_; }

 private:
  LearnedModel(Features features, Learned learned)
      : CompletionModel(std::move(features)), learned_(std::move(learned)) {}

  Ticks Estimate(const Values& given, Ticks cap, Random& random, Answer& answer) const;
  std::vector<Support> Explain(const Blend& blend, const Values& whole, const Values& given,
                               size_t count) const;
  Support Describe(Blend::Source source, double share, const Values& whole,
                   const Values& given) const;
  void AddPairs(double share, const Values& whole, const Values& given, size_t count,
                std::vector<Support>& supports) const;

  Learned learned_;
};

}  // namespace harmonium::completion
