#include "core/tables/records.h"

#include <map>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "core/base/text.h"
#include "core/tables/totals.h"

namespace harmonium::tables {
namespace {

constexpr size_t kMostTitleRows = 20;
constexpr uint32_t kBlankRow = UINT32_MAX;

struct Layout {
  size_t header = 0;
  Fit fit;  // The rows that it splits and that the header covers; its width.
};

// A title fills few of the cells that most rows have, or is narrower than the rows below it.
bool IsTitle(const Sheet& table, size_t row, size_t usual) {
  const auto filled = [&](size_t r) {
    size_t count = 0;
    for (size_t column = 0; column < table.width(r); ++column)
      count += table.cell(r, column).empty() ? 0 : 1;
    return count;
  };
  const size_t width = table.width(row);
  const size_t next = row + 1;
  if (next + 1 < table.rows() && filled(next) > width &&
      table.cell_count(next + 1) == table.cell_count(next))
    return true;
  // The columns of an index often have no names.
  if (width >= usual && (filled(row) > 1 || width <= 2) && table.cell(row, 0).empty()) return false;
  return 2 * filled(row) <= usual;
}

Layout LayoutOf(const Sheet& preview) {
  const size_t rows = std::min<size_t>(preview.rows(), 200);
  if (rows == 0) return {};
  std::vector<size_t> widths(rows);
  for (size_t row = 0; row < rows; ++row) widths[row] = preview.width(row);
  std::ranges::sort(widths);
  const size_t usual = widths[rows < 4 ? rows - 1 : (rows - 1) * 3 / 4];
  for (size_t header = 0; header < std::min(rows, kMostTitleRows); ++header) {
    if (IsTitle(preview, header, usual)) continue;
    Layout layout{header, {0, preview.width(header)}};
    for (size_t row = header; row < rows && preview.width(header) > 1; ++row) {
      layout.fit.first +=
          preview.cell_count(row) > 1 && preview.width(row) <= preview.width(header) ? 1 : 0;
    }
    return layout;
  }
  return {};
}

}  // namespace

absl::StatusOr<Records> Records::FromCsv(std::string_view bytes, Checkpoint& checkpoint) {
  ASSIGN_OR_RETURN(const std::string_view text, PlainText(bytes));
  std::map<char, Layout> layouts;
  const auto fit_of = [&](const Sheet& preview) {
    return (layouts[preview.separator()] = LayoutOf(preview)).fit;
  };
  ASSIGN_OR_RETURN(const char separator, ChooseSeparator(text, fit_of, checkpoint));
  const Layout layout = layouts[separator];
  ASSIGN_OR_RETURN(Sheet parsed, Sheet::Parse(text, separator, checkpoint));
  if (parsed.rows() == 0) return Invalid("the table is empty; it needs a header row");
  const auto table = std::make_shared<const Sheet>(std::move(parsed));

  Records records;
  records.separator = separator;
  records.margin = table->ColumnNumber(0) - 1;
  records.header_line = table->line(layout.header);
  for (size_t column = 0; column < table->width(layout.header); ++column) {
    ASSIGN_OR_RETURN(records.columns.emplace_back(), table->Name(layout.header, column));
  }
  RETURN_IF_ERROR(
      Prefixed(absl::StrCat("line ", records.header_line, ": "), CheckColumns(records.columns)));

  const auto places = std::make_shared<std::vector<uint32_t>>();
  const auto add = [&](uint32_t place, uint32_t line) {
    places->push_back(place);
    records.lines.push_back(line);
  };
  const std::vector<uint32_t>& blanks = table->blank_lines();
  auto blank = std::ranges::upper_bound(blanks, records.header_line);
  const size_t end = table->rows() - CountTotalsRows(*table, layout.header + 1);
  if (end < table->rows()) records.totals_line = table->line(end);
  for (uint32_t row = layout.header + 1; row < end; ++row) {
    for (; blank != blanks.end() && *blank < table->line(row); ++blank) add(kBlankRow, *blank);
    add(row, table->line(row));
  }
  if (places->empty() && blank != blanks.end()) add(kBlankRow, *blank);
  records.rows = places->size();
  records.cell = [table, places](size_t row, size_t column) {
    return (*places)[row] == kBlankRow ? std::string_view() : table->cell((*places)[row], column);
  };
  records.width = [table, places](size_t row) {
    return (*places)[row] == kBlankRow ? 0 : table->width((*places)[row]);
  };
  return records;
}

CellNumbers Records::CommonNumbers() const {
  CellNumbers numbers = Numbers();
  for (size_t row = 0; row < std::min<size_t>(rows, 200); ++row) {
    for (size_t column = 0; column < columns.size(); ++column) {
      const std::string number = SplitUnit(cell(row, column)).number;
      if (LooksNumeric(number)) numbers.Look(number);
    }
  }
  return numbers;
}

std::string Records::Where(size_t row) const {
  return lines.empty() ? absl::StrCat("rows[", row, "]") : absl::StrCat("line ", lines[row]);
}

absl::Status Records::CheckWidth(size_t row) const {
  if (width(row) <= columns.size()) return absl::OkStatus();
  return Invalid(Where(row), ": has ", width(row), " cells under ", columns.size(), " columns",
                 lines.empty() ? "" : "; put quotes around a cell that holds the separator");
}

absl::Status CheckColumns(const std::vector<std::string>& columns) {
  absl::flat_hash_set<std::string_view> seen;
  for (const std::string& name : columns) {
    if (!name.empty() && !seen.insert(name).second)
      return Invalid("the column ", Quoted(name), " is there twice");
  }
  return absl::OkStatus();
}

}  // namespace harmonium::tables
