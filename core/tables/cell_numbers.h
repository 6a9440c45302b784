#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace harmonium::tables {

// Whether the cell is a number under either decimal mark.
bool LooksNumeric(std::string_view cell);

// A cell such as $1,200 or 13,5 %, in its parts. Any other is all `number`.
struct Amount {
  std::string_view before;
  std::string number;
  std::string_view after;
};
Amount SplitUnit(std::string_view cell);

// Reads a table's numbers, which may have decimal points or decimal commas, and separators between
// thousands. One convention holds for the whole table, so look at every cell before reading any.
class CellNumbers {
 public:
  // `small` says that no value reaches a thousand, as with degrees.
  CellNumbers(char separator, bool small) : separator_(separator), small_(small) {}

  void Look(std::string_view cell);

  // Refuses a cell such as 1,234 where nothing settles what its mark means.
  absl::StatusOr<double> Read(std::string_view cell) const;

 private:
  char separator_;
  bool small_;
  bool seen_point_ = false;
  bool seen_comma_ = false;
};

}  // namespace harmonium::tables
