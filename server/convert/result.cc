#include "server/convert/result.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "server/convert/details.h"
#include "server/convert/wire.h"

namespace harmonium::convert {
namespace {

v1::Status ToStatus(Verdict verdict) {
  switch (verdict) {
    case Verdict::kOptimal:
      return v1::STATUS_OPTIMAL;
    case Verdict::kFeasible:
      return v1::STATUS_FEASIBLE;
    case Verdict::kInfeasible:
      return v1::STATUS_INFEASIBLE;
    case Verdict::kNoSolutionFound:
      break;
  }
  return v1::STATUS_NO_SOLUTION_FOUND;
}

// A sample has no labels.
constexpr double kBytesPerSample = 32;
constexpr double kBytesPerValue = 5;

constexpr double kLongestCycle = 2;  // Of synchronous updates with symmetric weights.
constexpr size_t kRoomForNotes = 4096;

// A solution, and the field of Result that it goes in.
struct Entry {
  int field;
  const Solution* solution;
};

std::vector<Entry> EntriesOf(const Outcome& outcome) {
  std::vector<Entry> entries;
  for (const Solution& solution : outcome.solutions) {
    if (!entries.empty() && !solution.score.feasible()) break;
    entries.push_back(
        {entries.empty() ? v1::Result::kSolutionFieldNumber : v1::Result::kAlternativesFieldNumber,
         &solution});
  }
  const bool cycle = outcome.stop_reason == StopReason::kLimitCycle;
  for (const Solution& state : outcome.recorded)
    entries.push_back(
        {cycle ? v1::Result::kCycleFieldNumber : v1::Result::kSamplesFieldNumber, &state});
  return entries;
}

// For a Progress or a Result message.
void SetBound(const Model& model, const Progress& progress, auto& proto) {
  if (!std::isfinite(progress.lower_bound)) return;
  proto.set_bound(model.Signed(progress.lower_bound));
  if (progress.best != nullptr && progress.best->score.feasible())
    proto.set_gap(Gap(progress.best->score.energy, progress.lower_bound));
}

}  // namespace

v1::StopReason ToProto(StopReason reason) {
  switch (reason) {
    case StopReason::kTimeLimit:
      return v1::STOP_REASON_TIME_LIMIT;
    case StopReason::kWorkLimit:
      return v1::STOP_REASON_WORK_LIMIT;
    case StopReason::kTarget:
      return v1::STOP_REASON_TARGET;
    case StopReason::kStall:
      return v1::STOP_REASON_STALL;
    case StopReason::kProof:
      return v1::STOP_REASON_PROOF;
    case StopReason::kCancelled:
      return v1::STOP_REASON_CANCELLED;
    case StopReason::kDeadline:
      return v1::STOP_REASON_DEADLINE;
    case StopReason::kShutdown:
      return v1::STOP_REASON_SHUTDOWN;
    case StopReason::kFinished:
      return v1::STOP_REASON_FINISHED;
    case StopReason::kLimitCycle:
      return v1::STOP_REASON_LIMIT_CYCLE;
    case StopReason::kPreempted:
      return v1::STOP_REASON_PREEMPTED;
    case StopReason::kGap:
      return v1::STOP_REASON_GAP_LIMIT;
  }
  return v1::STOP_REASON_UNSPECIFIED;
}

std::string Label(StopReason reason) {
  return absl::AsciiStrToLower(
      absl::StripPrefix(v1::StopReason_Name(ToProto(reason)), "STOP_REASON_"));
}

v1::Solution ToProto(const Model& model, const Solution& solution, bool with_labels) {
  v1::Solution proto;
  proto.mutable_values()->Add(solution.values.begin(), solution.values.end());
  const Score score = solution.rescored ? solution.score : model.Evaluate(solution.values);
  proto.set_objective(model.Signed(score.energy));
  const Breaches breaches = model.ListBreaches(solution.values);
  proto.set_violation_count(breaches.count);
  for (const Breach& breach : breaches.listed) {
    v1::Violation& violation = *proto.add_violations();
    if (breach.index) violation.set_constraint(*breach.index);
    violation.set_name(breach.name);
    violation.set_hard(breach.hard);
    violation.set_amount(breach.amount);
    violation.set_cost(breach.cost);
  }
  if (with_labels) {
    for (std::string& label : model.Labels(solution.values)) proto.add_labels(std::move(label));
  }
  return proto;
}

v1::Progress ToProto(const Model& model, const Progress& progress) {
  v1::Progress proto;
  proto.set_elapsed_seconds(progress.elapsed.count());
  proto.set_work(progress.work);
  proto.set_temperature(progress.temperature);
  proto.set_energy(progress.energy);
  proto.set_best_energy(progress.best->score.energy);
  proto.set_best_objective(model.Signed(progress.best->score.energy));
  proto.set_best_violation(progress.best->score.violation);
  proto.set_acceptance_rate(progress.acceptance_rate);
  SetBound(model, progress, proto);
  proto.set_infeasible(progress.lower_bound == kInfinity);
  return proto;
}

absl::StatusOr<double> AnswerMemory(const Model& model, const RunOptions& options, double copies) {
  constexpr double kBytesPerLabel = 120;  // As a string in a list, and again in a message.
  const double size = model.size();
  const double each = Delivery(model).bytes;
  const double samples = options.method == Method::kSampling ? options.dynamics.sample_count : 0;
  const double states = options.method == Method::kSynchronous ? kLongestCycle : 0;
  const double wire = (options.solution_count + states) * each +
                      samples * std::min(each, kBytesPerSample + kBytesPerValue * size);
  if (wire > kMostAnswerBytes) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "the answer could take ", std::llround(wire / 1e6), " MB, past the limit of ",
        kMostAnswerBytes / 1'000'000, " MB; ask for fewer solutions, or use shorter names"));
  }
  // Each thread keeps its own best, and rescoring and the outcome each take a copy.
  const double kept =
      sizeof(int32_t) * size * (options.solution_count * (options.threads + 2.0) + samples);
  const double labels = model.label_bytes() > 0 ? kBytesPerLabel * size + model.label_bytes() : 0;
  // One more solution may be on its way to a slow reader of the progress.
  return copies * wire + kept + labels + each;
}

