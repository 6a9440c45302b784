#include "client/cli/solution_file.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "client/cli/route_files.h"
#include "core/base/text.h"
#include "core/formats/readers.h"
#include "core/formats/tour/tour_files.h"
#include "core/tables/records.h"
#include "google/protobuf/util/json_util.h"
#include "harmonium/problem_file.h"
#include "server/convert/problem.h"

namespace harmonium::cli {
namespace {

constexpr const char* kByteOrderMark = "\xEF\xBB\xBF";

absl::Status AddValue(std::string_view word, v1::Solution& solution) {
  int32_t value = 0;
  if (!absl::SimpleAtoi({word.data(), word.size()}, &value))
    return Invalid("value ", solution.values_size() + 1, ", ", Quoted(word),
                   ", is not a whole number");
  solution.add_values(value);
  return absl::OkStatus();
}

// A result as --json prints it, or whole numbers between any separators.
absl::StatusOr<v1::Solution> ParseSolution(const std::string& bytes) {
  const absl::string_view text =
      absl::StripAsciiWhitespace(absl::StripPrefix(bytes, kByteOrderMark));
  v1::Result result;
  if (absl::StartsWith(text, "{")) {
    const auto status = google::protobuf::util::JsonStringToMessage(std::string(text), &result);
    if (!status.ok()) return Invalid(std::string(status.message()));
  } else {
    for (const absl::string_view word :
         absl::StrSplit(text, absl::ByAnyChar(" \t\r\n,;[]"), absl::SkipEmpty()))
      RETURN_IF_ERROR(AddValue({word.data(), word.size()}, *result.mutable_solution()));
  }
  if (result.solution().values().empty()) return Invalid("holds no solution");
  result.mutable_solution()->clear_labels();
  return result.solution();
}

// The codes are the values, so a row that was moved or edited in another column would be misread.
absl::StatusOr<v1::Solution> ParseVariablesTable(const std::string& bytes,
                                                 const v1::ProblemFile& file) {
  Checkpoint never;
  ASSIGN_OR_RETURN(const tables::Records table, tables::Records::FromCsv(bytes, never));
  v1::Solution solution;
  for (size_t row = 0; row < table.rows; ++row)
    RETURN_IF_ERROR(AddValue(table.cell(row, 2), solution));
  const Values values(solution.values().begin(), solution.values().end());
  const auto model = convert::ToModel(file, never).value_or(nullptr);
  if (model == nullptr) return solution;  // The server will say why.
  RETURN_IF_ERROR(model->CheckStart(values));
  const std::vector<std::string> labels = model->Labels(values);
  const auto unguarded = [](std::string_view cell) {
    return std::string(cell.substr(cell.starts_with('\'') ? 1 : 0));
  };
  for (size_t row = 0; row < std::min(labels.size(), table.rows); ++row) {
    if (unguarded(labels[row]) !=
        absl::StrCat(unguarded(table.cell(row, 0)), "=", unguarded(table.cell(row, 1))))
      return Invalid(table.Where(row), ": its place and code mean ", Quoted(labels[row]),
                     "; keep the rows in order, and change a code with its value");
  }
  return solution;
}

// The mark lets Excel read the names as UTF-8.
std::string VariablesTable(const v1::Solution& solution) {
  std::string text = absl::StrCat(kByteOrderMark, "variable,value,code\n");
  for (int k = 0; k < solution.values_size(); ++k) {
    const std::pair<std::string, std::string> label =
        absl::StrSplit(solution.labels(k), absl::MaxSplits('=', 1));
    text += tables::CsvRow({label.first, label.second, absl::StrCat(solution.values(k))}, ',');
  }
  return text;
}

}  // namespace

absl::StatusOr<v1::Solution> ReadStart(const v1::ProblemFile& file, const std::string& path) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
  if (absl::StartsWith(absl::StripPrefix(bytes, kByteOrderMark), "variable"))
    return Prefixed(path + ": ", ParseVariablesTable(bytes, file));
  const absl::StatusOr<v1::Solution> plain = ParseSolution(bytes);
  const auto model = plain.ok() ? nullptr : TourOf(file, {});
  if (model == nullptr) return Prefixed(path + ": ", plain);
  ASSIGN_OR_RETURN(const Values route,
                   Prefixed(path + ": ", formats::ReadRoute(bytes, model->spec())));
  v1::Solution start;
  start.mutable_values()->Add(route.begin(), route.end());
  return start;
}

absl::StatusOr<std::string> OutputText(const v1::ProblemFile& file, const v1::Solution& solution,
                                       const std::string& path) {
  const std::string extension = ExtensionOf(path);
  if (formats::IsRouteFormat(file.format()) || TourOf(file, solution) != nullptr)
    return RouteText(file, solution, extension);
  if (extension == ".csv" && solution.labels_size() == solution.values_size())
    return VariablesTable(solution);
  return absl::StrCat(absl::StrJoin(solution.values(), "\n"), "\n");
}

}  // namespace harmonium::cli
