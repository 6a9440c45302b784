#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/constraints/model/rule.h"

namespace harmonium::constraints {

// By a cast, because floor is a library call on a baseline x86-64.
inline bool IsWhole(double number) {
  return !(std::abs(number) < 0x1p52) ||
         static_cast<double>(static_cast<int64_t>(number)) == number;
}

// A coefficient times a variable's number, or times the test "variable = value".
struct Addend {
  double At(const Domain& domain, int32_t held) const {
    if (is_test) return held == value ? coefficient : 0;
    return coefficient * static_cast<double>(domain.MeaningOf(held));
  }

  uint32_t variable : 31;
  uint32_t is_test : 1;
  int32_t value;
  double coefficient;
};

// The band that a sum should lie in.
struct Band {
  double Excess(double sum) const { return std::max({least - sum, sum - most, 0.0}); }

  double least = -kInfinity;
  double most = kInfinity;
  double doubt = 0;  // A sum of fractions that comes this near a bound may be on either side.
};

// A weighted sum of a scope's terms: as given, and as a constant plus addends sorted by variable.
class LinearForm {
 public:
  // With no coefficients, each is 1.
  explicit LinearForm(std::vector<double> coefficients) : coefficients_(std::move(coefficients)) {}

  absl::Status Bind(const Scope& scope, const char* field);

  // A sum, split by whether its terms' coefficients are whole. Only the other terms are rounded.
  struct Parts {
    double whole = 0;
    double fractional = 0;
    double fractional_size = 0;  // Of those terms, whatever their signs.
  };
  Parts SumInParts(const Scope& scope, const Values& values) const;
  double Sum(const Scope& scope, const Values& values) const {
    const Parts parts = SumInParts(scope, values);
    return parts.whole + parts.fractional;
  }

  double constant() const { return constant_; }
  const std::vector<Addend>& addends() const { return addends_; }
  Interval bounds() const { return bounds_; }
  bool whole() const { return whole_; }
  const std::vector<double>& coefficients() const { return coefficients_; }
  double magnitude() const { return magnitude_; }  // The terms' sizes never add up to more.

  // Calls visit(variable, its addends) for each variable.
  template <typename Visit>
  void ForEachVariable(Visit visit) const {
    for (auto first = addends_.begin(), end = first; first != addends_.end(); first = end) {
      while (end != addends_.end() && end->variable == first->variable) ++end;
      visit(uint32_t{first->variable}, std::span<const Addend>(first, end));
    }
  }

  // What one variable's addends come to at a value.
  static double At(std::span<const Addend> addends, const Domain& domain, int32_t value);

 private:
  void Normalize(const Scope& scope);

  std::vector<double> coefficients_;
  std::vector<Addend> addends_;
  double constant_ = 0;
  Interval bounds_;
  bool whole_ = true;
  double magnitude_ = 0;
};

}  // namespace harmonium::constraints
