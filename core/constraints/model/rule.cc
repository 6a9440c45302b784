#include "core/constraints/model/rule.h"

#include <algorithm>

namespace harmonium::constraints {

bool Scope::HasEveryVariableOnce() const {
  if (size() != variables.size()) return false;
  std::vector<uint8_t> seen(size());
  return std::ranges::none_of(terms, [&](Term term) { return seen[term.variable]++ > 0; });
}

absl::Status Scope::ExpectNoTests() const {
  for (size_t k = 0; k < size(); ++k) {
    if (terms[k].test == Term::kItself) continue;
    return Invalid("over[", k, "]: is a test, but only a variable fits here");
  }
  return absl::OkStatus();
}

absl::Status Scope::ExpectOneDomain() const {
  for (size_t k = 0; k < size(); ++k) {
    if (&domain(k) == &domain(0)) continue;
    return Invalid("over[", k, "]: ", variables.Describe(variable(k)),
                   " must have the same values as ", variables.Describe(variable(0)));
  }
  return ExpectNoTests();
}

absl::Status Scope::ExpectOffsets(const char* field, std::span<const int32_t> offsets) const {
  if (!offsets.empty() && offsets.size() != size()) {
    return Invalid(field, ": has ", offsets.size(), " entries, but there are ", size(),
                   " variables");
  }
  for (size_t k = 0; k < size(); ++k) {
    if (domain(k).labelled() != domain(0).labelled()) {
      return Invalid("over[", k, "]: labels can't be compared with numbers");
    }
    if (domain(k).labelled() && !offsets.empty() && offsets[k] != 0) {
      return Invalid(field, ": ", variables.Describe(variable(k)), " has labels, not numbers");
    }
  }
  return ExpectNoTests();
}

}  // namespace harmonium::constraints
