#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/completion/model/model.h"
#include "core/completion/network/network.h"

namespace harmonium::completion {

// Values that occur together: Smolensky's knowledge atom.
struct Trace {
  // Its matches minus its mismatches, as a share of its length.
  double Match(const Values& whole) const;

  std::string name;
  Scope features;
  absl::InlinedVector<int32_t, 4> values;
  double strength = 1;
};

// Written traces, with H = Σ σ · max(0, match − κ).
class TraceModel final : public CompletionModel {
 public:
  struct Spec {
    std::vector<Trace> traces;  // Each has a positive strength, and names no feature twice.
    std::optional<double> kappa;
    double temperature = 0;
    bool matches_minus_mismatches = false;  // The 1984 rule: κ = 0, and σ times the length.
  };

  static CompletionModelOrError Create(Features features, Spec spec, Checkpoint& checkpoint);

  Task<Answer> Complete(const Values& given, const QueryOptions& query_options,
                        Budget& budget) const override;
  Score Evaluate(const Values& whole, const Values& given) const override;
  Ticks evaluation_cost() const override { return 3.0 * total_length_; }
  size_t bytes() const override {
    return features().bytes() + network_.bytes() + sizeof(Trace) * traces_.size() +
           8 * total_length_;
  }

  const std::vector<Trace>& traces() const { return traces_; }
  double kappa() const { return kappa_; }

 private:
  explicit TraceModel(Features features) : CompletionModel(std::move(features)) {}

  double Gain(const Trace& trace, const Values& whole) const;
  absl::Status BuildNetwork(Checkpoint& checkpoint);
  Ticks Tabulate(const Trace& trace, const Network::Factor& factor, Values& state);
  void AddActivation(const Trace& trace);

  std::vector<Trace> traces_;
  double kappa_ = 0;
  size_t total_length_ = 0;
  Network network_;
  bool activations_can_tie_ = false;
};

}  // namespace harmonium::completion
