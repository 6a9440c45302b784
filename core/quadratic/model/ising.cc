#include "core/quadratic/model/ising.h"

namespace harmonium::quadratic {

Task<double> Ising::Energy(const Spins& spins, Pace& pace) const {
  double twice = 0;
  co_await pace.ForEach(size(), [&](size_t i) {
    twice += spins[i] * (LocalField(i, spins) + field[i]);
    return graph->RowCost(i);
  });
  co_return twice / 2;
}

bool Ising::Confirms(const Spins& spins, double energy) const {
  double twice = 0;
  double magnitude = 0;
  for (size_t i = 0; i < size(); ++i) {
    twice += spins[i] * (LocalField(i, spins) + field[i]);
    magnitude += graph->summary[i].strength + std::abs(field[i]);
  }
  return AgreesUpToRounding(twice / 2, energy, magnitude);
}

Spins RandomSpins(uint32_t size, Random& random) {
  Spins spins(size);
  for (int8_t& spin : spins) spin = random.Coin() ? 1 : -1;
  return spins;
}

Task<> FlipState::MoveTo(Spins spins, Pace& pace) {
  state_ = {std::move(spins), 0};
  local_.resize(ising_.size());
  co_await pace.ForEach(ising_.size(), [&](size_t i) {
    local_[i] = ising_.LocalField(i, state_.spins);
    state_.energy += state_.spins[i] * (local_[i] + ising_.field[i]) / 2;
    return ising_.graph->RowCost(i);
  });
}

}  // namespace harmonium::quadratic