v1::Result Summary(const Outcome& outcome, bool with_coordinates) {
  v1::Result proto =
      outcome.model != nullptr ? About(*outcome.model, with_coordinates) : v1::Result();
  proto.set_status(ToStatus(outcome.verdict));
  proto.set_stop_reason(ToProto(outcome.stop_reason));
  proto.set_solve_seconds(outcome.solve_time.count());
  proto.set_load_seconds(outcome.load_time.count());
  proto.set_work(outcome.work);

  if (!outcome.solutions.empty()) {
    proto.set_objective(outcome.model->Signed(outcome.solutions.front().score.energy));
    SetBound(*outcome.model, outcome.last, proto);
  }
  for (const Conflict::Member& member : outcome.conflict.members) {
    v1::ConflictMember& entry = *proto.add_conflict();
    if (member.index) entry.set_constraint(*member.index);
    entry.set_name(member.name);
  }
  proto.set_conflict_is_minimal(outcome.conflict.minimal);
  for (const std::string& note : outcome.notes) proto.add_notes(note);
  return proto;
}

std::string Pack(const Outcome& outcome, v1::Result summary,
                 const std::function<bool(double bytes)>& room) {
  const std::vector<Entry> entries = EntriesOf(outcome);
  if (entries.empty()) return summary.SerializeAsString();
  double unforeseen = 0;
  for (const v1::ConflictMember& member : summary.conflict()) unforeseen += member.ByteSizeLong();
  if (unforeseen > 0 && !room(unforeseen)) {
    unforeseen = 0;
    summary.clear_conflict();
    summary.clear_conflict_is_minimal();
    summary.add_notes("there was no room to list the conflict");
  }
  std::string bytes;
  // Pages that are never written take no memory, and a string that grew would be there twice.
  bytes.reserve(
      std::min<double>(kMostAnswerBytes, entries.size() * Delivery(*outcome.model).bytes) +
      summary.ByteSizeLong() + kRoomForNotes);
  for (const auto& [k, entry] : std::views::enumerate(entries)) {
    const bool with_labels = entry.field != v1::Result::kSamplesFieldNumber;
    v1::Solution proto = ToProto(*outcome.model, *entry.solution, with_labels);
    const size_t size = proto.ByteSizeLong();
    for (const v1::Violation& violation : proto.violations())
      unforeseen += violation.GetCachedSize();
    const size_t total = bytes.size() + size;
    const bool late = Clock::Real().Now() + total * Delivery::kSendingPerByte > outcome.deadline;
    const bool fits = total <= kMostAnswerBytes && (unforeseen == 0 || room(unforeseen));
    if (k > 0 && (late || !fits)) {
      summary.add_notes(absl::StrCat(late ? "the deadline left time" : "there was room",
                                     " for only ", k, " of the ", entries.size(), " solutions"));
      break;
    }
    if (!fits) {
      proto.clear_violations();
      summary.add_notes("there was no room to list the constraints that are broken");
    }
    bytes += FieldHead(entry.field, fits ? size : proto.ByteSizeLong());
    proto.AppendToString(&bytes);
  }
  summary.AppendToString(&bytes);
  return bytes;
}

}  // namespace harmonium::convert
