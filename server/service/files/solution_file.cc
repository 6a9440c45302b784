#include "server/service/files/solution_file.h"

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "core/base/text.h"
#include "server/convert/files.h"

namespace harmonium::service {
namespace {

constexpr const char* kByteOrderMark = "\xEF\xBB\xBF";

std::string TsplibTour(const v1::Solution& solution, int64_t first_number) {
  std::string text = absl::StrCat(
      "NAME : harmonium\nTYPE : TOUR\nDIMENSION : ", solution.values_size(), "\nTOUR_SECTION\n");
  for (const int32_t stop : solution.values()) absl::StrAppend(&text, stop + first_number, "\n");
  return text + "-1\nEOF\n";
}

std::string StopList(const v1::Solution& solution) {
  std::string text = solution.labels().empty() ? "stop\n" : "name\n";
  for (int k = 0; k < solution.values_size(); ++k) {
    text += tables::CsvRow(
        {solution.labels().empty() ? std::to_string(solution.values(k) + 1) : solution.labels(k)},
        ',');
  }
  return text;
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

absl::StatusOr<std::string> RouteText(const v1::ProblemFile& problem, const v1::Result& result,
                                      const std::string& extension) {
  ASSIGN_OR_RETURN(const std::string format, convert::FormatOf(problem));
  const v1::Solution& solution = result.solution();
  if (extension == ".tour" || (format == "tsplib" && extension != ".csv"))
    return TsplibTour(solution, result.tour().first_number());
  const std::string_view bytes = convert::ContentOf(problem);
  ASSIGN_OR_RETURN(const std::string_view text, PlainText(bytes));
  const Values route(solution.values().begin(), solution.values().end());
  ASSIGN_OR_RETURN(const std::string csv,
                   format == "points" ? formats::ReorderPoints(text, route) : StopList(solution));
  // Excel needs the byte-order mark back to read the names as UTF-8.
  return std::string(bytes.substr(0, bytes.size() - text.size())) + csv;
}

}  // namespace

absl::StatusOr<std::string> SolutionFile(const v1::ProblemFile& problem, const v1::Result& result,
                                         const std::string& name) {
  const std::string extension = formats::ExtensionOf(name);
  if (result.has_tour()) return RouteText(problem, result, extension);
  const v1::Solution& solution = result.solution();
  if (extension == ".csv" && solution.labels_size() == solution.values_size())
    return VariablesTable(solution);
  return absl::StrCat(absl::StrJoin(solution.values(), "\n"), "\n");
}

}  // namespace harmonium::service
