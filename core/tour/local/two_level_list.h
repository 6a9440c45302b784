#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/tour/prepare/circuit.h"

namespace harmonium::tour {

// The nodes' positions around a tour, as a two-level list. The lower level is an array that stays
// still. The upper level is a ring of blocks, each a stretch of that array read in either
// direction. A move splits a few blocks and relinks the ring, so it costs about √n at worst, and
// when the blocks grow too many the array is rewritten.
class TwoLevelList {
 public:
  // A stretch of the tour, from `head` forwards to `tail`.
  struct Stretch {
    Node head;
    Node tail;
    bool reversed;
  };

  explicit TwoLevelList(Order order);

  uint32_t size() const { return static_cast<uint32_t>(nodes_.size()); }

  uint32_t Position(Node v) const {
    const uint32_t slot = slot_[v];
    const Block& block = blocks_[block_at_[slot]];
    const uint32_t position =
        block.start + (block.reversed ? block.end - 1 - slot : slot - block.begin);
    return position < size() ? position : position - size();
  }

  // Puts the stretches, which cover the tour, in the given order. The first stays where it is, and
  // is not reversed. Returns the work done.
  Ticks Rearrange(std::span<const Stretch> stretches);

  Order ToOrder() const;

 private:
  using BlockId = uint16_t;

  struct Block {
    uint32_t begin;
    uint32_t end;
    uint32_t start;  // The position of its first node in the tour's direction.
    BlockId before;
    BlockId after;
    bool reversed;
  };

  void Reset(Order order);
  void SplitAfter(Node v);
  uint32_t Wrapped(uint32_t position) const {
    return position < size() ? position : position - size();
  }

  Order nodes_;
  std::vector<uint32_t> slot_;
  std::vector<BlockId> block_at_;
  std::vector<Block> blocks_;
  size_t most_blocks_;
};

}  // namespace harmonium::tour
