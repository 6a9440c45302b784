#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/anneal/solution.h"
#include "core/base/checkpoint.h"

namespace harmonium::completion {

// In a row, which holds the index of each feature's value.
inline constexpr int32_t kMissing = -1;

inline constexpr size_t kMostFeatures = size_t{1} << 18;
inline constexpr size_t kMostValues = size_t{1} << 21;  // Of all features together.

// The examples that one value of a numeric feature stands for.
struct Bin {
  double low;
  double median;
  double high;
};

struct Feature {
  // The number below which this share of the probability lies. For a numeric feature.
  double Quantile(const double* probabilities, double share) const;
  int32_t BinOf(double number) const;

  std::string name;
  std::vector<std::string> values;
  std::vector<Bin> bins;  // One per value, rising, if the feature is numeric.
};

// Finds names. Where none is spelled just so, one that alone differs in letter case will do, or
// one that is the same number.
class NameIndex {
 public:
  struct Match {
    int32_t index;
    bool exact;
  };

  bool Add(std::string_view name);  // False for a repeat.
  std::optional<Match> Find(std::string_view name) const;

 private:
  absl::flat_hash_map<std::string, int32_t> exact_;
  absl::flat_hash_map<std::string, int32_t> folded_;  // kMissing where several names fold alike.
};

// The named features of a model, with their named values.
class Features {
 public:
  // Errors start at "features".
  static absl::StatusOr<Features> Create(std::vector<Feature> features, Checkpoint& checkpoint);

  size_t size() const { return features_.size(); }
  const Feature& operator[](size_t feature) const { return features_[feature]; }
  const std::vector<uint32_t>& sizes() const { return sizes_; }
  const NameIndex& names() const { return names_; }
  const NameIndex& values(size_t feature) const { return values_[feature]; }
  size_t bytes() const { return bytes_; }

  // For a model's own parts, which must spell names exactly.
  absl::StatusOr<uint32_t> IndexOf(std::string_view name) const;
  absl::StatusOr<int32_t> ValueOf(uint32_t feature, std::string_view value) const;

 private:
  std::vector<Feature> features_;
  std::vector<uint32_t> sizes_;
  NameIndex names_;
  std::vector<NameIndex> values_;
  size_t bytes_ = 0;
};

}  // namespace harmonium::completion
