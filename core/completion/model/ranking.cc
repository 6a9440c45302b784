#include "core/completion/model/ranking.h"

#include <algorithm>
#include <utility>

namespace harmonium::completion {

bool Ranking::Wants(double harmony) const {
  if (wholes_.size() < wanted_) return true;
  if (Tied(harmony, best())) return !more_ties_;
  return harmony > wholes_.back().harmony;
}

bool Ranking::Add(const Values& values, double harmony) {
  if (!Wants(harmony) || std::ranges::count(wholes_, values, &Whole::values) > 0) return false;
  const auto place = std::ranges::find_if(wholes_, [&](const Whole& whole) {
    return harmony > whole.harmony && !Tied(harmony, whole.harmony);
  });
  const bool is_best = place == wholes_.begin();
  wholes_.insert(place, {values, harmony});
  const size_t ties = TieCount();
  const size_t kept = std::max<size_t>(wanted_, std::min<size_t>(ties, kMostTies));
  more_ties_ = ties > kept;
  if (wholes_.size() > kept) wholes_.resize(kept);
  return is_best;
}

size_t Ranking::TieCount() const {
  return std::ranges::count_if(wholes_,
                               [&](const Whole& whole) { return Tied(whole.harmony, best()); });
}

void Ranking::MoveInto(Answer& answer) {
  answer.tie_count = TieCount();
  answer.more_ties = more_ties_;
  answer.wholes = std::move(wholes_);
}

}  // namespace harmonium::completion
