#include "core/tour/local/two_level_list.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"

namespace harmonium::tour {
namespace {

struct Tuning {
  static constexpr const char* kName = "tour.list";

  // The array is rewritten when there are this many blocks.
  OURS(size_t, least_blocks, 16);
  // And this many more times the root of the size.
  OURS(double, blocks_per_root, 3);
};
const Tuning kTuning;

}  // namespace

TwoLevelList::TwoLevelList(Order order)
    : slot_(order.size()),
      most_blocks_(kTuning.least_blocks +
                   static_cast<size_t>(kTuning.blocks_per_root * std::sqrt(order.size()))) {
  Reset(std::move(order));
}

void TwoLevelList::Reset(Order order) {
  nodes_ = std::move(order);
  for (uint32_t slot = 0; slot < size(); ++slot) slot_[nodes_[slot]] = slot;
  block_at_.assign(size(), 0);
  blocks_.assign(1, {0, size(), 0, 0, 0, false});
}

Order TwoLevelList::ToOrder() const {
  Order order(size());
  auto out = order.begin();
  for (BlockId id = 0; out != order.end(); id = blocks_[id].after) {
    const auto begin = nodes_.begin() + blocks_[id].begin;
    const auto end = nodes_.begin() + blocks_[id].end;
    out = blocks_[id].reversed ? std::reverse_copy(begin, end, out) : std::copy(begin, end, out);
  }
  return order;
}

void TwoLevelList::SplitAfter(Node v) {
  const BlockId id = block_at_[slot_[v]];
  const Block whole = blocks_[id];
  const uint32_t cut = whole.reversed ? slot_[v] : slot_[v] + 1;
  if (cut == whole.begin || cut == whole.end) return;

  // The smaller part becomes the new block, as its slots must be relabelled.
  const auto fresh = static_cast<BlockId>(blocks_.size());
  blocks_.push_back(whole);
  const bool low_is_new = cut - whole.begin < whole.end - cut;
  blocks_[low_is_new ? fresh : id].end = cut;
  blocks_[low_is_new ? id : fresh].begin = cut;
  std::fill(block_at_.data() + blocks_[fresh].begin, block_at_.data() + blocks_[fresh].end, fresh);

  const bool new_is_first = low_is_new != whole.reversed;
  const BlockId first = new_is_first ? fresh : id;
  const BlockId second = new_is_first ? id : fresh;
  blocks_[new_is_first ? whole.before : whole.after].*
      (new_is_first ? &Block::after : &Block::before) = fresh;
  blocks_[first].after = second;
  blocks_[second].before = first;
  blocks_[second].start = Wrapped(whole.start + blocks_[first].end - blocks_[first].begin);
}

Ticks TwoLevelList::Rearrange(std::span<const Stretch> stretches) {
  Ticks work = 15.0 * stretches.size();
  if (blocks_.size() > most_blocks_) {
    Reset(ToOrder());
    work += size();
  }
  for (const Stretch& stretch : stretches) SplitAfter(stretch.tail);

  const auto block_of = [&](Node v) { return block_at_[slot_[v]]; };
  BlockId last = block_of(stretches.front().tail);
  uint32_t position = Wrapped(Position(stretches.front().tail) + 1);
  for (const Stretch& stretch : stretches.subspan(1)) {
    const BlockId final = block_of(stretch.reversed ? stretch.head : stretch.tail);
    for (BlockId id = block_of(stretch.reversed ? stretch.tail : stretch.head); last != final;) {
      Block& block = blocks_[id];
      const BlockId next = stretch.reversed ? block.before : block.after;
      block.reversed = block.reversed != stretch.reversed;
      block.start = position;
      block.before = last;
      blocks_[last].after = id;
      position = Wrapped(position + block.end - block.begin);
      last = std::exchange(id, next);
      work += 2;
    }
  }
  blocks_[last].after = block_of(stretches.front().head);
  blocks_[blocks_[last].after].before = last;
  return work;
}

}  // namespace harmonium::tour
