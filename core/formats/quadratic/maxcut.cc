// The G-set and rudy format: a weighted edge list.

#include "core/formats/quadratic/term_rows.h"
#include "core/formats/readers.h"

namespace harmonium::formats {

ModelOrError ReadMaxCut(std::string_view text, Checkpoint& checkpoint) {
  ASSIGN_OR_RETURN(quadratic::Spec spec, ReadEdgeList(text, checkpoint));
  spec.form = quadratic::Form::kMaxCut;
  return quadratic::QuadraticModel::Create(std::move(spec), checkpoint);
}

}  // namespace harmonium::formats
