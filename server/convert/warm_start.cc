#include "server/convert/warm_start.h"

#include <algorithm>
#include <ranges>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/base/text.h"
#include "core/constraints/portfolio/solvable.h"
#include "core/formats/tour/tour_files.h"
#include "core/tables/records.h"
#include "server/convert/json.h"
#include "server/convert/terms.h"

namespace harmonium::convert {
namespace {

absl::Status AddValue(std::string_view word, Values& values) {
  int32_t value = 0;
  if (!absl::SimpleAtoi({word.data(), word.size()}, &value))
    return Invalid("value ", values.size() + 1, ", ", Quoted(word), ", is not a whole number");
  values.push_back(value);
  return absl::OkStatus();
}

// Each label is a test, as a clamp is.
absl::StatusOr<Values> FromLabels(const TermReader::Texts& labels, const Model& model,
                                  Checkpoint& checkpoint) {
  using constraints::kUnset;
  const constraints::ConstraintModel* set = constraints::ConstraintSetOf(model);
  if (set == nullptr) return Invalid("values: is missing; only a constraint set's labels are read");
  TermReader reader(set->variables(), checkpoint);
  ASSIGN_OR_RETURN(const auto settings, reader.Settings(labels, {}, "labels", "values"));
  Values values(set->size(), kUnset);
  for (const auto& [k, setting] : std::views::enumerate(settings)) {
    const int32_t earlier = std::exchange(values[setting.variable], setting.value);
    if (earlier != kUnset && earlier != setting.value)
      return Invalid("labels[", k, "]: ", set->variables().Describe(setting.variable),
                     " has two values");
  }
  return values;
}

// A Result in JSON, or whole numbers between any separators.
absl::StatusOr<Values> ReadValues(std::string_view text, const Model& model,
                                  Checkpoint& checkpoint) {
  const absl::string_view whole(text.data(), text.size());
  Values values;
  if (absl::StartsWith(absl::StripLeadingAsciiWhitespace(whole), "{")) {
    v1::Result result;
    RETURN_IF_ERROR(ParseJson(text, result, checkpoint));
    const v1::Solution& solution = result.solution();
    if (solution.values().empty() && !solution.labels().empty())
      return Prefixed("solution.", FromLabels(solution.labels(), model, checkpoint));
    values.assign(solution.values().begin(), solution.values().end());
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
  if (!model.IsComplete(values)) return Invalid("needs a value for every variable");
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
  absl::StatusOr<Values> plain = ReadValues(text, model, checkpoint);
  const auto* tour = dynamic_cast<const tour::TourModel*>(&model);
  if (tour == nullptr || !absl::IsInvalidArgument(plain.status())) return plain;
  return formats::ReadRoute(text, tour->spec(), checkpoint);
}

}  // namespace

absl::StatusOr<Values> ToWarmStart(const v1::Solution& solution, std::string_view file,
                                   const Model& model, Checkpoint& checkpoint) {
  if (file.empty() && solution.values().empty() && !solution.labels().empty())
    return Prefixed("warm_start.", FromLabels(solution.labels(), model, checkpoint));
  if (file.empty()) return Values(solution.values().begin(), solution.values().end());
  if (!solution.values().empty() || !solution.labels().empty())
    return Invalid("warm_start_file: give it or warm_start, not both");
  // What the readers note is about the problem's own file, and would mislead here.
  const size_t notes = checkpoint.notes().size();
  absl::StatusOr<Values> values = ReadFile(file, model, checkpoint);
  checkpoint.KeepNotes(notes);
  return Prefixed("warm_start_file: ", std::move(values));
}

}  // namespace harmonium::convert
