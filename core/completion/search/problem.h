#pragma once

#include <memory>
#include <utility>

#include "core/anneal/model.h"
#include "core/completion/model/model.h"

namespace harmonium::completion {

// One row's completion as a problem to solve. Its objective is the harmony.
class CompletionProblem final : public Model {
 public:
  CompletionProblem(std::shared_ptr<const CompletionModel> completion_model, Values given)
      : completion_model_(std::move(completion_model)), given_(std::move(given)) {}

  Objective objective() const override { return {"harmony"}; }
  std::string_view family() const override { return "completion"; }
  size_t size() const override { return given_.size(); }
  bool maximizes() const override { return true; }
  Score Evaluate(const Values& values) const override {
    return completion_model_->Evaluate(values, given_);
  }
  Ticks evaluation_cost() const override { return completion_model_->evaluation_cost(); }
  absl::Status CheckStart(const Values& values) const override;
  std::vector<std::string> Labels(const Values& values) const override;
  size_t label_bytes() const override;
  absl::StatusOr<std::unique_ptr<Search>> NewSearch(const RunOptions& options) const override;

 private:
  std::shared_ptr<const CompletionModel> completion_model_;
  Values given_;
};

}  // namespace harmonium::completion
