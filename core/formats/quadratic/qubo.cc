// qbsolv's format: "p qubo topology maxNodes nNodes nCouplers", then rows numbered from 0.

#include "core/formats/quadratic/term_rows.h"
#include "core/formats/readers.h"

namespace harmonium::formats {

ModelOrError ReadQubo(std::string_view text, Checkpoint& checkpoint) {
  Lines lines(text, "cC#", checkpoint);
  if (!lines.Next() || !lines.Take("p") || !lines.Take("qubo")) {
    return lines.Error("expected the header \"p qubo 0 VARIABLES DIAGONAL_ROWS OTHER_ROWS\"");
  }
  lines.Word();  // The topology has no bearing on the problem.
  quadratic::Spec spec;
  spec.form = quadratic::Form::kQubo;
  ASSIGN_OR_RETURN(spec.size,
                   lines.Integer("the header's variable count", 0, quadratic::kMostVariables));
  ASSIGN_OR_RETURN(const int64_t diagonal,
                   lines.Integer("the header's diagonal count", 0, quadratic::kMostTerms));
  ASSIGN_OR_RETURN(const int64_t couplers,
                   lines.Integer("the header's coupler count", 0, quadratic::kMostTerms));
  RETURN_IF_ERROR(lines.ExpectLineEnd());
  RETURN_IF_ERROR(ReadTermRows(lines, diagonal + couplers, 0, spec));
  return quadratic::QuadraticModel::Create(std::move(spec), checkpoint);
}

}  // namespace harmonium::formats
