#include "core/tour/search/searches.h"

namespace harmonium::tour {

absl::StatusOr<std::unique_ptr<Search>> TourModel::NewSearch(const RunOptions& options) const {
  if (options.method == Method::kAutomatic) return NewAutomaticSearch(*this, options);
  if (options.method == Method::kEdgeNeurons) return NewEdgeNeuronSearch(*this);
  return Invalid("options.method: does not apply to a tour");
}

}  // namespace harmonium::tour
