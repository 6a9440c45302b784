#include "core/constraints/model/kinds/linear.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace harmonium::constraints {
namespace {

// Reading a fraction, multiplying it and adding it each err by up to half of this, as a share.
constexpr double kEpsilon = 0x1p-52;

// Roundings besides those of the additions: the reading, the product, and the caller's own
// arithmetic on a coefficient or a bound.
constexpr double kSpareRoundings = 4;

// Halves, quarters and so on down to this add up as exactly as whole numbers do.
constexpr double kFinestExactStep = 0x1p-10;

double SizeIfFractional(double bound) { return IsWhole(bound) ? 0 : std::abs(bound); }

}  // namespace

absl::Status Linear::Bind(const Scope& scope, Checkpoint& /*checkpoint*/) {
  RETURN_IF_ERROR(form_.Bind(scope, "linear.coefficients"));
  rounding_ = (static_cast<double>(scope.size()) + kSpareRoundings) * kEpsilon;
  const double size =
      form_.magnitude() + SizeIfFractional(band_.least) + SizeIfFractional(band_.most);
  // Bounds that were meant to be equal may have been rounded past each other.
  if (band_.least - band_.most >
      rounding_ * std::max(SizeIfFractional(band_.least), SizeIfFractional(band_.most)))
    return Invalid("linear: the lower bound is above the upper");
  band_.least = std::min(band_.least, band_.most);
  for (double* bound : {&band_.least, &band_.most}) {
    const double nearest = std::round(*bound);
    if (form_.whole() && std::abs(*bound - nearest) <= rounding_ * std::abs(*bound))
      *bound = nearest;
  }
  if (form_.whole() && IsWhole(band_.least) && IsWhole(band_.most)) return absl::OkStatus();
  const auto is_short = [](double number) { return IsWhole(number / kFinestExactStep); };
  const bool exact = std::ranges::all_of(form_.coefficients(), is_short) && is_short(band_.least) &&
                     is_short(band_.most) && 2 * rounding_ * size < kFinestExactStep;
  // The tolerance, the rounding in Amount, and that of the rearranged sum and its two bounds.
  constexpr double kSourcesOfDoubt = 8;
  if (!exact) band_.doubt = kSourcesOfDoubt * rounding_ * size;
  return absl::OkStatus();
}

double Linear::Amount(const Scope& scope, const Values& values) const {
  const LinearForm::Parts sum = form_.SumInParts(scope, values);
  // The bound goes to the whole part first, so that a big-M cancels before it can blur a fraction.
  const double above = (sum.whole - band_.most) + sum.fractional;
  const double below = (band_.least - sum.whole) - sum.fractional;
  const double excess = std::max(above, below);
  const double bound = above > below ? band_.most : band_.least;
  return excess > rounding_ * (sum.fractional_size + SizeIfFractional(bound)) ? excess : 0;
}

Band Linear::Strict() const {
  return form_.whole() ? Band{std::ceil(band_.least), std::floor(band_.most)} : band_;
}

Interval Linear::Bounds(const Scope& /*scope*/) const {
  const auto [least, most] = form_.bounds();
  const bool meets = least <= band_.most && most >= band_.least;
  const auto [nearest, farthest] = std::minmax({band_.Excess(least), band_.Excess(most)});
  return {meets ? 0 : std::max(0.0, nearest - band_.doubt), farthest};
}

}  // namespace harmonium::constraints
