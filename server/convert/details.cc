#include "server/convert/details.h"

#include "core/geometry/projection.h"
#include "core/tour/model/model.h"

namespace harmonium::convert {

v1::Result About(const Model& model, bool with_coordinates) {
  v1::Result about;
  about.set_family(std::string(model.family()));
  about.set_objective_name(std::string(model.objective().name));
  about.set_objective_unit(std::string(model.objective().unit));
  if (const auto* tour = dynamic_cast<const tour::TourModel*>(&model)) {
    v1::TourDetails& details = *about.mutable_tour();
    details.set_open(tour->spec().open);
    details.set_first_number(tour->spec().first_number);
    if (!with_coordinates) return about;
    for (const auto& [x, y] : geometry::Project(tour->spec().distances)) {
      details.add_x(x);
      details.add_y(y);
    }
  }
  return about;
}

}  // namespace harmonium::convert
