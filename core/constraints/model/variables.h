#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "core/anneal/solution.h"

namespace harmonium::constraints {

inline constexpr uint32_t kMostVariables = 1U << 23;
inline constexpr int32_t kLargestInteger = 1'000'000'000;

// What a value stands for: an integer, or from kFirstLabel on a label. Variables compare by it.
using Meaning = int64_t;
inline constexpr Meaning kFirstLabel = Meaning{1} << 40;

// A variable's values run from `first` to `last`. Those of a range mean themselves, and those of a
// list are positions in it.
struct Domain {
  int64_t size() const { return int64_t{last} - first + 1; }
  bool boolean() const { return first == 0 && last == 1 && listed.empty(); }
  bool labelled() const { return most >= kFirstLabel; }
  bool Holds(int64_t value) const { return value >= first && value <= last; }
  Meaning MeaningOf(int32_t value) const { return listed.empty() ? value : listed[value]; }
  std::optional<int32_t> Find(Meaning meaning) const;

  int32_t first = 0;
  int32_t last = 1;
  Meaning least = 0;
  Meaning most = 1;
  std::vector<Meaning> listed;
  absl::flat_hash_map<Meaning, int32_t> positions;
  size_t longest_text = 0;  // Of a value, in bytes.
};

// A variable itself, or a test of it that counts as 1 or 0.
struct Term {
  enum Test : uint8_t { kItself, kIs, kIsNot };

  bool HoldsFor(int32_t held) const { return (held == value) == (test == kIs); }
  Term Negated() const { return {variable, test == kIs ? kIsNot : kIs, value}; }  // Of a test.

  uint32_t variable = 0;
  Test test = kItself;
  int32_t value = 0;
};

class Variables {
 public:
  // Equal domains share one address.
  absl::StatusOr<const Domain*> Range(int64_t least, int64_t most);
  absl::StatusOr<const Domain*> List(std::vector<Meaning> meanings);
  Meaning Label(const std::string& text);

  absl::Status Add(const Domain* domain, size_t count);
  void SetNames(std::vector<std::string> names) { names_ = std::move(names); }

  size_t size() const { return domain_of_.size(); }
  const Domain& operator[](size_t variable) const { return *domain_of_[variable]; }
  const std::vector<std::string>& names() const { return names_; }

  // The value that a label, or a number in digits, names.
  absl::StatusOr<int32_t> Parse(uint32_t variable, std::string_view text) const;
  // The value that is this number, or for labels the one at this position.
  absl::StatusOr<int32_t> FromNumber(uint32_t variable, int64_t number) const;

  std::string Text(Meaning meaning) const;
  std::string Describe(uint32_t variable) const;  // For a message.

 private:
  const Domain* Share(Domain domain);

  std::deque<Domain> domains_;
  absl::flat_hash_map<std::tuple<int32_t, int32_t, std::vector<Meaning>>, const Domain*> shared_;
  std::vector<const Domain*> domain_of_;
  std::vector<std::string> names_;
  std::vector<std::string> labels_;
  absl::flat_hash_map<std::string, Meaning> label_meanings_;
};

}  // namespace harmonium::constraints
