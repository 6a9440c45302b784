#pragma once

#include "core/tables/sheet.h"

namespace harmonium::tables {

// How many rows at the end sum up those from `first_row` on. Each has a label such as "Total", and
// since that alone may be a name, one of them must have some column's sum or mean too.
size_t CountTotalsRows(const Sheet& table, size_t first_row);

}  // namespace harmonium::tables
