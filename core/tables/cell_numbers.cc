#include "core/tables/cell_numbers.h"

#include <algorithm>
#include <array>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "core/base/text.h"

namespace harmonium::tables {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// Whether the text is digits in threes between `mark`s, such as -12,345,678.
bool IsGrouped(std::string_view text, char mark) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text.size() < 5 || text.size() % 4 == 0 || text.front() == '0') return false;
  for (size_t k = 0; k < text.size(); ++k) {
    if ((text.size() - k) % 4 == 0 ? text[k] != mark : !absl::ascii_isdigit(text[k])) return false;
  }
  return true;
}

absl::StatusOr<double> ReadWith(std::string_view cell, char decimal_mark) {
  if (decimal_mark == '.') {
    if (auto plain = ParseNumber(cell); plain.ok()) return plain;
  }
  // A typographic minus, and the spaces that some languages put between thousands.
  std::string text =
      absl::StrReplaceAll(std::string(cell), {{"−", "-"}, {"\u00a0", " "}, {"\u202f", " "}});
  const std::string whole = text.substr(0, text.find(decimal_mark));
  for (const char mark : {decimal_mark == '.' ? ',' : '.', ' ', '\''}) {
    if (IsGrouped(whole, mark))
      text = absl::StrReplaceAll(whole, {{std::string(1, mark), ""}}) + text.substr(whole.size());
  }
  const bool stray_point = decimal_mark == ',' && text.find('.') != kNowhere;
  std::ranges::replace(text, decimal_mark, '.');
  absl::StatusOr<double> number = ParseNumber(text);
  if (stray_point || (!number.ok() && text != cell))
    return Invalid(Quoted(cell), " is not a number");
  return number;
}

}  // namespace

bool LooksNumeric(std::string_view cell) {
  return ReadWith(cell, '.').ok() || ReadWith(cell, ',').ok();
}

Amount SplitUnit(std::string_view cell) {
  static constexpr auto kUnits = std::to_array<std::string_view>({"$", "€", "£", "¥", "₹", "%"});
  const bool negative = cell.starts_with('-');
  for (const std::string_view unit : kUnits) {
    if (const std::string_view rest = cell.substr(negative ? 1 : 0); rest.starts_with(unit)) {
      const size_t start = std::min(rest.size(), rest.find_first_not_of(" \u00a0", unit.size()));
      return {
          rest.substr(0, start), std::string(negative ? "-" : "").append(rest.substr(start)), {}};
    }
    if (cell.size() > unit.size() && cell.ends_with(unit)) {
      const size_t end = cell.find_last_not_of(" \u00a0\u202f", cell.size() - unit.size() - 1) + 1;
      return {{}, std::string(cell.substr(0, end)), cell.substr(end)};
    }
  }
  return {{}, std::string(cell), {}};
}

void CellNumbers::Look(std::string_view cell) {
  const size_t last = cell.find_last_of(".,");
  if (last == kNowhere) return;
  const char mark = cell[last];
  const bool repeated = cell.find(mark) != last;
  if (IsGrouped(cell, mark) && !repeated && !small_) return;
  // A mark that comes twice separates thousands, so the other one is the decimal mark.
  ((mark == '.') != repeated ? seen_point_ : seen_comma_) = true;
}

absl::StatusOr<double> CellNumbers::Read(std::string_view cell) const {
  if (seen_comma_ != seen_point_) return ReadWith(cell, seen_comma_ ? ',' : '.');
  const size_t last = cell.find_last_of(".,");
  if (last == kNowhere) return ReadWith(cell, '.');
  if (seen_comma_)
    return Invalid(
        Quoted(cell),
        " is among numbers with both decimal points and decimal commas; use one or the other");
  // Spreadsheets save with semicolons just where the decimal mark is a comma.
  if ((cell[last] == ',') == (separator_ == ';')) return ReadWith(cell, cell[last]);
  return Invalid(
      Quoted(cell),
      " may have decimals or thousands; leave out thousands separators, or write one more decimal");
}

}  // namespace harmonium::tables
