#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/completion/model/model.h"
#include "core/completion/network/network.h"

namespace harmonium::completion {

// A product of tables of weights. Its harmony is the natural logarithm of that product.
class FactorModel final : public CompletionModel {
 public:
  explicit FactorModel(Features features);

  // Only before the model is shared. Errors start at a field of Factor.
  absl::Status Add(std::string name, Scope scope, std::span<const double> weights,
                   Checkpoint& checkpoint);

  Task<Answer> Complete(const Values& given, const QueryOptions& query_options,
                        Budget& budget) const override;
  Score Evaluate(const Values& whole, const Values& given) const override;
  Ticks evaluation_cost() const override { return 10.0 * network_.factors.size(); }
  size_t bytes() const override {
    return features().bytes() + network_.bytes() + 40 * names_.size();
  }

 private:
  std::vector<Support> Explain(const Values& whole, const Values& given, size_t count) const;

  Network network_;
  std::vector<std::string> names_;
  std::vector<double> context_;  // The logarithm of each table's mean weight.
};

// Refuses a feature that is listed twice.
absl::Status CheckScope(const Features& features, const Scope& scope);

}  // namespace harmonium::completion
