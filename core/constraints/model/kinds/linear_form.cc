#include "core/constraints/model/kinds/linear_form.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace harmonium::constraints {
namespace {

auto Key(const Addend& addend) {
  return std::tuple(uint32_t{addend.variable}, uint32_t{addend.is_test}, addend.value);
}

Interval BoundsOf(std::span<const Addend> addends, const Domain& domain) {
  Interval slope;
  if (!addends.front().is_test) {
    const double coefficient = addends.front().coefficient;
    std::tie(slope.least, slope.most) =
        std::minmax({coefficient * static_cast<double>(domain.least),
                     coefficient * static_cast<double>(domain.most)});
    addends = addends.subspan(1);
  }
  Interval tests =
      std::ssize(addends) < domain.size() ? Interval{} : Interval{kInfinity, -kInfinity};
  for (const Addend& test : addends) {
    tests = {std::min(tests.least, test.coefficient), std::max(tests.most, test.coefficient)};
  }
  return {slope.least + tests.least, slope.most + tests.most};
}

}  // namespace

absl::Status LinearForm::Bind(const Scope& scope, const char* field) {
  if (coefficients_.empty()) coefficients_.assign(scope.size(), 1);
  if (coefficients_.size() != scope.size()) {
    return Invalid(field, ": has ", coefficients_.size(), " entries, but there are ", scope.size(),
                   " terms");
  }
  for (size_t k = 0; k < scope.size(); ++k) {
    const double size = std::abs(coefficients_[k]);
    if (!std::isfinite(size)) return Invalid(field, "[", k, "]: is not a finite number");
    const Domain& domain = scope.domain(k);
    const bool is_test = scope.terms[k].test != Term::kItself;
    if (!is_test && domain.labelled()) {
      return Invalid("over[", k, "]: ", scope.variables.Describe(scope.variable(k)),
                     " has labels, so a sum needs a test of it");
    }
    magnitude_ += size * (is_test ? 1 : static_cast<double>(std::max(-domain.least, domain.most)));
    whole_ = whole_ && IsWhole(size);
  }
  // Differences of two sums must be exact as well.
  if (magnitude_ >= 0x1p52) {
    return Invalid(field, ": the terms could add up to 2^52 or more, where sums are not exact");
  }
  Normalize(scope);
  bounds_ = {constant_, constant_};
  ForEachVariable([&](uint32_t variable, std::span<const Addend> addends) {
    const Interval own = BoundsOf(addends, scope.variables[variable]);
    bounds_ = {bounds_.least + own.least, bounds_.most + own.most};
  });
  return absl::OkStatus();
}

void LinearForm::Normalize(const Scope& scope) {
  addends_.reserve(scope.size());
  for (size_t k = 0; k < scope.size(); ++k) {
    const Term& term = scope.terms[k];
    const Domain& domain = scope.domain(k);
    const double coefficient = coefficients_[k];
    const auto at = [&](int32_t value) {
      if (term.test != Term::kItself) return term.HoldsFor(value) ? coefficient : 0;
      return coefficient * static_cast<double>(domain.MeaningOf(value));
    };
    if (domain.size() == 2) {
      constant_ += at(domain.first);
      addends_.push_back({term.variable, 1, domain.last, at(domain.last) - at(domain.first)});
    } else if (term.test == Term::kIsNot) {
      constant_ += coefficient;
      addends_.push_back({term.variable, 1, term.value, -coefficient});
    } else {
      addends_.push_back({term.variable, term.test == Term::kIs, term.value, coefficient});
    }
  }
  if (!std::ranges::is_sorted(addends_, {}, Key)) std::ranges::sort(addends_, {}, Key);
  for (size_t k = 1; k < addends_.size(); ++k) {
    if (Key(addends_[k]) != Key(addends_[k - 1])) continue;
    addends_[k].coefficient += std::exchange(addends_[k - 1].coefficient, 0);
  }
  std::erase_if(addends_, [](const Addend& addend) { return addend.coefficient == 0; });
}

LinearForm::Parts LinearForm::SumInParts(const Scope& scope, const Values& values) const {
  Parts parts;
  for (size_t k = 0; k < scope.size(); ++k) {
    const Term& term = scope.terms[k];
    const double product =
        coefficients_[k] * (term.test == Term::kItself
                                ? static_cast<double>(scope.MeaningIn(values, k))
                                : static_cast<double>(term.HoldsFor(values[term.variable])));
    if (whole_ || IsWhole(coefficients_[k])) {
      parts.whole += product;
    } else {
      parts.fractional += product;
      parts.fractional_size += std::abs(product);
    }
  }
  return parts;
}

double LinearForm::At(std::span<const Addend> addends, const Domain& domain, int32_t value) {
  const double slope = addends.front().is_test ? 0 : addends.front().At(domain, value);
  const auto test = std::ranges::partition_point(
      addends, [&](const Addend& addend) { return !addend.is_test || addend.value < value; });
  return slope + (test == addends.end() ? 0 : test->At(domain, value));
}

}  // namespace harmonium::constraints
