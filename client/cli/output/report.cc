#include "client/cli/output/report.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"

namespace harmonium::cli {
namespace {

constexpr int kMostListed = 10;

std::string Words(const std::string& enum_name, const char* prefix) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(absl::StripPrefix(enum_name, prefix)),
                             {{"_", " "}});
}

std::string Row(const std::string& name, const std::string& value) {
  return absl::StrFormat("%-10s %s\n", name, value);
}

std::string Number(double value) {
  return absl::StrFormat("%.*g", value == std::floor(value) ? 16 : 12, value);
}

// Stops are shown as files number them, from 1.
std::string ValuesText(const v1::Solution& solution, int base) {
  const bool named = !solution.labels().empty();
  const int count = named ? solution.labels_size() : solution.values_size();
  const int shown = count <= 100 ? count : 20;
  std::string text;
  for (int i = 0; i < shown; ++i) {
    if (i > 0) text += named ? ", " : " ";
    absl::StrAppend(
        &text, named ? Printable(solution.labels(i)) : absl::StrCat(solution.values(i) + base));
  }
  if (shown < count) absl::StrAppend(&text, " ... (", count, " in all; see --json or --output)");
  return text;
}

std::string List(const std::string& name,
                 const google::protobuf::RepeatedPtrField<v1::Solution>& solutions, int base) {
  std::string text;
  for (int k = 0; k < std::min(solutions.size(), kMostListed); ++k) {
    text += Row(k == 0 ? name : "",
                Number(solutions[k].objective()) + ": " + ValuesText(solutions[k], base));
  }
  if (solutions.size() > kMostListed) {
    text += Row("", absl::StrCat("... (", solutions.size(), " in all; see --json)"));
  }
  return text;
}

// For a Violation or a ConflictMember.
std::string RuleName(const auto& rule) {
  return rule.name().empty() ? absl::StrCat("constraints[", rule.constraint(), "]")
                             : Printable(rule.name());
}

std::string ConflictText(const v1::Result& result) {
  constexpr int kMostMembers = 30;  // More than of other lists, since only the whole makes sense.
  const int count = result.conflict_size();
  if (count == 0) return "";
  std::string text =
      Row("conflict",
          absl::StrCat(
              count == 1 ? "this can't hold" : "these can't all hold",
              result.conflict_is_minimal() || count == 1 ? ":" : ", and fewer may be enough:"));
  for (const v1::ConflictMember& member : result.conflict() | std::views::take(kMostMembers))
    text += Row("", (member.has_constraint() ? "" : "the clamp ") + RuleName(member));
  if (count > kMostMembers) text += Row("", absl::StrCat("... (", count, " in all; see --json)"));
  return text;
}

std::string ViolationsText(const v1::Solution& solution) {
  std::string text;
  for (int k = 0; k < std::min(solution.violations_size(), kMostListed); ++k) {
    const v1::Violation& broken = solution.violations(k);
    const std::string name = RuleName(broken);
    text += Row(k == 0 ? "breaks" : "",
                broken.hard() ? absl::StrCat(name, " (hard), by ", Number(broken.amount()))
                              : absl::StrCat(name, ", at a cost of ", Number(broken.cost())));
  }
  if (solution.violation_count() > kMostListed) {
    text += Row("", absl::StrCat("... (", solution.violation_count(), " in all; see --json)"));
  }
  return text;
}

std::string TimeText(const google::protobuf::Timestamp& time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixSeconds(time.seconds()),
                          absl::UTCTimeZone());
}

// A result that an earlier version stored doesn't name its objective, but its job has the format.
std::string StoredObjectiveName(const std::string& format) {
  if (format == "tsplib" || format == "points" || format == "matrix") return "length";
  if (format == "col") return "colours";
  if (format == "uai") return "harmony";
  return format == "maxcut" ? "cut" : "objective";
}

std::string LabelsText(const v1::Job& job) {
  std::string text;
  for (const auto& [name, value] :
       std::map<std::string, std::string>(job.labels().begin(), job.labels().end())) {
    absl::StrAppend(&text, "  ", Printable(name), "=", Printable(value));
  }
  return text;
}

}  // namespace

std::string Printable(const std::string& text) {
  return absl::StrReplaceAll(absl::Utf8SafeCHexEscape(text), {{"\\'", "'"}, {"\\\"", "\""}});
}

