#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/tables/cell_numbers.h"
#include "core/tables/gap_markers.h"
#include "core/tables/sheet.h"

namespace harmonium::tables {

// Rows of text under named columns, from a CSV file or from a message.
struct Records {
  // Finds the separator, and the header below any title. A row of bare separators is a record
  // with nothing known, except below the last other record. Totals at the end are none.
  static absl::StatusOr<Records> FromCsv(std::string_view bytes, Checkpoint& checkpoint);

  // Empty where the cell is blank or a marker.
  std::string_view Known(size_t row, size_t column) const {
    const std::string_view text = cell(row, column);
    return !markers.empty() && std::ranges::count(markers, text) > 0 ? std::string_view() : text;
  }

  // Whether the text is a gap by custom, which counts only where no markers are named.
  bool LooksLikeGap(std::string_view text) const {
    return markers.empty() && IsUsualGapMarker(text);
  }

  CellNumbers Numbers() const {
    CellNumbers numbers(separator, /*small=*/false);
    if (plain_numbers) numbers.Look("0.5");
    return numbers;
  }

  // With the convention for decimals that the first rows show.
  CellNumbers CommonNumbers() const;
  bool HasDecimalComma() const { return CommonNumbers().Read("1,500").value_or(0) == 1.5; }

  uint32_t Number(size_t row) const { return lines.empty() ? row + 1 : lines[row]; }
  std::string Where(size_t row) const;

  // Refuses a row with more cells than there are columns.
  absl::Status CheckWidth(size_t row) const;

  std::vector<std::string> columns;  // Some may have no name.
  size_t rows = 0;
  std::function<std::string_view(size_t row, size_t column)> cell;
  std::function<size_t(size_t row)> width;  // Up to the last cell that isn't blank.
  std::vector<std::string> markers;         // Of missing values.

  bool plain_numbers = false;  // With a decimal point, and nothing between thousands.

  // For a file.
  char separator = ',';
  size_t margin = 0;  // Blank columns on the left.
  uint32_t header_line = 0;
  uint32_t totals_line = 0;     // The first, if there is one.
  std::vector<uint32_t> lines;  // On which each row ends.
};

// Refuses a name that two columns have.
absl::Status CheckColumns(const std::vector<std::string>& columns);

}  // namespace harmonium::tables
