#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

#include "core/quadratic/model/model.h"

namespace harmonium::quadratic {

inline std::shared_ptr<const QuadraticModel> Build(const Spec& spec) {
  Checkpoint checkpoint;
  return QuadraticModel::Create(spec, checkpoint).value();
}

inline double SmallInteger(Random& random) { return random.Below(7) - 3.0; }
inline double Real(Random& random) { return random.Uniform() * 2 - 1; }

inline Spec RandomSpec(Form form, uint32_t size, size_t terms, bool linear, Random& random,
                       const std::function<double(Random&)>& draw = SmallInteger) {
  Spec spec{.form = form, .size = size};
  while (spec.terms.size() < terms) {
    const Term term{random.Below(size), random.Below(size), draw(random)};
    if (form != Form::kHopfield || term.i < term.j) spec.terms.push_back(term);
  }
  for (uint32_t i = 0; linear && i < size; ++i) spec.linear.push_back(draw(random));
  spec.offset = draw(random);
  return spec;
}

// The energy straight from the definitions, with no graph in between.
inline double EnergyOf(const Spec& spec, const Values& x) {
  double total = spec.offset;
  for (size_t i = 0; i < spec.linear.size(); ++i) total += spec.linear[i] * x[i];
  for (const auto& [i, j, w] : spec.terms) {
    if (spec.form == Form::kMaxCut) {
      total += x[i] != x[j] ? w : 0;
    } else {
      total += (spec.form == Form::kHopfield ? -w : w) * x[i] * x[j];
    }
  }
  return spec.form == Form::kMaxCut ? -total : total;
}

inline Values StateNumber(const Spec& spec, uint32_t bits) {
  Values x(spec.size, spec.form == Form::kIsing ? -1 : 0);
  for (uint32_t i = 0; i < spec.size; ++i) x[i] = (bits >> i) & 1 ? 1 : x[i];
  return x;
}

// The energies of all the states that keep the clamps, lowest first.
inline std::vector<double> BruteForce(const Spec& spec) {
  std::vector<double> energies;
  for (uint32_t bits = 0; bits < 1U << spec.size; ++bits) {
    const Values x = StateNumber(spec, bits);
    if (std::ranges::all_of(spec.clamps, [&](Clamp c) { return x[c.variable] == c.value; })) {
      energies.push_back(EnergyOf(spec, x));
    }
  }
  std::ranges::sort(energies);
  return energies;
}

}  // namespace harmonium::quadratic
