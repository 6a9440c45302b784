#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/anneal/model.h"
#include "core/base/checkpoint.h"
#include "core/quadratic/model/ising.h"

namespace harmonium::quadratic {

enum class Form : uint8_t {
  kIsing,     // s = ±1:  minimise Σ w s_i s_j + Σ linear·s + offset
  kQubo,      // x = 0/1: minimise Σ w x_i x_j + Σ linear·x + offset
  kMaxCut,    // x = 0/1: maximise Σ w [x_i ≠ x_j] + Σ linear·x + offset
  kHopfield,  // x = 0/1: minimise −½ Σ_ij w_ij x_i x_j + Σ linear·x + offset
};

inline constexpr uint32_t kMostVariables = 1U << 24;
inline constexpr size_t kMostTerms = size_t{1} << 26;

struct Clamp {
  uint32_t variable;
  int32_t value;
};

// A problem as its caller gave it, not yet checked.
struct Spec {
  Form form = Form::kIsing;
  uint32_t size = 0;
  Terms terms;
  bool whole_matrix = false;   // A pair that `terms` leaves out is known to be zero.
  std::vector<double> linear;  // Empty, or one per variable.
  double offset = 0;
  std::vector<std::string> names;
  std::vector<Clamp> clamps;
};

class QuadraticModel final : public Model {
 public:
  // Errors name the field of QuadraticProblem that is at fault.
  static absl::StatusOr<std::shared_ptr<const QuadraticModel>> Create(Spec spec,
                                                                      Checkpoint& checkpoint);

  std::string_view family() const override { return "quadratic"; }
  size_t size() const override { return linear_.size(); }
  bool maximizes() const override { return form_ == Form::kMaxCut; }
  Objective objective() const override { return maximizes() ? Objective{"cut"} : Objective{}; }
  Score Evaluate(const Values& values) const override;
  Ticks evaluation_cost() const override { return ising_.PassCost(); }
  absl::Status CheckStart(const Values& values) const override;
  void Normalize(Values& values) const override;
  std::vector<std::string> Labels(const Values& values) const override;
  size_t label_bytes() const override;
  absl::StatusOr<std::unique_ptr<Search>> NewSearch(const RunOptions& options) const override;

  const Ising& ising() const { return ising_; }
  const Spins& clamps() const { return clamps_; }  // 0 for a free variable.
  int32_t off_value() const { return form_ == Form::kIsing ? -1 : 0; }

  // Whether the spin form keeps integer costs exact, as a proof of optimality needs.
  bool provable() const { return provable_; }

 private:
  QuadraticModel() = default;

  absl::Status CheckValue(int32_t value) const;
  absl::Status SetClamps(const std::vector<Clamp>& clamps);
  absl::Status DeriveSpinForm(Checkpoint& checkpoint);

  Form form_ = Form::kIsing;
  std::vector<double> linear_;
  double offset_ = 0;
  std::vector<std::string> names_;
  Spins clamps_;
  Ising ising_;  // Its graph holds the caller's own weights, negated for a Hopfield network.
  bool provable_ = true;
  bool sides_interchangeable_ = false;
};

}  // namespace harmonium::quadratic
