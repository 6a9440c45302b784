#include "core/tables/number_style.h"

#include <algorithm>

#include "absl/strings/str_format.h"

namespace harmonium::tables {

NumberStyle::NumberStyle(const Records& records, size_t column, bool decimal_comma) {
  for (size_t row = 0; row < records.rows && column < records.columns.size(); ++row) {
    Amount amount = SplitUnit(records.cell(row, column));
    if (amount.number.empty() || !LooksNumeric(amount.number)) continue;
    example_ = std::move(amount);
    break;
  }
  // A message has no convention for the whole table. A comma before three digits parts thousands.
  const size_t comma = example_.number.rfind(',');
  decimal_comma_ = records.plain_numbers
                       ? comma != std::string::npos && example_.number.size() - comma <= 3
                       : decimal_comma;
}

void NumberStyle::Look(std::string_view number) {
  exponent_ = exponent_ || number.contains('e');
  if (const size_t point = number.find('.'); point != std::string_view::npos)
    decimals_ = std::max(decimals_, number.size() - point - 1);
}

std::string NumberStyle::Write(double number) const {
  std::string text = exponent_ ? absl::StrFormat("%.6g", number)
                               : absl::StrFormat("%.*f", static_cast<int>(decimals_), number);
  if (decimal_comma_) std::ranges::replace(text, '.', ',');
  return text.insert(text.starts_with('-') ? 1 : 0, example_.before).append(example_.after);
}

}  // namespace harmonium::tables
