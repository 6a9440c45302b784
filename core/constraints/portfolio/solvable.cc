#include "core/constraints/portfolio/solvable.h"

#include <algorithm>

#include "core/constraints/portfolio/portfolio.h"

namespace harmonium::constraints {
namespace {

class SolvableModel final : public Model {
 public:
  explicit SolvableModel(std::shared_ptr<const ConstraintModel> model) : model_(std::move(model)) {}

  const ConstraintModel& model() const { return *model_; }

  std::string_view family() const override { return "constraints"; }
  size_t size() const override { return model_->size(); }
  bool maximizes() const override { return model_->maximizes(); }
  Objective objective() const override { return model_->objective(); }
  Score Evaluate(const Values& values) const override { return model_->Evaluate(values); }
  Ticks evaluation_cost() const override { return model_->evaluation_cost(); }
  Breaches ListBreaches(const Values& values) const override {
    return model_->ListBreaches(values);
  }
  Ticks listing_cost() const override { return evaluation_cost(); }
  absl::Status CheckStart(const Values& values) const override {
    return model_->CheckStart(values);
  }
  bool IsComplete(const Values& start) const override {
    return start.size() == size() && !std::ranges::contains(start, kUnset);
  }
  std::vector<std::string> Labels(const Values& values) const override {
    return model_->Labels(values);
  }
  size_t label_bytes() const override { return model_->label_bytes(); }

  absl::StatusOr<std::unique_ptr<Search>> NewSearch(const RunOptions& options) const override {
    if (options.method != Method::kAutomatic)
      return Invalid("options.method: does not apply to a constraint set");
    return NewPortfolio(*model_, options);
  }

 private:
  std::shared_ptr<const ConstraintModel> model_;
};

}  // namespace

const ConstraintModel* ConstraintSetOf(const Model& model) {
  const auto* solvable = dynamic_cast<const SolvableModel*>(&model);
  return solvable != nullptr ? &solvable->model() : nullptr;
}

std::shared_ptr<const Model> Solvable(std::shared_ptr<const ConstraintModel> model) {
  return std::make_shared<SolvableModel>(std::move(model));
}

}  // namespace harmonium::constraints
