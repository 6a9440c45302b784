#pragma once

#include <string>
#include <vector>

#include "core/completion/model/model.h"
#include "core/quadratic/model/model.h"

namespace harmonium::completion {

// Hopfield's associative memory over two-valued features, recalled by the quadratic core.
//
// By default the weights follow the projection rule of Personnaz, Guyon and Dreyfus, around the
// patterns' mean: harmony is minus half the squared distance from the flat that they span. Each
// pattern is then a best state, however alike they are, and their negatives are not.
class PatternModel final : public CompletionModel {
 public:
  struct Spec {
    std::vector<Values> patterns;
    std::vector<std::string> names;  // One per pattern.
    bool hebbian = false;            // The classical weights: Σ ξ_i ξ_j over the patterns, over N.
    bool noisy = false;              // Given values are hints.
  };

  static CompletionModelOrError Create(Features features, Spec spec, Checkpoint& checkpoint);

  Task<Answer> Complete(const Values& given, const QueryOptions& query_options,
                        Budget& budget) const override;
  Score Evaluate(const Values& whole, const Values& given) const override;
  Ticks evaluation_cost() const override { return static_cast<Ticks>(weights_.size()); }
  bool corrects() const override { return spec_.noisy; }
  size_t bytes() const override {
    return features().bytes() + 8 * weights_.size() + 4 * size() * spec_.patterns.size();
  }

 private:
  PatternModel(Features features, Spec spec)
      : CompletionModel(std::move(features)), spec_(std::move(spec)) {}

  size_t size() const { return features().size(); }
  absl::Status Store(Checkpoint& checkpoint);
  void AddOuterProduct(const std::vector<double>& vector, double scale);
  Task<quadratic::Spec> AsIsing(const Values& given, const std::vector<uint32_t>& free,
                                Pace& pace) const;
  std::vector<Support> Overlaps(const Values& whole) const;

  Spec spec_;
  // H = ½ s·W·s + bias·s + constant, for spins s = ±1.
  std::vector<double> weights_;
  std::vector<double> bias_;
  double constant_ = 0;
};

}  // namespace harmonium::completion
