#include "core/quadratic/search/searches.h"

namespace harmonium::quadratic {

absl::StatusOr<std::unique_ptr<Search>> QuadraticModel::NewSearch(const RunOptions& options) const {
  switch (options.method) {
    case Method::kAutomatic:
      return NewAutomaticSearch(*this, options);
    case Method::kDescent:
    case Method::kSynchronous:
      return NewHopfieldSearch(*this, options);
    case Method::kBoltzmann:
    case Method::kSampling:
      return NewBoltzmannSearch(*this, options);
    case Method::kEdgeNeurons:
    case Method::kTwoLayer:
      break;
  }
  return Invalid("options.method: does not apply to a quadratic problem");
}

}  // namespace harmonium::quadratic
