#pragma once

#include <optional>
#include <string_view>

namespace harmonium::formats {

// An angle as maps and GPS devices write it: 59°54′00″N, N 59° 54.5', 33.9 S or -33.9°.
struct Degrees {
  // Nothing for a plain number, or for text of another kind.
  static std::optional<Degrees> Read(std::string_view cell);

  double value;         // Negative to the south and to the west.
  char hemisphere = 0;  // N, S, E or W, if the text has one.
};

}  // namespace harmonium::formats
