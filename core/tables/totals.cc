#include "core/tables/totals.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "absl/strings/ascii.h"
#include "core/tables/cell_numbers.h"

namespace harmonium::tables {
namespace {

enum class Label : uint8_t { kNone, kSum, kMean };

Label LabelOf(const Sheet& table, size_t row) {
  static constexpr auto kSums = std::to_array<std::string_view>(
      {"total", "totals", "grand total", "sum", "summe", "gesamt", "gesamtsumme", "gesamtergebnis",
       "ergebnis", "somme", "total général", "suma", "total general", "totale", "totaal"});
  static constexpr auto kMeans = std::to_array<std::string_view>(
      {"average", "avg", "mean", "mittelwert", "moyenne", "promedio"});
  for (size_t column = 0; column < table.width(row); ++column) {
    std::string text = absl::AsciiStrToLower(std::string(table.cell(row, column)));
    if (text.ends_with(':')) text.pop_back();
    if (std::ranges::count(kSums, text) > 0) return Label::kSum;
    if (std::ranges::count(kMeans, text) > 0) return Label::kMean;
  }
  return Label::kNone;
}

bool Summarizes(double claim, Label label, const std::vector<double>& numbers) {
  if (numbers.size() < 2) return false;
  const auto [least, most] = std::ranges::minmax(numbers);
  const double sum = std::reduce(numbers.begin(), numbers.end());
  // Cells may have been cleared since the sum was taken.
  if (label == Label::kSum)
    return sum != 0 && claim != most && claim / sum > 0.999 && claim / sum < 1.5;
  // A whole number may well be the mean of a few others by chance.
  return claim != std::round(claim) &&
         std::abs(claim - sum / numbers.size()) < 0.01 * (most - least);
}

bool SumsUp(const Sheet& table, size_t row, size_t first_row, size_t end_row) {
  for (size_t column = 0; column < table.width(row); ++column) {
    // The table's decimal mark is not settled yet, so either may fit.
    for (const char* example : {"0.5", "0,5"}) {
      CellNumbers numbers(table.separator(), /*small=*/false);
      numbers.Look(example);
      const auto read = [&](size_t r) {
        return numbers.Read(SplitUnit(table.cell(r, column)).number);
      };
      const absl::StatusOr<double> claim = read(row);
      std::vector<double> above;
      for (size_t r = first_row; r < end_row && claim.ok(); ++r) {
        if (const absl::StatusOr<double> number = read(r); number.ok()) above.push_back(*number);
      }
      if (claim.ok() && Summarizes(*claim, LabelOf(table, row), above)) return true;
    }
  }
  return false;
}

}  // namespace

size_t CountTotalsRows(const Sheet& table, size_t first_row) {
  constexpr size_t kMostRows = 3;
  size_t end = table.rows();
  while (end > first_row && table.rows() - end < kMostRows &&
         LabelOf(table, end - 1) != Label::kNone)
    --end;
  if (end == table.rows()) return 0;
  // Where more rows than a title and a header have such a label, it is one of a column's values.
  size_t labelled = 0;
  for (size_t row = first_row; row < std::min(end, first_row + 200); ++row)
    labelled += LabelOf(table, row) != Label::kNone ? 1 : 0;
  for (size_t row = end; row < table.rows() && labelled <= 2; ++row) {
    if (SumsUp(table, row, first_row, end)) return table.rows() - end;
  }
  return 0;
}

}  // namespace harmonium::tables
