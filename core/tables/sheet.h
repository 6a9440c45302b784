#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/checkpoint.h"

namespace harmonium::tables {

// The cells of a CSV text, without its empty rows and its empty first columns.
class Sheet {
 public:
  static absl::StatusOr<Sheet> Parse(std::string_view text, char separator, Checkpoint& checkpoint);

  // Cells that were never a file: a row of titles, and below it `rows` more. Errors count those
  // from 0.
  static absl::StatusOr<Sheet> Of(size_t rows, size_t columns,
                                  const std::function<std::string(size_t, size_t)>& cell,
                                  Checkpoint& checkpoint);

  // The first rows only, with no errors, to try a separator on.
  static Sheet Preview(std::string_view text, char separator);

  // Calls visit for each row, with the line that it ends on and its cells just as they are written.
  // The cells are views of `text`, so what lies between two rows can be copied too.
  using RawRowVisitor =
      std::function<void(size_t line, const std::vector<std::string_view>& cells)>;
  static absl::Status ForEachRawRow(std::string_view text, char separator,
                                    const RawRowVisitor& visit);

  char separator() const { return separator_; }
  size_t rows() const { return lines_.size(); }

  // Up to the row's last cell that isn't blank.
  size_t width(size_t row) const { return first_cell_[row + 1] - first_cell_[row] - margin_; }

  // Blank past the row's width.
  std::string_view cell(size_t row, size_t column) const {
    if (column >= width(row)) return {};
    const size_t k = first_cell_[row] + margin_ + column;
    return std::string_view(text_).substr(starts_[k], starts_[k + 1] - starts_[k]);
  }

  // The cell, if it is UTF-8.
  absl::StatusOr<std::string> Name(size_t row, size_t column) const;

  // All of the row's cells, blank ones too.
  size_t cell_count(size_t row) const { return cell_counts_[row]; }

  // The lines of the rows that hold only separators.
  const std::vector<uint32_t>& blank_lines() const { return blank_lines_; }

  size_t ColumnNumber(size_t column) const { return margin_ + column + 1; }
  size_t line(size_t row) const { return lines_[row]; }

  template <typename... Pieces>
  absl::Status Error(size_t row, const Pieces&... pieces) const {
    return Invalid(Where(row), ": ", pieces...);
  }

 private:
  explicit Sheet(char separator) : separator_(separator) {}

  absl::Status Fill(std::string_view text, Checkpoint& checkpoint);
  void AddCell(std::string_view cell);
  void EndRow(uint32_t line);
  std::string Where(size_t row) const;

  char separator_;
  bool is_file_ = true;
  std::string text_;
  std::vector<uint32_t> starts_ = {0};
  std::vector<uint32_t> first_cell_ = {0};
  std::vector<uint32_t> lines_;
  std::vector<uint32_t> cell_counts_;
  std::vector<uint32_t> blank_lines_;
  size_t margin_ = 0;
};

// How well a preview suits a reader: the larger the better, and a first part of zero for not at
// all.
using Fit = std::pair<size_t, size_t>;

// The separator whose preview fits best, or else a comma. Commas turn up in text far more often
// than the others do, so they lose a tie.
absl::StatusOr<char> ChooseSeparator(std::string_view text,
                                     const std::function<Fit(const Sheet& preview)>& fit_of,
                                     Checkpoint& checkpoint);

// One cell of a CSV row, quoted if need be, and with `guard` made safe as CsvRow does.
std::string CsvCell(std::string_view cell, char separator, bool guard = true);

// One CSV row with its line end. Text that a spreadsheet would run as a formula gets an apostrophe.
std::string CsvRow(const std::vector<std::string_view>& cells, char separator);

}  // namespace harmonium::tables
