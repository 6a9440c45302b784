// The Biq Mac library's sparse format: one triangle of a symmetric Q, for minimising x'Qx.

#include "core/formats/quadratic/term_rows.h"
#include "core/formats/readers.h"

namespace harmonium::formats {

ModelOrError ReadBiqMac(std::string_view text, Checkpoint& checkpoint) {
  ASSIGN_OR_RETURN(quadratic::Spec spec, ReadEdgeList(text, checkpoint));
  spec.form = quadratic::Form::kQubo;
  for (quadratic::Term& term : spec.terms) {
    if (term.i != term.j) term.weight *= 2;  // It stands for its mirror image too.
  }
  return quadratic::QuadraticModel::Create(std::move(spec), checkpoint);
}

}  // namespace harmonium::formats
