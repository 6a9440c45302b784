#include <algorithm>
#include <cmath>

#include "core/quadratic/model/model.h"
#include "server/convert/problem.h"

namespace harmonium::convert {
namespace {

using Proto = v1::QuadraticProblem;

absl::StatusOr<quadratic::Form> ToForm(Proto::Form form) {
  switch (form) {
    case Proto::FORM_ISING:
      return quadratic::Form::kIsing;
    case Proto::FORM_QUBO:
      return quadratic::Form::kQubo;
    case Proto::FORM_MAX_CUT:
      return quadratic::Form::kMaxCut;
    case Proto::FORM_HOPFIELD:
      return quadratic::Form::kHopfield;
    default:
      return Invalid("form: must be FORM_ISING, FORM_QUBO, FORM_MAX_CUT or FORM_HOPFIELD");
  }
}

uint32_t VariableCount(const Proto& problem) {
  if (problem.variable_count() > 0) return problem.variable_count();
  if (problem.names_size() > 0) return problem.names_size();
  if (problem.linear_size() > 0) return problem.linear_size();
  return std::lround(std::sqrt(problem.matrix_size()));
}

absl::Status AddSparse(const Proto& problem, quadratic::Spec& spec, Checkpoint& checkpoint) {
  const int count = problem.weights_size();
  if (problem.rows_size() != count || problem.columns_size() != count) {
    return Invalid("weights: has ", count, " entries, rows ", problem.rows_size(), " and columns ",
                   problem.columns_size(), "; all three must be equally long");
  }
  if (count > 0 && spec.size == 0) return Invalid("variable_count: is missing");
  spec.terms.reserve(count);
  for (int t = 0; t < count; ++t) {
    if (t % 4096 == 0) RETURN_IF_ERROR(checkpoint.Pass(4096 * 8));
    spec.terms.push_back({problem.rows(t), problem.columns(t), problem.weights(t)});
  }
  return absl::OkStatus();
}

absl::Status AddDense(const Proto& problem, quadratic::Spec& spec, Checkpoint& checkpoint) {
  const uint32_t size = spec.size;
  if (problem.weights_size() + problem.rows_size() + problem.columns_size() > 0) {
    return Invalid("matrix: give either it or rows, columns and weights, not both");
  }
  if (uint64_t{size} * size != static_cast<uint64_t>(problem.matrix_size())) {
    return Invalid("matrix: has ", problem.matrix_size(), " entries, but ", size,
                   " variables need ", uint64_t{size} * size);
  }
  const auto at = [&](uint32_t i, uint32_t j) { return problem.matrix().data()[i * size + j]; };
  spec.terms.reserve(problem.matrix_size());
  for (uint32_t i = 0; i < size; ++i) {
    RETURN_IF_ERROR(checkpoint.Pass(8.0 * size));
    for (uint32_t j = 0; j < size; ++j) {
      if (!std::isfinite(at(i, j))) {
        return Invalid("matrix[", i * size + j, "]: is not a finite number");
      }
      if (at(i, j) != 0) spec.terms.push_back({i, j, at(i, j)});
    }
  }
  spec.whole_matrix = true;
  return absl::OkStatus();
}

}  // namespace

ModelOrError ToModel(const Proto& problem, Checkpoint& checkpoint) {
  quadratic::Spec spec;
  ASSIGN_OR_RETURN(spec.form, ToForm(problem.form()));
  spec.size = VariableCount(problem);
  RETURN_IF_ERROR((problem.matrix().empty() ? AddSparse : AddDense)(problem, spec, checkpoint));
  spec.linear.assign(problem.linear().begin(), problem.linear().end());
  spec.offset = problem.offset();
  spec.names.assign(problem.names().begin(), problem.names().end());
  if (problem.clamped_values_size() != problem.clamped_variables_size()) {
    return Invalid("clamped_values: has ", problem.clamped_values_size(),
                   " entries, but clamped_variables has ", problem.clamped_variables_size());
  }
  for (int c = 0; c < problem.clamped_values_size(); ++c) {
    spec.clamps.push_back({problem.clamped_variables(c), problem.clamped_values(c)});
  }
  return quadratic::QuadraticModel::Create(std::move(spec), checkpoint);
}

}  // namespace harmonium::convert
