#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/anneal/strand.h"
#include "core/quadratic/model/ising.h"

namespace harmonium::quadratic {

// One thread's states of a problem, annealed together by a vector kernel. Temperatures and
// energies are in the Ising's units.
class Replicas {
 public:
  virtual ~Replicas() = default;

  virtual size_t count() const = 0;
  virtual Ticks sweep_cost() const = 0;

  virtual Task<> Randomize(Strand& strand) = 0;
  virtual Task<> SetAll(const Spins& spins, Pace& pace) = 0;

  // One Metropolis sweep, or a few where they are very short. Returns the share of flips accepted.
  virtual Task<double> Sweep(double temperature, Strand& strand) = 0;

  // The energies under the rounded weights.
  virtual Task<std::vector<double>> Energies(Pace& pace) = 0;
  virtual Task<Spins> Extract(size_t replica, Pace& pace) = 0;

  // Replaces each replica r by replica parents[r], which must be its own parent.
  virtual Task<> Clone(std::span<const uint8_t> parents, Pace& pace) = 0;
};

// A problem's weights, rounded to integers and laid out for one kernel. All threads share it.
class Layout {
 public:
  virtual ~Layout() = default;
  virtual std::unique_ptr<Replicas> NewReplicas() const = 0;

  bool exact = false;  // The rounding lost nothing.
};

// How weights become integers: each is divided by `step` and rounded.
struct Rounding {
  double step;
  bool exact;
};

// Chooses the kernel and the narrowest integers that do the weights justice.
Task<std::unique_ptr<const Layout>> ChooseLayout(const Ising& ising, Pace& pace);

template <typename T>
Task<std::unique_ptr<const Layout>> LayOutLanes(const Ising& ising, Rounding rounding, Pace& pace);

template <typename Weight, typename T>
Task<std::unique_ptr<const Layout>> LayOutDense(const Ising& ising, Rounding rounding, Pace& pace);

// The nearest integer, for sizes below 2^32, without the library call that std::lround is.
inline int64_t Nearest(double x) {
  return static_cast<int64_t>(x + (0x1p32 + 0.5)) - (int64_t{1} << 32);
}

// How many sweeps to run at one temperature, so that setting it is a small part of the work.
inline int SweepsPerTemperature(Ticks sweep_cost) {
  return 1 + static_cast<int>(3000 / sweep_cost);
}

}  // namespace harmonium::quadratic
