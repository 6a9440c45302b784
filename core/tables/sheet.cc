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

constexpr size_t kPreviewBytes = size_t{1} << 18;

// Feeds a text to libcsv, which counts no lines and tells no positions, in pieces from which both
// are known. It calls on_cell(value, raw) and on_row(line). `raw` is right only with `by_cell`.
template <typename OnCell, typename OnRow>
class Tokenizer {
 public:
  Tokenizer(char separator, bool by_cell, OnCell on_cell, OnRow on_row)
      : separator_(separator), by_cell_(by_cell), on_cell_(on_cell), on_row_(on_row) {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, separator);
    // By default a tab counts as padding, even where it is the separator.
    csv_set_space_func(&parser_, [](unsigned char c) -> int { return c == ' '; });
  }
  Tokenizer(const Tokenizer&) = delete;
  ~Tokenizer() { csv_free(&parser_); }

  absl::Status Run(std::string_view text, Checkpoint& checkpoint) {
    for (size_t at = 0; at < text.size();) {
      size_t end = std::find_if(text.begin() + at, text.end(), IsLineEnd) - text.begin();
      end = std::min(text.size(), end + (text.substr(end, 2) == "\r\n" ? 2 : 1));
      RETURN_IF_ERROR(FeedLine(text.substr(at, end - at)));
      RETURN_IF_ERROR(checkpoint.Pass(10.0 * (end - at)));
      at = end;
    }
    cell_end_ = piece_end_;
    csv_set_opts(&parser_, CSV_STRICT | CSV_STRICT_FINI);
    if (csv_fini(&parser_, EndCell, EndRow, this) == 0) return absl::OkStatus();
    return Invalid("line ", last_row_line_ + 1, ": a quotation mark is never closed");
  }

 private:
  static bool IsLineEnd(char c) { return c == '\n' || c == '\r'; }

  // A mark inside a plain cell, as in 5", is text. One astray in a quoted cell would swallow rows.
  // So a line with marks goes in a cell at a time, and only quoted cells are read strictly.
  absl::Status FeedLine(std::string_view rest) {
    ++line_;
    if (!in_row_ && parser_.quoted == 0) cell_begin_ = rest.data();
    for (const bool by_cell = by_cell_ || rest.contains('"'); !rest.empty();) {
      const size_t last = by_cell ? rest.find(separator_) : std::string_view::npos;
      const std::string_view piece = rest.substr(0, std::min(last, rest.size() - 1) + 1);
      piece_end_ = std::to_address(piece.end());
      cell_end_ = piece_end_ - (piece.ends_with("\r\n") ? 2 : 1);
      csv_set_opts(&parser_, parser_.quoted != 0 || piece.starts_with('"') ? CSV_STRICT : 0);
      if (csv_parse(&parser_, piece.data(), piece.size(), EndCell, EndRow, this) != piece.size()) {
        return Invalid("line ", line_,
                       ": a quotation mark is out of place; inside a quoted cell, write it twice");
      }
      rest.remove_prefix(piece.size());
    }
    return absl::OkStatus();
  }

  static void EndCell(void* data, size_t size, void* tokenizer) {
    Tokenizer& self = *static_cast<Tokenizer*>(tokenizer);
    const char* begin = std::min(std::exchange(self.cell_begin_, self.piece_end_), self.cell_end_);
    self.in_row_ = true;
    self.on_cell_(std::string_view(static_cast<const char*>(data), size),
                  std::string_view(begin, self.cell_end_));
  }

  static void EndRow(int /*terminator*/, void* tokenizer) {
    Tokenizer& self = *static_cast<Tokenizer*>(tokenizer);
    self.in_row_ = false;
    self.on_row_(self.last_row_line_ = self.line_);
  }

  csv_parser parser_{};
  char separator_;
  bool by_cell_;
  OnCell on_cell_;
  OnRow on_row_;
  uint32_t line_ = 0;
  uint32_t last_row_line_ = 0;
  bool in_row_ = false;
  const char* cell_begin_ = nullptr;
  const char* cell_end_ = nullptr;  // If the piece that is being fed ends a cell.
  const char* piece_end_ = nullptr;
};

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
    table.EndRow(/*line=*/0);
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
  table.Fill(text.substr(0, kPreviewBytes), never).IgnoreError();
  return table;
}

absl::Status Sheet::Fill(std::string_view text, Checkpoint& checkpoint) {
  const auto on_cell = [this](std::string_view value, std::string_view /*raw*/) { AddCell(value); };
  const auto on_row = [this](uint32_t line) { EndRow(line); };
  return Tokenizer(separator_, /*by_cell=*/false, on_cell, on_row).Run(text, checkpoint);
}

absl::Status Sheet::ForEachRawRow(std::string_view text, char separator,
                                  const RawRowVisitor& visit) {
  std::vector<std::string_view> cells;
  const auto on_cell = [&](std::string_view /*value*/, std::string_view raw) {
    cells.push_back(raw);
  };
  const auto on_row = [&](uint32_t line) {
    visit(line, cells);
    cells.clear();
  };
  Checkpoint never;
  return Tokenizer(separator, /*by_cell=*/true, on_cell, on_row).Run(text, never);
}

absl::StatusOr<char> ChooseSeparator(std::string_view text,
                                     const std::function<Fit(const Sheet& preview)>& fit_of,
                                     Checkpoint& checkpoint) {
  char chosen = ',';
  Fit best = fit_of(Sheet::Preview(text, chosen));
  for (const char separator : {';', '\t', '|'}) {
    if (!text.substr(0, kPreviewBytes).contains(separator)) continue;
    const Fit fit = fit_of(Sheet::Preview(text, separator));
    if (fit >= best && fit.first > 0) std::tie(best, chosen) = std::pair(fit, separator);
    RETURN_IF_ERROR(checkpoint.Pass(kTicksPerUnit));
  }
  return chosen;
}

void Sheet::EndRow(uint32_t line) {
  const size_t count = starts_.size() - 1 - first_cell_.back();
  while (starts_.size() - 1 > first_cell_.back() && starts_.back() == starts_[starts_.size() - 2])
    starts_.pop_back();
  if (starts_.size() - 1 == first_cell_.back()) {
    if (count > 1) blank_lines_.push_back(line);
    return;
  }
  cell_counts_.push_back(count);
  first_cell_.push_back(starts_.size() - 1);
  lines_.push_back(line);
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
