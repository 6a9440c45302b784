#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/completion/model/features.h"

namespace harmonium::completion {

inline constexpr size_t kMostColumns = 2000;
inline constexpr size_t kMostLearnedValues = 32'000;  // Of all columns together.

// All features' values in one list. An item is a place in it.
struct Items {
  size_t features() const { return starts.size() - 1; }
  size_t count() const { return starts.back(); }
  size_t size(size_t feature) const { return starts[feature + 1] - starts[feature]; }

  // The items of a row's known values.
  template <typename Row>
  void List(const Row& row, std::vector<uint32_t>& items) const {
    items.clear();
    for (size_t f = 0; f < features(); ++f) {
      if (row[f] >= 0) items.push_back(starts[f] + row[f]);
    }
  }

  std::vector<uint32_t> starts = {0};
  std::vector<bool> ordered;  // Whether a feature's neighbouring values are alike.
  std::vector<float> shares;  // How common each item is in its column.
};

struct LeftOut {
  std::string column;
  std::string reason;
};

// A table to learn from.
struct Examples {
  std::span<const int16_t> row(size_t r) const {
    return {&cells[r * features.size()], features.size()};
  }

  std::vector<Feature> features;
  std::vector<int16_t> cells;     // Row by row.
  std::vector<uint32_t> numbers;  // Each row's line in its file, or its place from 1.
  std::vector<LeftOut> left_out;
};

// Some rows of a table, in random order.
struct Sample {
  size_t size() const { return rows.size(); }
  std::span<const int16_t> operator[](size_t k) const { return examples.row(rows[k]); }

  const Examples& examples;
  const Items& items;
  std::vector<uint32_t> rows;
};

}  // namespace harmonium::completion
