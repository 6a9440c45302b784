// A square CSV table of distances, from each row's stop to each column's. Names may stand above the
// columns, before the rows, or both. A cell with no distance is a leg that can't be used.

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <ranges>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "core/base/text.h"
#include "core/formats/lines.h"
#include "core/formats/tour/numbered_stops.h"
#include "core/formats/tour/tour_files.h"
#include "core/tables/cell_numbers.h"
#include "core/tables/gap_markers.h"
#include "core/tables/sheet.h"
#include "core/tables/totals.h"

namespace harmonium::formats {
namespace {

// A matrix has no header to go by, so any separator that splits its rows fits. Where several do,
// the one that is least likely inside a name wins.
tables::Fit FitOf(const tables::Sheet& preview) {
  size_t split = 0;
  for (size_t row = 0; row < preview.rows(); ++row) split += preview.cell_count(row) > 1 ? 1 : 0;
  return {split > 1 || 2 * split > preview.rows(),
          std::string_view(",|;\t").find(preview.separator())};
}

// Columns that are lined up with spaces, as NumPy and R print them, with a tab between each two.
absl::StatusOr<std::string> SpacesToTabs(std::string_view text, Checkpoint& checkpoint) {
  RETURN_IF_ERROR(checkpoint.Hold(text.size()));
  std::string tabbed;
  tabbed.reserve(text.size() + 1);
  for (const absl::string_view line :
       absl::StrSplit(absl::string_view(text.data(), text.size()), '\n')) {
    RETURN_IF_ERROR(checkpoint.Pass(10.0 * line.size()));
    const std::vector<absl::string_view> words = absl::StrSplit(line, ' ', absl::SkipEmpty());
    if (words.empty() || words.front()[0] != '#') {
      // Names that stand above the columns alone leave the corner blank.
      const bool is_header = !words.empty() && line[0] == ' ' &&
                             tabbed.find_first_not_of("\r\n") == std::string::npos &&
                             !tables::LooksNumeric(std::string(words.front())) &&
                             words.front() != "-";
      absl::StrAppend(&tabbed, is_header ? "\t" : "", absl::StrJoin(words, "\t"));
    }
    tabbed += '\n';
  }
  return tabbed;
}

absl::StatusOr<tables::Sheet> ParseTable(std::string_view text, Checkpoint& checkpoint) {
  ASSIGN_OR_RETURN(const char separator, tables::ChooseSeparator(text, FitOf, checkpoint));
  if (FitOf(tables::Sheet::Preview(text, separator)).first > 0)
    return tables::Sheet::Parse(text, separator, checkpoint);
  ASSIGN_OR_RETURN(const std::string tabbed, SpacesToTabs(text, checkpoint));
  return tables::Sheet::Parse(tabbed, '\t', checkpoint);
}

// Infinity for a cell that says so, and NaN for one that says nothing.
std::optional<double> NoDistance(std::string_view cell) {
  static constexpr auto kInfinite =
      std::to_array<std::string_view>({"inf", "+inf", "infinity", "∞"});
  if (!cell.empty() && absl::ascii_isdigit(cell.front())) return std::nullopt;
  if (cell.find_first_not_of('-') == std::string_view::npos || cell == "None" || cell == "–" ||
      cell == "—" || tables::IsUsualGapMarker(cell))
    return std::nan("");
  if (std::ranges::contains(kInfinite, absl::AsciiStrToLower(std::string(cell)))) return kInfinity;
  return std::nullopt;
}

// Whether the row numbers the columns after its first, from 0 or from 1.
bool CountsUp(const tables::Sheet& table, size_t row) {
  const size_t base = table.cell(row, 1) == "0" ? 1 : 0;
  for (size_t k = 1; k < table.width(row); ++k) {
    if (table.cell(row, k) != std::to_string(k - base)) return false;
  }
  return table.width(row) > 2;
}

// Where the square of numbers lies.
struct Frame {
  size_t top = 0;
  bool has_header = false;
  std::optional<size_t> names;  // The column of the rows' names.
  std::vector<size_t> columns;  // Of the distances.
};

bool IsText(std::string_view cell) { return !NoDistance(cell) && !tables::LooksNumeric(cell); }

// A header whose names come again down some column. Other columns of text are left out.
std::optional<Frame> FindNamedFrame(const tables::Sheet& table, size_t header) {
  Frame frame{.top = header + 1, .has_header = true};
  if (table.rows() < header + 3) return std::nullopt;
  for (size_t column = 0; column < table.width(header); ++column) {
    const auto text_at = [&](size_t row) { return IsText(table.cell(row, column)); };
    const auto is_named = [&](size_t other) {
      return absl::EqualsIgnoreCase(std::string(table.cell(header, other)),
                                    std::string(table.cell(frame.top, column)));
    };
    if (!text_at(frame.top) || !text_at(frame.top + 1)) {
      frame.columns.push_back(column);
    } else if (!frame.names &&
               std::ranges::any_of(std::views::iota(size_t{0}, table.width(header)), is_named)) {
      frame.names = column;
    }
  }
  if (!frame.names || frame.columns.size() != table.rows() - frame.top) return std::nullopt;
  return frame;
}

size_t CountTitleRows(const tables::Sheet& table, size_t width) {
  const auto is_title = [&](size_t row) {
    const bool spare = table.rows() - row > width && table.width(row) < width;
    return IsText(table.cell(row, 0)) && table.cell(row, 1) != "0" &&
           (spare || table.width(row) < std::max<size_t>(2, width / 2));
  };
  size_t count = 0;
  while (width > 1 && count + 1 < table.rows() && is_title(count)) ++count;
  return count;
}

absl::StatusOr<Frame> FindFrame(const tables::Sheet& table) {
  if (table.rows() == 0) return Invalid("the file is empty");
  size_t width = 0;
  for (size_t row = 0; row < table.rows(); ++row) width = std::max(width, table.width(row));
  const auto is_text = [&](size_t row, size_t column) { return IsText(table.cell(row, column)); };
  const size_t first = CountTitleRows(table, width);
  if (std::optional<Frame> named = FindNamedFrame(table, first)) return *std::move(named);
  const size_t rows = table.rows() - first;
  Frame frame{.top = first};
  if (rows == width + 1) {
    frame.has_header = true;
  } else if (rows + 1 == width && (is_text(first, 0) || is_text(table.rows() - 1, 0)) &&
             !is_text(first, width - 1)) {
    frame.names = 0;
  } else if (rows == width) {
    // Stops may be named by numbers. Then the first row repeats the first column, as it does in a
    // symmetric matrix too; but there the corner would look like the rest of the diagonal.
    const std::string_view corner = table.cell(first, 0);
    bool numbered = !tables::LooksNumeric(corner) &&
                    (is_text(first, 0) || corner != table.cell(first + width - 1, width - 1) ||
                     CountsUp(table, first));
    std::vector<std::string_view> across;
    std::vector<std::string_view> down;
    for (size_t k = 1; k < width; ++k) {
      across.push_back(table.cell(first, k));
      down.push_back(table.cell(first + k, 0));
    }
    numbered = numbered && std::ranges::is_permutation(across, down);
    frame.has_header = width > 1 && (is_text(first, 1) || is_text(first + 1, 0) || numbered);
    if (frame.has_header) frame.names = 0;
  } else {
    return table.Error(table.rows() - 1, "the table has ", rows, " rows and ", width,
                       " columns, but distances must be a square");
  }
  frame.top += frame.has_header ? 1 : 0;
  for (size_t column = frame.names ? 1 : 0; column < width; ++column)
    frame.columns.push_back(column);
  return frame;
}

// The table's column for each stop. Where both have names, columns are matched to rows by name,
// in the same letter case if there is such a column.
absl::StatusOr<std::vector<size_t>> MatchColumns(const tables::Sheet& table, const Frame& frame) {
  if (!frame.has_header || !frame.names) return frame.columns;
  const auto folded = [](std::string_view name) {
    return absl::AsciiStrToLower(std::string(name));
  };
  absl::flat_hash_map<std::string, size_t> exact;
  absl::flat_hash_map<std::string, size_t> any_case;
  for (const size_t column : frame.columns) {
    exact.emplace(table.cell(frame.top - 1, column), column);
    any_case.emplace(folded(table.cell(frame.top - 1, column)), column);
  }
  std::vector<size_t> columns;
  for (size_t row = frame.top; row < table.rows(); ++row) {
    const std::string name(table.cell(row, *frame.names));
    if (!any_case.contains(folded(name)))
      return table.Error(row, "no column is named ", Quoted(name));
    const size_t column = exact.contains(name) ? exact[name] : any_case[folded(name)];
    if (std::ranges::count(columns, column) > 0)
      return table.Error(row, "a second row is named ", Quoted(name));
    columns.push_back(column);
  }
  return columns;
}

// Blanks mean something, so these make sure that they were meant: a row that is cut short may be
// a damaged file, and half a matrix with no diagonal reads as one with a stop fewer.
absl::Status CheckBlanks(const tables::Sheet& table, const Frame& frame,
                         const std::vector<size_t>& columns) {
  const size_t size = columns.size();
  bool upper_is_blank = true;
  bool lower_is_blank = true;
  std::optional<size_t> short_row;
  std::optional<size_t> full_diagonal;
  for (size_t i = 0; i < size; ++i) {
    const size_t row = frame.top + i;
    for (size_t j = 0; j < size; ++j) {
      const std::string_view cell = table.cell(row, columns[j]);
      if (i == j && ParseNumber(cell).value_or(0) != 0) full_diagonal = row;
      if (i != j && !cell.empty()) (j > i ? upper_is_blank : lower_is_blank) = false;
      if (i != j && !short_row && table.ColumnNumber(columns[j]) > table.cell_count(row))
        short_row = row;
    }
  }
  if (short_row && !upper_is_blank)
    return table.Error(*short_row, "the row is too short for a matrix of ", size, " stops");
  if (size > 1 && (upper_is_blank || lower_is_blank) && full_diagonal && !frame.has_header)
    return table.Error(*full_diagonal,
                       "half a matrix needs its diagonal of zeros, or the stops' names above it");
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<tour::Spec> ReadMatrix(std::string_view text, Checkpoint& checkpoint) {
  ASSIGN_OR_RETURN(const tables::Sheet table, ParseTable(text, checkpoint));
  if (tables::CountTotalsRows(table, 0) > 0)
    return table.Error(table.rows() - 1,
                       "looks like a row of totals; remove it, and any such column");
  ASSIGN_OR_RETURN(const Frame frame, FindFrame(table));
  const size_t size = frame.columns.size();
  if (size > tour::kMostMatrixStops)
    return Invalid("a matrix may have at most ", tour::kMostMatrixStops, " stops");
  ASSIGN_OR_RETURN(const std::vector<size_t> columns, MatchColumns(table, frame));
  RETURN_IF_ERROR(CheckBlanks(table, frame, columns));
  RETURN_IF_ERROR(checkpoint.Reserve(sizeof(double) * size * size));
  tour::Spec spec;
  spec.distances.matrix.reserve(size * size);
  spec.distances.metric = geometry::Metric::kMatrix;
  spec.distances.size = size;
  tables::CellNumbers numbers(table.separator(), /*small=*/false);
  for (size_t i = 0; i < size; ++i) {
    RETURN_IF_ERROR(checkpoint.Pass(20.0 * size));
    for (const size_t column : columns) numbers.Look(table.cell(frame.top + i, column));
    if (frame.names || frame.has_header) {
      ASSIGN_OR_RETURN(spec.names.emplace_back(), frame.names
                                                      ? table.Name(frame.top + i, *frame.names)
                                                      : table.Name(frame.top - 1, i));
    }
  }
  for (size_t i = 0; i < size; ++i) {
    RETURN_IF_ERROR(checkpoint.Pass(40.0 * size));
    for (size_t j = 0; j < size; ++j) {
      const std::string_view cell = table.cell(frame.top + i, columns[j]);
      const std::optional<double> special = i == j ? 0 : NoDistance(cell);
      const absl::StatusOr<double> number = special ? *special : numbers.Read(cell);
      if (!number.ok()) {
        return table.Error(frame.top + i, "column ", table.ColumnNumber(columns[j]), ": ",
                           number.status().message());
      }
      spec.distances.matrix.push_back(*number);
    }
  }
  const bool has_bare_corner = spec.names.empty() && tables::LooksNumeric(table.cell(frame.top, 0));
  const Likelihood names = has_bare_corner ? FirstRowIsNames(spec.distances) : Likelihood::kNo;
  if (names == Likelihood::kLikely) {
    return table.Error(frame.top,
                       "the first row and column may be names or distances; if they are "
                       "names, leave the corner blank, and if not, put a row of names above them");
  }
  if (names == Likelihood::kPerhaps)
    checkpoint.Note(
        "the first row and column are taken for distances; if they are names, leave the corner "
        "blank");
  return spec;
}

}  // namespace harmonium::formats
