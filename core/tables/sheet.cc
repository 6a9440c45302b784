#include "core/tables/sheet.h"

#include <csv.h>

#include <algorithm>
#include <memory>

#include "absl/strings/str_replace.h"
#include "core/base/text.h"
#include "core/tables/cell_numbers.h"

namespace harmonium::tables {
namespace {

// Beside the text, with room for the arrays to grow and for a reader's own index of the rows.
constexpr double kBytesPerCell = 8;
constexpr double kBytesPerRow = 40;

}  // namespace

absl::StatusOr<Sheet> Sheet::Parse(std::string_view text, char separator, Checkpoint& checkpoint) {
  const double rows = std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r'));
  const double cells = rows + std::ranges::count(text, separator);
  RETURN_IF_ERROR(checkpoint.Hold(text.size() + kBytesPerCell * cells + kBytesPerRow * rows));
  Sheet table(separator);
  table.text_.reserve(text.size());
  RETURN_IF_ERROR(table.Fill(text, checkpoint));
  return table;
}

absl::StatusOr<Sheet> Sheet::Of(size_t rows, size_t columns,
                                const std::function<std::string(size_t, size_t)>& cell,
                                Checkpoint& checkpoint) {
  constexpr double kBytesPerNumber = 40;  // As text, in a string that grows by doubling.
  RETURN_IF_ERROR(
      checkpoint.Hold(rows * (kBytesPerRow + columns * (kBytesPerCell + kBytesPerNumber))));
  Sheet table(',');
  table.is_file_ = false;
  for (size_t row = 0; row <= rows; ++row) {
    RETURN_IF_ERROR(checkpoint.Pass(100.0 * columns));
    for (size_t column = 0; column < columns; ++column) table.AddCell(cell(row, column));
    table.EndRow();
    // Leaving it out would shift the positions by which the answer names the rows.
    if (table.rows() == row) return table.Error(row, "all its cells are blank");
  }
  return table;
}

std::string Sheet::Where(size_t row) const {
  if (is_file_) return absl::StrCat("line ", lines_[row]);
  return row == 0 ? "titles" : absl::StrCat("row ", row - 1);
}

void Sheet::AddCell(std::string_view cell) {
  cell.remove_prefix(std::min(cell.size(), cell.find_first_not_of(" \t")));
  text_ += cell.substr(0, cell.find_last_not_of(" \t") + 1);
  starts_.push_back(text_.size());
}

Sheet Sheet::Preview(std::string_view text, char separator) {
  Sheet table(separator);
  Checkpoint never;
  table.Fill(text.substr(0, size_t{1} << 18), never).IgnoreError();
  return table;
}

absl::Status Sheet::Fill(std::string_view text, Checkpoint& checkpoint) {
  csv_parser parser{};
  csv_init(&parser, 0);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> owner(&parser, csv_free);
  csv_set_delim(&parser, separator_);
  // By default a tab counts as padding, even where it is the separator.
  csv_set_space_func(&parser, [](unsigned char c) -> int { return c == ' '; });
  const auto on_cell = [](void* data, size_t size, void* self) {
    static_cast<Sheet*>(self)->AddCell({static_cast<const char*>(data), size});
  };
  const auto on_row = [](int /*terminator*/, void* self) { static_cast<Sheet*>(self)->EndRow(); };
  // The library counts no lines, so it gets one at a time.
  for (size_t at = 0; at < text.size();) {
    size_t end =
        std::find_if(text.begin() + at, text.end(), [](char c) { return c == '\n' || c == '\r'; }) -
        text.begin();
    end = std::min(text.size(), end + (text.substr(end, 2) == "\r\n" ? 2 : 1));
    ++line_;
    // A mark inside a plain cell, as in 5", is text. One astray in a quoted cell would swallow
    // rows. So a line with marks goes in a cell at a time, and only quoted cells are read strictly.
    std::string_view rest = text.substr(at, end - at);
    for (const bool has_marks = rest.contains('"'); !rest.empty();) {
      const size_t last = has_marks ? rest.find(separator_) : std::string_view::npos;
      const std::string_view piece = rest.substr(0, std::min(last, rest.size() - 1) + 1);
      csv_set_opts(&parser, parser.quoted != 0 || piece.starts_with('"') ? CSV_STRICT : 0);
      if (csv_parse(&parser, piece.data(), piece.size(), on_cell, on_row, this) != piece.size()) {
        return Invalid("line ", line_,
                       ": a quotation mark is out of place; inside a quoted cell, write it twice");
      }
      rest.remove_prefix(piece.size());
    }
    RETURN_IF_ERROR(checkpoint.Pass(10.0 * (end - at)));
    at = end;
  }

  csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
  if (csv_fini(&parser, on_cell, on_row, this) == 0) return absl::OkStatus();
  return Invalid("line ", lines_.empty() ? 1 : lines_.back() + 1,
                 ": a quotation mark is never closed");
}

void Sheet::EndRow() {
  const size_t count = starts_.size() - 1 - first_cell_.back();
  while (starts_.size() - 1 > first_cell_.back() && starts_.back() == starts_[starts_.size() - 2])
    starts_.pop_back();
  if (starts_.size() - 1 == first_cell_.back()) {
    if (count > 1) blank_lines_.push_back(line_);
    return;
  }
  cell_counts_.push_back(count);
  first_cell_.push_back(starts_.size() - 1);
  lines_.push_back(line_);
  size_t blank = 0;
  for (size_t k = first_cell_[rows() - 1]; starts_[k] == starts_[k + 1]; ++k) ++blank;
  margin_ = rows() == 1 ? blank : std::min(margin_, blank);
}

absl::StatusOr<std::string> Sheet::Name(size_t row, size_t column) const {
  if (IsUtf8(cell(row, column))) return std::string(cell(row, column));
  return Error(row, "the name is not UTF-8; save the file as \"CSV UTF-8\"");
}

std::string CsvCell(std::string_view cell, char separator, bool guard) {
  const bool formula = guard && cell.size() > 1 &&
                       std::string_view("=+-@\t\r").contains(cell.front()) &&
                       !LooksNumeric(SplitUnit(cell).number);
  const std::string text = absl::StrCat(formula ? "'" : "", std::string(cell));
  const bool quote =
      text.find_first_of(std::string{separator, '"', '\n', '\r'}) != std::string::npos;
  return quote ? absl::StrCat("\"", absl::StrReplaceAll(text, {{"\"", "\"\""}}), "\"") : text;
}

std::string CsvRow(const std::vector<std::string_view>& cells, char separator) {
  std::string row;
  for (const std::string_view& cell : cells) {
    if (&cell != cells.data()) row += separator;
    row += CsvCell(cell, separator);
  }
  return row + "\n";
}

}  // namespace harmonium::tables
