// A libFuzzer target for everything that a caller can send. An input's first line names what the
// rest is: a problem's format, "model." or "query." and a format, or a request's message.
#include <algorithm>
#include <cstdint>
#include <string>

#include "core/anneal/driver.h"
#include "server/convert/load.h"
#include "server/convert/result.h"
#include "server/service/batch.h"

namespace harmonium {
namespace {

constexpr int kSlices = 3;

// Bounds the work and the memory, as a server's limits do.
Checkpoint Bounded(int& polls) {
  Checkpoint checkpoint([&] { return ++polls < 20 ? absl::OkStatus() : absl::CancelledError(); },
                        [](const Checkpoint::Needs& needs) {
                          return needs.model + needs.reading < 3e7
                                     ? absl::OkStatus()
                                     : absl::ResourceExhaustedError("");
                        });
  checkpoint.spare_work = kTicksPerUnit;
  return checkpoint;
}

void Solve(const v1::SolveRequest& request) {
  int polls = 0;
  Checkpoint checkpoint = Bounded(polls);
  const auto model = convert::ToModel(request.problem(), checkpoint);
  auto options = convert::ToOptions(request.options());
  if (!model.ok() || !options.ok()) return;
  options->run.seed = 0;
  options->run.threads = std::min(options->run.threads, 2U);
  options->run.limits = {.work = kSlices};
  options->run.warm_start =
      convert::ToWarmStart(request.warm_start(), request.warm_start_file(), **model, checkpoint)
          .value_or(Values());
  const auto driver = Driver::Create(*model, options->run, {});
  if (!driver.ok()) return;
  while ((*driver)->Advance() != Driver::Step::kStopped) {
  }
  const Outcome outcome = (*driver)->Finish();
  convert::Pack(outcome, convert::Summary(outcome, /*with_coordinates=*/true),
                [](double) { return true; });
}

Task<> LearnAndAnswer(service::Batch& batch, Context& context) {
  const absl::Status learned = co_await batch.Learn(context);
  if (learned.ok()) (co_await batch.Answer(context)).IgnoreError();
}

void Complete(const v1::CompleteRequest& request) {
  int polls = 0;
  Checkpoint checkpoint = Bounded(polls);
  const auto options = convert::ToOptions(request.options());
  service::Batch batch;
  if (!options.ok() ||
      !batch.Load(std::make_unique<v1::CompleteRequest>(request), *options, nullptr, checkpoint)
           .ok())
    return;
  Context context{.borrow = [](std::string_view, double) { return false; }};
  context.horizon = [&] { return kSlices * kTicksPerUnit - context.pace.spent(); };
  const Task<> task = LearnAndAnswer(batch, context);
  for (int slice = 0; slice < 2 * kSlices && !task.done(); ++slice) context.pace.Advance(task);
}

void Feed(const std::string& kind, const std::string& bytes) {
  v1::SolveRequest solve;
  v1::CompleteRequest complete;
  if (kind == "SolveRequest") {
    if (solve.ParseFromString(bytes)) Solve(solve);
  } else if (kind == "CompleteRequest") {
    if (complete.ParseFromString(bytes)) Complete(complete);
  } else if (kind.starts_with("model.")) {
    complete.mutable_model()->mutable_file()->set_format(kind.substr(6));
    complete.mutable_model()->mutable_file()->set_data(bytes);
    Complete(complete);
  } else if (kind.starts_with("query.")) {
    complete.mutable_model()->mutable_file()->set_format("uai");
    complete.mutable_model()->mutable_file()->set_text("MARKOV 3 2 2 3 1 2 0 2 6 0 1 2 3 4 5");
    complete.mutable_file()->set_format(kind.substr(6));
    complete.mutable_file()->set_data(bytes);
    Complete(complete);
  } else {
    solve.mutable_problem()->mutable_file()->set_format(kind);
    solve.mutable_problem()->mutable_file()->set_data(bytes);
    Solve(solve);
  }
}

}  // namespace
}  // namespace harmonium

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string input(reinterpret_cast<const char*>(data), size);
  const size_t end = input.find('\n');
  if (end != std::string::npos) harmonium::Feed(input.substr(0, end), input.substr(end + 1));
  return 0;
}
