#include "core/quadratic/model/model.h"

#include <algorithm>
#include <cmath>

#include "core/base/exact_sum.h"
#include "core/base/text.h"
#include "core/quadratic/model/hopfield_weights.h"

namespace harmonium::quadratic {
namespace {

absl::Status CheckSizes(const Spec& spec) {
  if (spec.size > kMostVariables) {
    return Invalid("variable_count: ", spec.size, " passes the limit of ", kMostVariables);
  }
  if (spec.terms.size() > kMostTerms) {
    return Invalid("weights: ", spec.terms.size(), " entries pass the limit of ", kMostTerms);
  }
  if (!spec.linear.empty() && spec.linear.size() != spec.size) {
    return Invalid("linear: has ", spec.linear.size(), " entries, but there are ", spec.size,
                   " variables");
  }
  return absl::OkStatus();
}

absl::Status CheckTerm(const Term& term, size_t index, const Spec& spec) {
  if (term.i >= spec.size || term.j >= spec.size) {
    const bool row = term.i >= spec.size;
    return Invalid(row ? "rows[" : "columns[", index, "]: ", row ? term.i : term.j,
                   " is out of range; there are ", spec.size, " variables, counted from 0");
  }
  if (!std::isfinite(term.weight)) return Invalid("weights[", index, "]: is not a finite number");
  if (spec.form == Form::kHopfield && term.i == term.j && term.weight != 0) {
    return Invalid("weights: unit ", term.i, " is connected to itself; a Hopfield network has a ",
                   "zero diagonal");
  }
  return absl::OkStatus();
}

// Checks every number, and moves diagonal terms to where they belong.
absl::StatusOr<ExactSum> CheckAndFoldDiagonal(Spec& spec, Checkpoint& checkpoint) {
  ExactSum costs;
  if (!std::isfinite(spec.offset)) return Invalid("offset: is not a finite number");
  costs.Add(spec.offset);
  for (size_t i = 0; i < spec.linear.size(); ++i) {
    if (!std::isfinite(spec.linear[i])) return Invalid("linear[", i, "]: is not a finite number");
    costs.Add(spec.linear[i]);
  }
  spec.linear.reserve(spec.size);
  while (spec.linear.size() < spec.size) {
    RETURN_IF_ERROR(checkpoint.Pass(4096 * 4));
    spec.linear.resize(std::min<size_t>(spec.size, spec.linear.size() + 4096));
  }
  size_t kept = 0;
  for (size_t t = 0; t < spec.terms.size(); ++t) {
    if (t % 4096 == 0) RETURN_IF_ERROR(checkpoint.Pass(4096 * 4));
    const Term term = spec.terms[t];
    RETURN_IF_ERROR(CheckTerm(term, t, spec));
    costs.Add(term.weight);
    if (term.i != term.j) {
      spec.terms[kept++] = term;
    } else if (spec.form == Form::kQubo) {
      spec.linear[term.i] += term.weight;
    } else if (spec.form == Form::kIsing) {
      spec.offset += term.weight;
    }
  }
  spec.terms.resize(kept);
  if (!costs.Holds()) {
    return Invalid("weights: the coefficients are too large to add up exactly (the limit for ",
                   "integers is 2^53); divide them all by a common factor");
  }
  return costs;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const QuadraticModel>> QuadraticModel::Create(
    Spec spec, Checkpoint& checkpoint) {
  RETURN_IF_ERROR(CheckSizes(spec));
  RETURN_IF_ERROR(checkpoint.Reserve(400.0 * spec.size + 80.0 * spec.terms.size()));
  RETURN_IF_ERROR(CheckNames(spec.names, spec.size, checkpoint));
  ASSIGN_OR_RETURN(const ExactSum costs, CheckAndFoldDiagonal(spec, checkpoint));

  std::shared_ptr<QuadraticModel> model(new QuadraticModel);
  model->form_ = spec.form;
  model->linear_ = std::move(spec.linear);
  model->offset_ = spec.offset;
  model->names_ = std::move(spec.names);
  model->provable_ = costs.Holds(/*headroom=*/16);
  model->sides_interchangeable_ =
      spec.form == Form::kMaxCut && spec.clamps.empty() &&
      std::ranges::all_of(model->linear_, [](double cost) { return cost == 0; });
  RETURN_IF_ERROR(model->SetClamps(spec.clamps));

  if (spec.form == Form::kHopfield) {
    RETURN_IF_ERROR(HopfieldWeightsToCouplings(spec, checkpoint));
  }
  Pace pace;
  ASSIGN_OR_RETURN(Graph graph, checkpoint.Run(pace, BuildGraph(spec.size, spec.terms, pace)));
  model->ising_.graph = std::make_shared<const Graph>(std::move(graph));
  RETURN_IF_ERROR(model->DeriveSpinForm(checkpoint));
  return model;
}

absl::Status QuadraticModel::CheckValue(int32_t value) const {
  if (value == 1 || value == off_value()) return absl::OkStatus();
  return Invalid(value, " is not ", off_value(), " or 1");
}

absl::Status QuadraticModel::SetClamps(const std::vector<Clamp>& clamps) {
  clamps_.resize(size());
  for (size_t c = 0; c < clamps.size(); ++c) {
    const auto [variable, value] = clamps[c];
    if (variable >= size()) {
      return Invalid("clamped_variables[", c, "]: ", variable, " is out of range; there are ",
                     size(), " variables, counted from 0");
    }
    if (const absl::Status status = CheckValue(value); !status.ok()) {
      return Prefixed(absl::StrCat("clamped_values[", c, "]: "), status);
    }
    const int8_t spin = value == 1 ? 1 : -1;
    if (clamps_[variable] == -spin) {
      return Invalid("clamped_variables[", c, "]: variable ", variable,
                     " is clamped to two different values");
    }
    clamps_[variable] = spin;
  }
  return absl::OkStatus();
}

// With x = (1 + s)/2: w·x_i·x_j = w/4·(1 + s_i + s_j + s_i·s_j), and a cut edge is (1 − s_i·s_j)/2.
absl::Status QuadraticModel::DeriveSpinForm(Checkpoint& checkpoint) {
  ising_.field.reserve(size());
  ising_.constant = Signed(offset_);
  if (form_ != Form::kIsing) ising_.scale = form_ == Form::kMaxCut ? 0.5 : 0.25;
  for (size_t i = 0; i < size(); ++i) {
    RETURN_IF_ERROR(checkpoint.Pass(8));
    ising_.field.push_back(linear_[i]);
    if (form_ == Form::kIsing) continue;
    const double row_sum = ising_.graph->summary[i].sum;
    ising_.field[i] = form_ == Form::kMaxCut ? -linear_[i] : 2 * linear_[i] + row_sum;
    ising_.constant += Signed(linear_[i] + ising_.scale * row_sum) / 2;
  }
  return absl::OkStatus();
}

Score QuadraticModel::Evaluate(const Values& values) const {
  const bool cut = form_ == Form::kMaxCut;
  double objective = offset_;
  for (uint32_t i = 0; i < size(); ++i) {
    if (values[i] == 0) continue;
    // A cut edge is counted from its end that is 1; any other pair from its higher end.
    const auto term = [&](uint32_t j, double weight) {
      return weight * (cut ? 1 - values[j] : values[j] * int32_t{j < i});
    };
    const double row = linear_[i] + ising_.graph->SumOverNeighbors(i, term);
    objective += values[i] * row;
  }
  return {.energy = Signed(objective)};
}

absl::Status QuadraticModel::CheckStart(const Values& values) const {
  if (values.size() != size()) {
    return Invalid("values: has ", values.size(), " entries, but there are ", size(), " variables");
  }
  for (size_t i = 0; i < size(); ++i) {
    absl::Status status = CheckValue(values[i]);
    if (status.ok() && clamps_[i] == (values[i] == 1 ? -1 : 1)) {
      status = Invalid("the variable is clamped to the other value");
    }
    if (!status.ok()) return Prefixed(absl::StrCat("values[", i, "]: "), status);
  }
  return absl::OkStatus();
}

void QuadraticModel::Normalize(Values& values) const {
  if (!sides_interchangeable_ || values.empty() || values.front() == 0) return;
  for (int32_t& side : values) side ^= 1;
}

std::vector<std::string> QuadraticModel::Labels(const Values& values) const {
  std::vector<std::string> labels(names_.size());
  for (size_t i = 0; i < labels.size(); ++i) labels[i] = absl::StrCat(names_[i], "=", values[i]);
  return labels;
}

size_t QuadraticModel::label_bytes() const {
  size_t bytes = 0;
  for (const std::string& name : names_) bytes += name.size() + std::string_view("=-1").size();
  return bytes;
}

}  // namespace harmonium::quadratic
