#include <algorithm>
#include <memory>
#include <string>

#include "client/cli/commands/remote_command.h"
#include "client/cli/options/request_flags.h"
#include "client/cli/output/progress_view.h"

namespace harmonium::cli {
namespace {

void AddSubmit(flags::Command app, Action& action) {
  const auto flags = std::make_shared<RequestFlags>();
  const auto request = std::make_shared<v1::CreateJobRequest>();
  const auto run = [=](const Remote& remote) -> absl::Status {
    ASSIGN_OR_RETURN(v1::SolveRequest solve, flags->ToRequest());
    request->mutable_problem()->Swap(solve.mutable_problem());
    request->mutable_options()->Swap(solve.mutable_options());
    request->mutable_warm_start_file()->swap(*solve.mutable_warm_start_file());
    const absl::StatusOr<v1::Job> job = remote.client.CreateJob(*request, remote.call);
    if (job.ok()) remote.Print(*job, job->id() + "\n");
    return flags->AboutFiles(job.status());
  };
  const flags::Command command =
      AddRemoteCommand(app, "submit", "Queue a durable job, and print its id", action, run,
                       [=] { return flags->Settle(); });
  flags->Declare(command);
  AddText(command, "--request-id", "ID", *request->mutable_request_id(),
          "Makes the command safe to repeat");
  command.Add("--priority", "N",
              flags::Integer([=](int32_t priority) { request->set_priority(priority); }),
              "Among your jobs, higher ones run first (0)");
  AddPairs(command, "--label", *request->mutable_labels(), "To find it by");
}

void AddWatch(flags::Command app, Action& action) {
  const auto request = std::make_shared<v1::WatchJobRequest>();
  const auto quiet = std::make_shared<bool>();
  const auto run = [=](const Remote& remote) -> absl::Status {
    service::History history;
    ProgressView view(std::cerr, ErrorTerminalColumns());
    CallOptions call = remote.call;
    call.on_progress = [&](const v1::Progress& progress) {
      history.Add(progress);
      if (!*quiet) view.Show(progress, history);
    };
    const absl::StatusOr<v1::Job> job =
        remote.client.WatchJob(request->id(), call, request->after_sequence());
    view.Close();
    if (!job.ok()) return job.status();
    if (job->has_error()) return absl::AbortedError("the job failed: " + job->error().message());
    remote.Print(job->result(), ResultText(job->result(), job->format()));
    return absl::OkStatus();
  };
  const flags::Command command =
      AddRemoteCommand(app, "watch", "Follow a job, and print its result", action, run);
  AddText(command, "ID", "", *request->mutable_id(), "The job").Required();
  AddCount(
      command, "--after", 0, UINT64_MAX, [=](uint64_t n) { request->set_after_sequence(n); },
      "Show only updates after this sequence number");
  command.AddSwitch("--quiet", *quiet, "Show no progress");
}

void AddList(flags::Command app, Action& action) {
  const auto request = std::make_shared<v1::ListJobsRequest>();
  const auto most = std::make_shared<uint64_t>(UINT64_MAX);
  const auto run = [=](const Remote& remote) -> absl::Status {
    v1::ListJobsResponse all;
    do {
      request->set_page_size(
          static_cast<int32_t>(std::min<uint64_t>(1000, *most - all.jobs_size())));
      ASSIGN_OR_RETURN(const v1::ListJobsResponse page,
                       remote.client.ListJobs(*request, remote.call));
      all.mutable_jobs()->MergeFrom(page.jobs());
      request->set_page_token(page.next_page_token());
    } while (!request->page_token().empty() && std::cmp_less(all.jobs_size(), *most));
    all.set_next_page_token(request->page_token());
    std::string text;
    for (const v1::Job& job : all.jobs()) text += JobLine(job);
    remote.Print(all, text);
    return absl::OkStatus();
  };
  const flags::Command command =
      AddRemoteCommand(app, "list", "List your jobs, newest first", action, run);
  AddChoice<v1::Job::State>(
      command, "--state", [=](v1::Job::State state) { request->add_states(state); },
      "Only jobs in this state");
  AddPairs(command, "--label", *request->mutable_labels(), "Only jobs with this label");
  AddCount(command, "--limit", 1, UINT64_MAX, [=](uint64_t n) { *most = n; }, "At most this many");
  AddText(command, "--page-token", "TEXT", *request->mutable_page_token(),
          "Go on from a list that --limit cut short");
}

}  // namespace

void AddJobCommands(flags::Command app, Action& action) {
  AddSubmit(app, action);
  AddWatch(app, action);
  const auto id = std::make_shared<std::string>();
  const auto add = [&](const char* name, const char* help,
                       const std::function<absl::Status(const Remote&)>& run) {
    AddText(AddRemoteCommand(app, name, help, action, run), "ID", "", *id, "The job").Required();
  };
  const auto show = [](const Remote& remote, const absl::StatusOr<v1::Job>& job) {
    if (job.ok()) remote.Print(*job, JobText(*job));
    return job.status();
  };
  add("get", "Show a job",
      [=](const Remote& remote) { return show(remote, remote.client.GetJob(*id, remote.call)); });
  add("cancel", "Stop a job, which keeps its best solution", [=](const Remote& remote) {
    return show(remote, remote.client.CancelJob(*id, remote.call));
  });
  add("delete", "Remove a job that has ended", [=](const Remote& remote) {
    absl::Status status = remote.client.DeleteJob(*id, remote.call);
    if (status.ok()) remote.Print(v1::DeleteJobResponse(), "");
    return status;
  });
  AddList(app, action);
}

}  // namespace harmonium::cli
