#include "server/convert/warm_start.h"

#include <algorithm>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/base/text.h"
#include "core/formats/tour/tour_files.h"
#include "core/tables/records.h"
#include "server/convert/json.h"

namespace harmonium::convert {
namespace {

absl::Status AddValue(std::string_view word, Values& values) {
  int32_t value = 0;
  if (!absl::SimpleAtoi({word.data(), word.size()}, &value))
    return Invalid("value ", values.size() + 1, ", ", Quoted(word), ", is not a whole number");
  values.push_back(value);
  return absl::OkStatus();
}

// A Result in JSON, or whole numbers between any separators.
absl::StatusOr<Values> ReadValues(std::string_view text, Checkpoint& checkpoint) {
  const absl::string_view whole(text.data(), text.size());
  Values values;
  if (absl::StartsWith(absl::StripLeadingAsciiWhitespace(whole), "{")) {
    v1::Result result;
    RETURN_IF_ERROR(ParseJson(text, result, checkpoint));
    values.assign(result.solution().values().begin(), result.solution().values().end());
  } else {
    for (const absl::string_view word :
         absl::StrSplit(whole, absl::ByAnyChar(" \t\r\n,;[]"), absl::SkipEmpty())) {
      RETURN_IF_ERROR(checkpoint.Pass(40));
      RETURN_IF_ERROR(AddValue({word.data(), word.size()}, values));
    }
  }
  if (values.empty()) return Invalid("holds no solution");
  return values;
}

// The codes are the values, so a row that was moved or edited in another column would be misread.
absl::StatusOr<Values> ReadVariables(std::string_view text, const Model& model,
                                     Checkpoint& checkpoint) {
  ASSIGN_OR_RETURN(const tables::Records table, tables::Records::FromCsv(text, checkpoint));
  Values values;
  for (size_t row = 0; row < table.rows; ++row)
    RETURN_IF_ERROR(AddValue(table.cell(row, 2), values));
  RETURN_IF_ERROR(model.CheckStart(values));
  RETURN_IF_ERROR(checkpoint.Hold(model.label_bytes() + sizeof(std::string) * values.size()));
  const std::vector<std::string> labels = model.Labels(values);
  const auto unguarded = [](std::string_view cell) {
    return std::string(cell.substr(cell.starts_with('\'') ? 1 : 0));
  };
  for (size_t row = 0; row < std::min(labels.size(), table.rows); ++row) {
    if (unguarded(labels[row]) !=
        absl::StrCat(unguarded(table.cell(row, 0)), "=", unguarded(table.cell(row, 1))))
      return Invalid(table.Where(row), ": its place and code mean ", Quoted(labels[row]),
                     "; keep the rows in order, and change a code with its value");
  }
  return values;
}

absl::StatusOr<Values> ReadFile(std::string_view bytes, const Model& model,
                                Checkpoint& checkpoint) {
  ASSIGN_OR_RETURN(const std::string_view text, PlainText(bytes));
  // A value may take two bytes here, and takes four in an array that doubles as it grows.
  constexpr double kBytesPerByte = 4;
  RETURN_IF_ERROR(checkpoint.Hold(kBytesPerByte * text.size()));
  if (text.starts_with("variable")) return ReadVariables(text, model, checkpoint);
  absl::StatusOr<Values> plain = ReadValues(text, checkpoint);
  const auto* tour = dynamic_cast<const tour::TourModel*>(&model);
  if (tour == nullptr || !absl::IsInvalidArgument(plain.status())) return plain;
  return formats::ReadRoute(text, tour->spec(), checkpoint);
}

}  // namespace

absl::StatusOr<Values> ToWarmStart(const v1::Solution& solution, std::string_view file,
                                   const Model& model, Checkpoint& checkpoint) {
  if (solution.values().empty() && solution.labels_size() > 0)
    return Invalid("warm_start.values: is missing; labels are not read");
  if (file.empty()) return Values(solution.values().begin(), solution.values().end());
  if (!solution.values().empty())
    return Invalid("warm_start_file: give it or warm_start, not both");
  // What the readers note is about the problem's own file, and would mislead here.
  const size_t notes = checkpoint.notes().size();
  absl::StatusOr<Values> values = ReadFile(file, model, checkpoint);
  checkpoint.KeepNotes(notes);
  return Prefixed("warm_start_file: ", std::move(values));
}

}  // namespace harmonium::convert
