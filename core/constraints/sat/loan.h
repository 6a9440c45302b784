#pragma once

#include <utility>

#include "core/base/borrow.h"

namespace harmonium::constraints {

// Borrows for something that grows, in steps that are few and small.
class Loan {
 public:
  // The first `covered` bytes are in the load's estimate already.
  Loan(Borrow borrow, std::string_view purpose, double covered)
      : borrow_(std::move(borrow)), purpose_(purpose), covered_(covered) {}

  // Whether it may now take this much in all.
  bool Covers(double bytes) {
    constexpr double kLeastStep = 1e6;
    constexpr double kGrowth = 1.1;
    if (bytes <= covered_ + borrowed_) return true;
    const double wanted = kGrowth * (bytes - covered_) + kLeastStep;
    if (!borrow_(purpose_, wanted)) return false;
    borrowed_ = wanted;
    return true;
  }

 private:
  Borrow borrow_;
  std::string_view purpose_;
  double covered_;
  double borrowed_ = 0;
};

}  // namespace harmonium::constraints
