#pragma once

#include <string_view>

namespace harmonium::tables {

// Whether the cell is one that R, pandas, SQL or a spreadsheet writes where it has no value, such
// as NA, null or #DIV/0!. "None" and "-" are not among them, since they are often real answers.
bool IsUsualGapMarker(std::string_view cell);

}  // namespace harmonium::tables
