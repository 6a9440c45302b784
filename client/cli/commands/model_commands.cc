#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "client/cli/commands/remote_command.h"
#include "client/cli/output/progress_view.h"
#include "harmonium/problem_file.h"

namespace harmonium::cli {
namespace {

void AddCreate(flags::Command group, Action& action) {
  struct Flags {
    v1::CreateModelRequest request;
    std::string path;
    std::vector<std::string> markers;
  };
  const auto flags = std::make_shared<Flags>();
  const auto run = [=](const Remote& remote) -> absl::Status {
    ASSIGN_OR_RETURN(*flags->request.mutable_model(), ReadModelFile(flags->path));
    flags->request.mutable_model()->mutable_missing_markers()->Add(flags->markers.begin(),
                                                                   flags->markers.end());
    const bool live = ErrorTerminalColumns() > 0;
    double shown_at = 0;
    CallOptions call;
    call.on_learning = [&](const v1::CreateModelResponse::Learning& learning) {
      if (!live && learning.elapsed_seconds() < shown_at + 1) return;
      shown_at = learning.elapsed_seconds();
      std::cerr << absl::StrFormat("learning: %3.0f%% after %.1f s%c", 100 * learning.share_done(),
                                   shown_at, live ? '\r' : '\n');
    };
    const absl::StatusOr<v1::Model> model = remote.client.CreateModel(flags->request, call);
    if (live) std::cerr << "\x1b[K";
    if (model.ok()) remote.Print(*model, SummaryText(model->summary()));
    return AboutFile(model.status(), "model.file", flags->path);
  };
  const flags::Command command =
      AddRemoteCommand(group, "create", "Learn or check a model, and store it", action, run);
  v1::CompleteOptions* options = flags->request.mutable_options();
  AddText(command, "NAME", "", *flags->request.mutable_name(), "Letters, digits, '.', '_' and '-'")
      .Required();
  AddText(command, "FILE,--model-file", "FILE", flags->path,
          "A CSV table of examples, a .uai network or a .json model")
      .Required();
  AddMissing(command, flags->markers);
  AddDuration(
      command, "--time-limit", [=] { return options->mutable_time_limit(); }, "For the learning");
  AddCount(
      command, "--seed", 0, UINT64_MAX, [=](uint64_t n) { options->set_seed(n); },
      "For the learning (0)");
}

absl::Status List(const Remote& remote) {
  v1::ListModelsRequest request;
  v1::ListModelsResponse all;
  do {
    ASSIGN_OR_RETURN(const v1::ListModelsResponse page,
                     remote.client.ListModels(request, remote.call));
    all.mutable_models()->MergeFrom(page.models());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  std::string text;
  for (const v1::Model& model : all.models()) {
    absl::StrAppendFormat(&text, "%s  %s, %d features\n", model.name(), model.summary().kind(),
                          model.summary().feature_count());
  }
  remote.Print(all, text);
  return absl::OkStatus();
}

}  // namespace

void AddModelCommands(flags::Command app, Action& action) {
  const flags::Command group =
      app.AddCommand("model", "Store completion models, to ask them often");
  AddCreate(group, action);
  const auto name = std::make_shared<std::string>();
  const auto add = [&](const char* verb, const char* help,
                       const std::function<absl::Status(const Remote&)>& run) {
    AddText(AddRemoteCommand(group, verb, help, action, run), "NAME", "", *name, "The model")
        .Required();
  };
  add("get", "Show a model's summary", [=](const Remote& remote) {
    const absl::StatusOr<v1::Model> model = remote.client.GetModel(*name, remote.call);
    if (model.ok()) remote.Print(*model, SummaryText(model->summary()));
    return model.status();
  });
  add("delete", "Remove a model", [=](const Remote& remote) {
    absl::Status status = remote.client.DeleteModel(*name);
    if (status.ok()) remote.Print(v1::DeleteModelResponse(), "");
    return status;
  });
  AddRemoteCommand(group, "list", "List your models", action, List);
}

}  // namespace harmonium::cli
