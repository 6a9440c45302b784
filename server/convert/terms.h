#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/constraints/model/rule.h"
#include "harmonium/v1/constraints.pb.h"

namespace harmonium::convert {

// Reads the terms and values of a constraint problem, whether as text or packed.
class TermReader {
 public:
  using Texts = google::protobuf::RepeatedPtrField<std::string>;

  TermReader(const constraints::Variables& variables, Checkpoint& checkpoint);

  // The names are those of the two fields, for errors.
  absl::StatusOr<std::vector<constraints::Term>> Terms(const Texts& texts,
                                                       const v1::PackedTerms& packed,
                                                       const char* texts_name = "over",
                                                       const char* packed_name = "packed");

  // The same where each term must fix a variable. All come back as "variable = value".
  absl::StatusOr<std::vector<constraints::Term>> Settings(const Texts& texts,
                                                          const v1::PackedTerms& packed,
                                                          const char* texts_name,
                                                          const char* packed_name);

  // Whole tuples of values for the columns' variables.
  absl::StatusOr<std::vector<int32_t>> Tuples(const v1::ValueList& list,
                                              std::span<const constraints::Term> columns);

 private:
  absl::StatusOr<constraints::Term> Parse(std::string_view text) const;
  absl::StatusOr<std::vector<constraints::Term>> Unpack(const v1::PackedTerms& packed);

  const constraints::Variables& variables_;
  Checkpoint& checkpoint_;
  absl::flat_hash_map<std::string_view, uint32_t> by_name_;
};

}  // namespace harmonium::convert
