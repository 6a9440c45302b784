#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/tables/records.h"

namespace harmonium::tables {

// Writes numbers as one column of a table has them: with its unit, its decimal mark, and as many
// decimals as the examples have.
class NumberStyle {
 public:
  // The records must outlive it. A column past their last has no unit. `decimal_comma` is
  // their HasDecimalComma(), which is slow to ask for each column.
  NumberStyle(const Records& records, size_t column, bool decimal_comma);

  // Takes an example of the column's precision, written with a decimal point.
  void Look(std::string_view number);

  std::string Write(double number) const;

 private:
  Amount example_;  // The column's first number.
  bool decimal_comma_ = false;
  size_t decimals_ = 0;
  bool exponent_ = false;
};

}  // namespace harmonium::tables