std::string ResultText(const v1::Result& result, const std::string& format) {
  std::string text;
  const std::string name =
      result.objective_name().empty() ? StoredObjectiveName(format) : result.objective_name();
  const int base = name == "length" ? 1 : 0;
  const std::string& unit = result.objective_unit();
  if (result.has_solution())
    text += Row(name, Number(result.objective()) + (unit.empty() ? "" : " " + unit));
  if (result.gap() > 0) {
    text += Row("bound",
                absl::StrFormat("%s, a gap of %.3g%%", Number(result.bound()), 100 * result.gap()));
  }
  text += Row("status", Words(v1::Status_Name(result.status()), "STATUS_"));
  text += Row("stopped",
              absl::StrFormat("%s, after %.3f s",
                              Words(v1::StopReason_Name(result.stop_reason()), "STOP_REASON_"),
                              result.solve_seconds()));
  text += Row("seed", absl::StrCat(result.seed()));
  if (result.has_solution()) text += Row("solution", ValuesText(result.solution(), base));
  text += ViolationsText(result.solution()) + ConflictText(result) +
          List("next best", result.alternatives(), base) + List("samples", result.samples(), base) +
          List("cycle", result.cycle(), base);
  for (const std::string& note : result.notes()) text += Row("note", note);
  return text;
}

std::string JobLine(const v1::Job& job) {
  std::string line =
      absl::StrFormat("%s  %-9s  %s", job.id(), Words(v1::Job::State_Name(job.state()), "STATE_"),
                      TimeText(job.create_time()));
  if (job.has_progress())
    absl::StrAppend(&line, "  best ", Number(job.progress().best_objective()));
  return line + LabelsText(job) + "\n";
}

std::string JobText(const v1::Job& job) {
  std::string text = Row("job", job.id() + LabelsText(job)) +
                     Row("state", Words(v1::Job::State_Name(job.state()), "STATE_")) +
                     Row("created", TimeText(job.create_time()));
  if (job.attempts() > 1) text += Row("attempts", absl::StrCat(job.attempts()));
  if (job.has_error()) text += Row("error", job.error().message());
  if (job.has_result()) return text + ResultText(job.result(), job.format());
  if (job.has_progress())
    text += Row("best", absl::StrFormat("%s, after %.1f s", Number(job.progress().best_objective()),
                                        job.progress().elapsed_seconds()));
  return text;
}

std::string SummaryText(const v1::ModelSummary& summary) {
  std::string text =
      absl::StrCat(summary.kind(), " model of ", summary.feature_count(), " features");
  if (summary.example_count() > 0)
    absl::StrAppend(&text, ", from ", summary.example_count(), " rows");
  text += "\n";
  int width = 6;
  for (const auto& column : summary.columns())
    width = std::max(width, std::min(40, static_cast<int>(column.name().size())));
  if (!summary.columns().empty())
    absl::StrAppendFormat(&text, "%-*s  held-back accuracy  most common value\n", width, "column");
  for (const auto& column : summary.columns()) {
    if (column.held_back_cells() == 0) continue;
    absl::StrAppendFormat(
        &text, "%-*s  %17.0f%%  %16.0f%%%s\n", width, Printable(column.name()),
        100 * column.accuracy(), 100 * column.baseline(),
        column.numeric() ? absl::StrCat("  (of ", column.value_count(), " bins)") : "");
  }
  for (const auto& column : summary.left_out())
    absl::StrAppend(&text, "left out: ", Printable(column.name()), ", because ", column.reason(),
                    "\n");
  for (const std::string& note : summary.notes()) absl::StrAppend(&text, "note: ", note, "\n");
  return text;
}

std::string CompletionText(const v1::Completion& completion) {
  std::string text;
  for (const v1::Completion::Filled& filled : completion.features()) {
    const v1::Completion::Estimate& estimate = filled.estimate();
    text += Row(Printable(filled.name()),
                filled.has_estimate()
                    ? absl::StrFormat("%.6g (90%%: %.6g to %.6g)", estimate.number(),
                                      estimate.low(), estimate.high())
                    : absl::StrFormat("%s (%.1f%%)", Printable(filled.value()),
                                      100 * filled.probabilities().at(filled.value())));
  }
  text += '\n';
  text += Row("harmony", absl::StrFormat("%.8g", completion.harmony()));
  text += Row("inference", completion.exact()
                               ? "exact"
                               : absl::StrFormat("not exact; probabilities within about %.2g",
                                                 completion.sampling_error()));
  const auto list = [&](const char* name, const auto& others) {
    for (const v1::Completion::Alternative& other : others) {
      std::vector<std::string> changes;
      for (int k = 0; k < other.values_size(); ++k) {
        if (other.values(k) != completion.features(k).value())
          changes.push_back(Printable(completion.features(k).name() + "=" + other.values(k)));
      }
      text += Row(std::exchange(name, ""),
                  absl::StrFormat("%.8g with %s", other.harmony(), absl::StrJoin(changes, ", ")));
    }
  };
  list("as good", completion.ties());
  if (completion.more_ties()) text += Row("", "... and more");
  list("next best", completion.next_best());
  const char* name = "because";
  for (const v1::Completion::Support& support : completion.supports()) {
    text += Row(std::exchange(name, ""),
                Printable(absl::StrFormat("%s (%.3g) %s", support.name(), support.strength(),
                                          absl::StrJoin(support.values(), ", "))));
  }
  return text;
}

}  // namespace harmonium::cli
