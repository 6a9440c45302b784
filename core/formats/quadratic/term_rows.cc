#include "core/formats/quadratic/term_rows.h"

#include <algorithm>

namespace harmonium::formats {

absl::Status ReadTermRows(Lines& lines, int64_t count, int64_t first_index, quadratic::Spec& spec) {
  constexpr size_t kShortestRow = 6;
  spec.terms.reserve(std::min<size_t>(count, lines.bytes_left() / kShortestRow + 1));
  const int64_t last_index = first_index + spec.size - 1;
  while (lines.Next()) {
    if (std::ssize(spec.terms) == count) {
      return lines.Error("there are more rows than the ", count, " that the header declares");
    }
    ASSIGN_OR_RETURN(const int64_t i, lines.Integer("the first index", first_index, last_index));
    ASSIGN_OR_RETURN(const int64_t j, lines.Integer("the second index", first_index, last_index));
    ASSIGN_OR_RETURN(const double weight, lines.Number("the weight"));
    RETURN_IF_ERROR(lines.ExpectLineEnd());
    spec.terms.push_back(
        {static_cast<uint32_t>(i - first_index), static_cast<uint32_t>(j - first_index), weight});
  }
  RETURN_IF_ERROR(lines.status());
  if (std::ssize(spec.terms) < count) {
    return lines.Error("the file ends after ", spec.terms.size(), " rows, but the header declares ",
                       count);
  }
  return absl::OkStatus();
}

absl::StatusOr<quadratic::Spec> ReadEdgeList(std::string_view text, Checkpoint& checkpoint) {
  Lines lines(text, "#%", checkpoint);
  if (!lines.Next()) {
    RETURN_IF_ERROR(lines.status());
    return Invalid("the file is empty; it should start with the numbers of variables and rows");
  }
  quadratic::Spec spec;
  ASSIGN_OR_RETURN(spec.size,
                   lines.Integer("the header's variable count", 0, quadratic::kMostVariables));
  ASSIGN_OR_RETURN(const int64_t count,
                   lines.Integer("the header's row count", 0, quadratic::kMostTerms));
  if (!lines.AtLineEnd()) {
    return lines.Error("the header should be two numbers: how many variables, and how many rows");
  }
  RETURN_IF_ERROR(ReadTermRows(lines, count, 1, spec));
  return spec;
}

}  // namespace harmonium::formats
