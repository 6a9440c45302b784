#include <algorithm>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "client/cli/commands/command.h"
#include "client/cli/options/connection.h"
#include "client/cli/options/flags.h"
#include "client/cli/output/json_text.h"
#include "client/cli/output/output_file.h"
#include "client/cli/output/report.h"
#include "core/base/status_macros.h"
#include "harmonium/problem_file.h"
#include "server/service/files/file_names.h"
#include "server/service/files/filled_table.h"

namespace harmonium::cli {
namespace {

constexpr size_t kMostRemarks = 20;

struct CompleteFlags {
  v1::CompleteRequest request;
  std::string query;
  std::string format;
  std::string model_name;
  std::string model_file;
  std::vector<std::string> markers;
  ServerFlags server;
  std::string output;
  bool confidence = false;
  bool json = false;
  bool quiet = false;
};

absl::Status Prepare(const CompleteFlags& flags, v1::CompleteRequest& request) {
  request.mutable_missing_markers()->Add(flags.markers.begin(), flags.markers.end());
  if (flags.model_file.empty()) {
    request.set_model_name(flags.model_name);
  } else {
    ASSIGN_OR_RETURN(*request.mutable_model(), ReadModelFile(flags.model_file));
    *request.mutable_model()->mutable_missing_markers() = request.missing_markers();
  }
  if (flags.query.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(*request.mutable_file()->mutable_data(), ReadFile(flags.query));
  request.mutable_file()->set_name(Printable(flags.query));
  request.mutable_file()->set_format(flags.format);
  request.mutable_file()->set_format(service::QueryFormat(request));
  return absl::OkStatus();
}

absl::StatusOr<service::FilledTable> Render(const CompleteFlags& flags,
                                            const v1::CompleteRequest& request,
                                            const v1::CompleteResponse& response) {
  if (flags.json) return service::FilledTable{JsonText(response)};
  if (request.file().format() == "csv")
    return service::FillTable(request.file().data(), response, flags.confidence);
  service::FilledTable out;
  for (const v1::Completion& completion : response.completions()) {
    out.remarks.insert(out.remarks.end(), completion.notes().begin(), completion.notes().end());
    if (completion.has_error() && response.completions_size() == 1)
      return absl::UnknownError(completion.error().message());
    absl::StrAppend(
        &out.text, out.text.empty() ? "" : "\n",
        completion.has_error() ? completion.error().message() + "\n" : CompletionText(completion));
  }
  return out;
}

absl::Status Complete(CompleteFlags& flags) {
  v1::CompleteRequest& request = flags.request;
  RETURN_IF_ERROR(Prepare(flags, request));
  // A table has no place for them.
  if (request.file().format() == "csv" && !flags.json)
    request.mutable_options()->set_support_count(0);
  const absl::StatusOr<v1::CompleteResponse> response = flags.server.Complete(request);
  if (!response.ok())
    return flags.server.Explained(AboutFile(AboutFile(response.status(), "file", flags.query),
                                            "model.file", flags.model_file));

  ASSIGN_OR_RETURN(const service::FilledTable out, Render(flags, request, *response));
  if (response->has_model() && !flags.quiet && !flags.json)
    std::cerr << SummaryText(response->model()) << "\n";
  for (const std::string& note : response->notes()) std::cerr << "harmonium: " << note << "\n";
  for (size_t k = 0; k < std::min(out.remarks.size(), kMostRemarks); ++k)
    std::cerr << "harmonium: " << out.remarks[k] << "\n";
  if (out.remarks.size() > kMostRemarks)
    std::cerr << "harmonium: " << out.remarks.size() - kMostRemarks << " more; see --json\n";
  if (!flags.output.empty()) return WriteFile(flags.output, out.text);
  std::cout << out.text;
  return absl::OkStatus();
}

}  // namespace

void AddCompleteCommand(flags::Command app, Action& action) {
  const flags::Command command =
      app.AddCommand("complete", "Fill in the gaps of a table, or of one row");
  const auto flags = std::make_shared<CompleteFlags>();
  v1::CompleteOptions* options = flags->request.mutable_options();
  const flags::Flag query =
      AddText(command, "QUERY", "", flags->query,
              "A CSV table with blank cells, UAI evidence, or - for standard input");
  AddPairs(command, "--given", *flags->request.mutable_given(), "Ask a single question instead")
      .Excludes(query);
  const flags::Flag stored =
      AddText(command, "--model", "NAME", flags->model_name, "A stored model");
  AddText(command, "--model-file", "FILE", flags->model_file,
          "A CSV table of examples, a .uai network or a .json model")
      .Excludes(stored);
  const std::vector<std::string> formats = {"csv", "evid"};
  command.AddChoice(
      "--format", formats, [=](size_t k) { flags->format = formats[k]; },
      "The query's, where its name doesn't tell");
  AddMissing(command, flags->markers);
  command.AddSwitch("--confidence", flags->confidence,
                    "Add each filled cell's probability, or its range");
  AddCount(
      command, "--completions", 1, 1000, [=](uint64_t n) { options->set_completion_count(n); },
      "The best completions to return (1)");
  AddCount(
      command, "--supports", 0, 1000, [=](uint64_t n) { options->set_support_count(n); },
      "Active traces to return (5)");
  AddDuration(
      command, "--time-limit", [=] { return options->mutable_time_limit(); },
      "For all rows, and any learning");
  AddCount(
      command, "--seed", 0, UINT64_MAX, [=](uint64_t n) { options->set_seed(n); },
      "For learning and sampling (0)");
  AddOutput(command, "--output", "FILE", flags->output, "Write there instead");
  command.AddSwitch("--json", flags->json, "Print the whole answer as JSON");
  command.AddSwitch("--quiet", flags->quiet, "Don't report what was learned");
  flags->server.Declare(command, "in this process for --model-file, and else 127.0.0.1:50051");
  command.OnParsed([flags, &action] {
    action = [flags] { return Complete(*flags); };
    if (flags->model_name.empty() && flags->model_file.empty())
      return Invalid("--model or --model-file is required");
    return RefuseOverwriting({flags->query, flags->model_file}, {flags->output});
  });
}

}  // namespace harmonium::cli
