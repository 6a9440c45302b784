#pragma once

#include <vector>

#include "core/constraints/local/followers.h"

namespace harmonium::constraints {

enum class MoveKind : uint8_t {
  kAssign,    // One variable takes a value. In a permutation or an exactly-one group, it swaps.
  kBargain,   // The same, with a value whose cached cost is within the allowance.
  kExchange,  // Two variables of one sum trade values, or an amount.
  kFill,      // A block of a sequence takes one value.
  kTrade,     // Two sequences trade a block.

  kShuffle,  // Two blocks of one sequence trade places.
};

// Proposes moves that keep the structure which it finds in the hard constraints.
class Mover {
 public:
  explicit Mover(State& state) : state_(state), assignment_(state.assignment) {}

  Task<> Survey(Pace& pace);

  // Makes the state keep that structure, as far as it easily can.
  Task<> Settle(Random& random, Pace& pace);

  const std::vector<MoveKind>& kinds() const { return kinds_; }
  const std::vector<uint32_t>& movable() const { return movable_; }

  Change AnyChange(Random& random) const {
    return assignment_.AnyChange(movable_[random.Below(movable_.size())], random);
  }

  // Builds a move about a change, whose value only some kinds use. It may come out empty.
  void Propose(MoveKind kind, Change change, Random& random, double allowance = 0);

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  struct Role {
    uint32_t permutation = kNone;  // A group of Counts.
    uint32_t one_hot = kNone;      // A row of Sums.
    uint32_t line = kNone;
    uint32_t place = 0;
  };

  Ticks FindOneHot(uint32_t row);
  Task<> FindLines(Pace& pace);

  void Set(uint32_t variable, int32_t value) {
    if (assignment_.domains.Allows(variable, value)) state_.Propose(variable, value);
  }
  bool Swap(uint32_t a, uint32_t b);
  void Assign(Change change, Random& random);
  void Bargain(uint32_t variable, double allowance, Random& random);
  size_t HotPlace(uint32_t row) const;
  void SetOneHot(uint32_t row, size_t place);
  uint32_t Partner(uint32_t variable, Random& random) const;
  void Exchange(uint32_t variable, Random& random);
  void MoveBlocks(MoveKind kind, Change change, Random& random);

  State& state_;
  Assignment& assignment_;
  Followers followers_;
  std::vector<Role> roles_;
  std::vector<uint32_t> movable_;
  std::vector<MoveKind> kinds_;
  std::vector<std::span<const Term>> lines_;
};

}  // namespace harmonium::constraints
