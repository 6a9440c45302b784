#include "core/geometry/kd_tree.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace harmonium::geometry {
namespace {

constexpr size_t kLeafSize = 16;
constexpr double kFar = std::numeric_limits<double>::infinity();
constexpr int kAnywhere = -1;

}  // namespace

// A search from the query's own leaf upwards (Bentley, 1990).
class KdTree::Query {
 public:
  Query(const KdTree& tree, size_t self, size_t wanted, int quadrant)
      : tree_(tree),
        self_(self),
        center_(tree.items_[self].point),
        wanted_(wanted),
        quadrant_(quadrant) {
    squares_.fill(kFar);
  }

  void AppendTo(Neighbors& neighbors) {
    uint32_t cell = tree_.leaf_of_[self_];
    Visit(tree_.cells_[cell]);
    while (cell != 0 && !Encloses(tree_.cells_[cell])) {
      const uint32_t parent = tree_.cells_[cell].parent;
      const Cell& sibling = tree_.cells_[2 * tree_.cells_[parent].children + 1 - cell];
      if (Gap(sibling) < radius()) Visit(sibling);
      cell = parent;
    }
    for (size_t k = 0; k < wanted_ && squares_[k] < kFar; ++k)
      neighbors.items[neighbors.count++] = found_[k];
  }

 private:
  double radius() const { return squares_[wanted_ - 1]; }

  // Whether nothing outside the cell can be near enough. No cut runs along a flat axis.
  bool Encloses(const Cell& cell) const {
    const Cell& root = tree_.cells_.front();
    for (size_t axis = 0; axis < 3; ++axis) {
      const double below = center_[axis] - cell.low[axis];
      const double above = cell.high[axis] - center_[axis];
      const double margin = std::min(below, above);
      if (margin * margin < radius() && root.low[axis] < root.high[axis]) return false;
    }
    return radius() < kFar;
  }

  double Gap(const Cell& cell) const {
    if (quadrant_ != kAnywhere) {
      const bool east = quadrant_ == 0 || quadrant_ == 3;
      const Point corner = {east ? cell.high[0] : cell.low[0],
                            quadrant_ < 2 ? cell.high[1] : cell.low[1], 0};
      if (QuadrantOf(center_, corner) != quadrant_) return kFar;
    }
    double squared = 0;
    for (size_t axis = 0; axis < 3; ++axis) {
      const double gap =
          std::max({cell.low[axis] - center_[axis], center_[axis] - cell.high[axis], 0.0});
      squared += gap * gap;
    }
    return squared;
  }

  void Visit(const Cell& cell) {  // NOLINT(misc-no-recursion): as deep as the tree.
    if (cell.children == 0) {
      for (uint32_t k = cell.begin; k < cell.end; ++k) Consider(k);
      return;
    }
    const Cell* near = &tree_.cells_[cell.children];
    const Cell* far = near + 1;
    double near_gap = Gap(*near);
    double far_gap = Gap(*far);
    if (far_gap < near_gap) {
      std::swap(near, far);
      std::swap(near_gap, far_gap);
    }
    if (near_gap < radius()) Visit(*near);
    if (far_gap < radius()) Visit(*far);
  }

  void Consider(uint32_t item) {
    const Point& point = tree_.items_[item].point;
    const double squared = SquaredDistance(center_, point);
    if (squared >= radius() || item == self_) return;
    if (quadrant_ != kAnywhere && QuadrantOf(center_, point) != quadrant_) return;
    size_t place = wanted_ - 1;
    for (; place > 0 && squares_[place - 1] > squared; --place) {
      squares_[place] = squares_[place - 1];
      found_[place] = found_[place - 1];
    }
    squares_[place] = squared;
    found_[place] = item;
  }

  const KdTree& tree_;
  size_t self_;
  Point center_;
  size_t wanted_;
  int quadrant_;
  std::array<double, kMostNearest> squares_;
  std::array<uint32_t, kMostNearest> found_{};
};

KdTree::Neighbors KdTree::Around(size_t k, size_t nearest, bool quadrants) const {
  Neighbors neighbors;
  Query(*this, k, nearest, kAnywhere).AppendTo(neighbors);
  if (!quadrants) return neighbors;
  std::array<bool, 5> filled{};
  for (size_t n = 0; n < neighbors.count; ++n) {
    filled[QuadrantOf(items_[k].point, items_[neighbors.items[n]].point)] = true;
  }
  for (int quadrant = 0; quadrant < 4; ++quadrant) {
    if (!filled[quadrant]) Query(*this, k, 1, quadrant).AppendTo(neighbors);
  }
  return neighbors;
}

// Fits the cell's box, and cuts it near the median of its longest side.
Task<> KdTree::Split(uint32_t cell, Pace& pace) {
  const uint32_t begin = cells_[cell].begin;
  const uint32_t end = cells_[cell].end;
  Point low = items_[begin].point;
  Point high = low;
  co_await pace.ForEach(end - begin, 1.5, [&](size_t k) {
    for (size_t axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], items_[begin + k].point[axis]);
      high[axis] = std::max(high[axis], items_[begin + k].point[axis]);
    }
  });
  cells_[cell].low = low;
  cells_[cell].high = high;
  if (end - begin <= kLeafSize) {
    std::fill(leaf_of_.data() + begin, leaf_of_.data() + end, cell);
    co_return;
  }

  size_t axis = 0;
  for (size_t other = 1; other < 3; ++other) {
    if (high[other] - low[other] > high[axis] - low[axis]) axis = other;
  }
  // Ties go by id, so that even identical points are halved.
  const auto key = [axis](const Item& item) { return std::pair(item.point[axis], item.id); };
  std::array<std::pair<double, uint32_t>, 15> sample;
  for (size_t k = 0; k < sample.size(); ++k)
    sample[k] = key(items_[begin + k * (end - begin) / sample.size()]);
  std::ranges::nth_element(sample, sample.begin() + sample.size() / 2);
  const auto pivot = sample[sample.size() / 2];
  uint32_t middle = begin;
  co_await pace.ForEach(end - begin, 4, [&](size_t k) {
    const Item item = items_[begin + k];
    items_[begin + k] = items_[middle];
    items_[middle] = item;
    middle += key(item) < pivot ? 1 : 0;
  });
  cells_[cell].children = cells_.size();
  cells_.push_back({.begin = begin, .end = middle, .parent = cell});
  cells_.push_back({.begin = middle, .end = end, .parent = cell});
}

Task<KdTree> KdTree::Build(Buffer<Item> items, Pace& pace) {
  KdTree tree;
  tree.items_ = std::move(items);
  tree.leaf_of_.resize(tree.items_.size());
  tree.cells_.reserve(tree.items_.size() / 4);
  tree.cells_.push_back(
      {.begin = 0, .end = static_cast<uint32_t>(tree.items_.size()), .parent = 0});
  for (std::vector<uint32_t> unsplit(tree.items_.empty() ? 0 : 1); !unsplit.empty();) {
    const uint32_t cell = unsplit.back();
    unsplit.pop_back();
    co_await tree.Split(cell, pace);
    if (const uint32_t children = tree.cells_[cell].children; children != 0) {
      unsplit.push_back(children + 1);
      unsplit.push_back(children);
    }
  }
  co_return tree;
}

}  // namespace harmonium::geometry
