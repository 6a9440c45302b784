#pragma once

#include <string_view>
#include <vector>

#include "core/completion/model/features.h"
#include "core/tables/records.h"

namespace harmonium::formats {

// UAI evidence: one set of pairs of a variable and a value, or a count and that many sets.
class Evidence {
 public:
  static absl::StatusOr<Evidence> Read(std::string_view bytes, Checkpoint& checkpoint);

  size_t set_count() const { return starts_.size() - 1; }

  // A record for each set. They refer to this and to the features.
  absl::StatusOr<tables::Records> ToRecords(const completion::Features& features) const;

 private:
  struct Pair {
    uint32_t variable;
    uint32_t value;
    uint32_t line;
  };

  std::vector<Pair> pairs_;  // Within each set, by variable.
  std::vector<uint32_t> starts_ = {0};
};

}  // namespace harmonium::formats
