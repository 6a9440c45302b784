#include "core/constraints/kinds/linear.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/constraints/local/state.h"
#include "core/constraints/sat/diagram.h"

namespace harmonium::constraints {
namespace {

Interval Reach(const Addend& addend, const Domain& domain, const Choices& choices) {
  const uint32_t variable = addend.variable;
  Interval factor{static_cast<double>(domain.least), static_cast<double>(domain.most)};
  if (addend.is_test) {
    const std::optional<bool> truth = choices.Truth({variable, Term::kIs, addend.value});
    factor = {truth == true ? 1.0 : 0.0, truth == false ? 0.0 : 1.0};
  } else if (domain.listed.empty() || choices.fixed(variable)) {
    factor = {static_cast<double>(domain.MeaningOf(choices.low(variable))),
              static_cast<double>(domain.MeaningOf(choices.high(variable)))};
  }
  const auto [least, most] =
      std::minmax({addend.coefficient * factor.least, addend.coefficient * factor.most});
  return {least, most};
}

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

void Linear::Prune(const Scope& scope, Choices& choices) const {
  Interval total;
  for (const Addend& addend : form_.addends()) {
    const Interval own = Reach(addend, scope.variables[addend.variable], choices);
    total = {total.least + own.least, total.most + own.most};
  }
  const Band band = Shifted(Strict());
  const double room_above = band.most + band.doubt - total.least;
  const double room_below = total.most - (band.least - band.doubt);
  if (room_above < 0 || room_below < 0 || band.least > band.most) {
    choices.Fail();
    return;
  }
  for (const Addend& addend : form_.addends()) {
    const uint32_t variable = addend.variable;
    const Domain& domain = scope.variables[variable];
    const Interval own = Reach(addend, domain, choices);
    if (own.most - own.least <= std::min(room_above, room_below)) continue;
    const Interval fits{own.most - room_below, own.least + room_above};
    const auto is_out = [&](double part) { return part < fits.least || part > fits.most; };
    if (addend.is_test) {
      if (is_out(addend.coefficient)) choices.Remove(variable, addend.value);
      if (is_out(0)) choices.Restrict(variable, addend.value, addend.value);
    } else if (domain.listed.empty()) {
      const auto [least, most] =
          std::minmax({fits.least / addend.coefficient, fits.most / addend.coefficient});
      choices.Restrict(variable, least - 1e-6, most + 1e-6);
    }
  }
}

bool Linear::Encode(const Scope& scope, Encoder& encoder) const {
  // Sums of fractions rarely coincide, so their diagram would be large, and might round otherwise.
  if (!form_.whole()) return false;
  const Band band = Shifted(encoder.hard() ? Strict() : band_);
  for (const double sign : {1.0, -1.0}) {
    const double bound = sign > 0 ? band.most : -band.least;
    if (bound == kInfinity) continue;
    Diagram diagram(encoder);
    form_.ForEachVariable([&](uint32_t variable, std::span<const Addend> addends) {
      diagram.AddLayer(variable, [&](int32_t value) {
        return sign * LinearForm::At(addends, scope.variables[variable], value);
      });
    });
    if (!diagram.DemandAtMost(bound)) return false;
  }
  return true;
}

void Linear::Track(const Scope& scope, double weight, State& state) const {
  if (band_.doubt == 0) {
    state.sums.Add(form_.addends(), Shifted(band_), weight, state.board);
    return;
  }
  state.sums.AddRounded(form_.addends(), Shifted(band_), weight, state.board, *this, scope);
}

}  // namespace harmonium::constraints
