#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/pace.h"
#include "core/geometry/distances.h"

namespace harmonium::geometry {

// The four quadrants turn like a pinwheel, so that each has one half-axis. A point at the very
// same place lies in none, and gets 4.
inline int QuadrantOf(const Point& center, const Point& point) {
  const double x = point[0] - center[0];
  const double y = point[1] - center[1];
  if (x > 0 && y >= 0) return 0;
  if (x <= 0 && y > 0) return 1;
  if (x < 0 && y <= 0) return 2;
  return y < 0 ? 3 : 4;
}

// A k-d tree for nearest and quadrant neighbours. The usual libraries offer neither quadrant
// searches nor a build that can pause, and a million points take far longer than a slice.
class KdTree {
 public:
  struct Item {
    Point point;
    uint32_t id;
  };

  static constexpr size_t kMostNearest = 16;

  struct Neighbors {
    std::array<uint32_t, kMostNearest + 4> items;  // Places in items().
    size_t count = 0;
  };

  static Task<KdTree> Build(Buffer<Item> items, Pace& pace);

  // Near points are near each other in here.
  const Buffer<Item>& items() const { return items_; }

  // Gives items()[k] a new id, and returns its old one.
  uint32_t Relabel(size_t k, uint32_t id) { return std::exchange(items_[k].id, id); }

  // The `nearest` items around items()[k], nearest first. With `quadrants`, then the nearest in
  // each quadrant that has none among them, which is what joins clusters.
  Neighbors Around(size_t k, size_t nearest, bool quadrants) const;

 private:
  struct Cell {
    Point low;
    Point high;
    uint32_t begin;
    uint32_t end;
    uint32_t parent;
    uint32_t children = 0;  // The first of two, or 0 for a leaf.
  };
  class Query;

  Task<> Split(uint32_t cell, Pace& pace);

  Buffer<Item> items_;
  std::vector<Cell> cells_;
  Buffer<uint32_t> leaf_of_;
};

}  // namespace harmonium::geometry
