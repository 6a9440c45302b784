#pragma once

#include <vector>

#include "core/completion/model/answer.h"

namespace harmonium::completion {

// The best distinct completions met: as many as were wished for, and any that tie with the first.
class Ranking {
 public:
  explicit Ranking(const QueryOptions& query_options, double rounding = kInfinity)
      : wanted_(query_options.completion_count), rounding_(rounding) {}

  bool Tied(double a, double b) const { return completion::Tied(a, b, rounding_); }

  // Whether Add would do anything with a new completion of this harmony.
  bool Wants(double harmony) const;

  // Returns whether it beats all so far.
  bool Add(const Values& values, double harmony);

  double best() const { return wholes_.empty() ? -kInfinity : wholes_.front().harmony; }
  const std::vector<Whole>& wholes() const { return wholes_; }
  void MoveInto(Answer& answer);

 private:
  size_t TieCount() const;

  size_t wanted_;
  double rounding_;
  std::vector<Whole> wholes_;
  bool more_ties_ = false;
};

}  // namespace harmonium::completion
