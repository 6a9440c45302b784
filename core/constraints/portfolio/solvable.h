#pragma once

#include <memory>

#include "core/constraints/model/model.h"

namespace harmonium::constraints {

// The constraint set as a Model, whose search is the portfolio.
std::shared_ptr<const Model> Solvable(std::shared_ptr<const ConstraintModel> model);

// The way back, or null for another family.
const ConstraintModel* ConstraintSetOf(const Model& model);

inline std::shared_ptr<const Model> Solvable(Spec spec) {
  return Solvable(std::make_shared<ConstraintModel>(std::move(spec)));
}

}  // namespace harmonium::constraints
