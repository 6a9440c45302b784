#include "server/convert/completion_model.h"

#include <map>
#include <numeric>
#include <utility>

#include "core/base/text.h"
#include "core/completion/learned/learning.h"
#include "core/completion/learned/model.h"
#include "core/completion/written/pattern_model.h"
#include "core/completion/written/trace_model.h"
#include "core/formats/completion/examples.h"
#include "core/formats/completion/uai.h"
#include "core/formats/lines.h"
#include "server/convert/files.h"
#include "server/convert/json.h"
#include "server/convert/written_models.h"

namespace harmonium::convert {
namespace {

absl::StatusOr<UnlearnedModel> Ready(completion::CompletionModelOrError completion_model) {
  if (!completion_model.ok()) return completion_model.status();
  return UnlearnedModel(*std::move(completion_model));
}

}  // namespace

absl::StatusOr<tables::Records> ToRecords(const v1::Table& table) {
  tables::Records records;
  records.columns.assign(table.columns().begin(), table.columns().end());
  RETURN_IF_ERROR(Prefixed("columns: ", tables::CheckColumns(records.columns)));
  records.rows = table.rows_size();
  records.plain_numbers = true;
  records.cell = [&table](size_t row, size_t column) -> std::string_view {
    const auto& cells = table.rows(static_cast<int>(row)).cells();
    return std::cmp_less(column, cells.size()) ? std::string_view(cells[static_cast<int>(column)])
                                               : "";
  };
  records.width = [&table](size_t row) { return table.rows(static_cast<int>(row)).cells_size(); };
  return records;
}

tables::Records ToRecords(const google::protobuf::Map<std::string, std::string>& given) {
  std::vector<std::pair<std::string_view, std::string_view>> pairs(given.begin(), given.end());
  std::ranges::sort(pairs);
  tables::Records records;
  for (const auto& [name, value] : pairs) records.columns.emplace_back(name);
  records.rows = 1;
  records.plain_numbers = true;
  records.cell = [pairs = std::move(pairs)](size_t, size_t column) { return pairs[column].second; };
  records.width = [](size_t) { return 0; };
  return records;
}

absl::StatusOr<UnlearnedModel> UnlearnedModel::Of(absl::StatusOr<tables::Records> records,
                                                  const v1::CompletionModel& proto,
                                                  Checkpoint& checkpoint) {
  if (!records.ok()) return records.status();
  records->markers.assign(proto.missing_markers().begin(), proto.missing_markers().end());
  UnlearnedModel unlearned;
  ASSIGN_OR_RETURN(unlearned.examples_, formats::ReadExamples(*records, checkpoint));
  return unlearned;
}

absl::StatusOr<UnlearnedModel> UnlearnedModel::Read(const v1::CompletionModel& proto,
                                                    Checkpoint& checkpoint) {
  return proto.has_file() ? Prefixed("file: ", ReadFile(proto, checkpoint))
                          : ReadMessage(proto, checkpoint);
}

absl::StatusOr<UnlearnedModel> UnlearnedModel::ReadMessage(const v1::CompletionModel& proto,
                                                           Checkpoint& checkpoint) {
  switch (proto.kind_case()) {
    case v1::CompletionModel::kWritten:
      return Ready(Prefixed("written.", ToCompletionModel(proto.written(), checkpoint)));
    case v1::CompletionModel::kTables:
      return Ready(Prefixed("tables.", ToCompletionModel(proto.tables(), checkpoint)));
    case v1::CompletionModel::kMemory:
      return Ready(Prefixed("memory.", ToCompletionModel(proto.memory(), checkpoint)));
    case v1::CompletionModel::kExamples:
      return Prefixed("examples: ", Of(ToRecords(proto.examples()), proto, checkpoint));
    case v1::CompletionModel::kFile:
      return Invalid("file: a JSON model can't hold another file");
    case v1::CompletionModel::KIND_NOT_SET:
      break;
  }
  return Invalid("kind: no model is given");
}

absl::StatusOr<UnlearnedModel> UnlearnedModel::ReadFile(const v1::CompletionModel& proto,
                                                        Checkpoint& checkpoint) {
  const v1::ModelFile& file = proto.file();
  const std::string format = ModelFormatOf(file);
  const std::string_view bytes = ContentOf(file);
  if (format == "csv") return Of(tables::Records::FromCsv(bytes, checkpoint), proto, checkpoint);
  if (format == "uai") return Ready(formats::ReadUaiNetwork(bytes, checkpoint));
  if (format != "json")
    return Invalid("format ", Quoted(format), " is unknown; the formats are csv, uai, json");
  ASSIGN_OR_RETURN(const std::string_view text, PlainText(bytes));
  v1::CompletionModel inner;
  RETURN_IF_ERROR(ParseJson(text, inner, checkpoint));
  inner.mutable_missing_markers()->MergeFrom(proto.missing_markers());
  return ReadMessage(inner, checkpoint);
}

Ticks UnlearnedModel::LearningBudget(Ticks allowed) const {
  return examples_ ? std::min(allowed, completion::LearningBudget(*examples_)) : 0;
}

Task<std::shared_ptr<const completion::CompletionModel>> UnlearnedModel::Finish(Ticks allowed,
                                                                                uint64_t seed,
                                                                                Pace& pace) {
  if (!examples_) co_return ready_;
  Random random(seed);
  completion::Budget budget(pace, random, LearningBudget(allowed));
  completion::Learned learned = co_await completion::Learn(*std::move(examples_), budget);
  Checkpoint never;
  // A table's names and values are distinct and within the limits.
  co_return completion::LearnedModel::Create(std::move(learned), never).value();
}

v1::ModelSummary Summarize(const completion::CompletionModel& completion_model) {
  v1::ModelSummary summary;
  summary.set_feature_count(completion_model.features().size());
  const auto* model = dynamic_cast<const completion::LearnedModel*>(&completion_model);
  if (model == nullptr) {
    const bool written = dynamic_cast<const completion::TraceModel*>(&completion_model) != nullptr;
    const bool memory = dynamic_cast<const completion::PatternModel*>(&completion_model) != nullptr;
    summary.set_kind(written ? "written" : memory ? "memory" : "tables");
    return summary;
  }
  const completion::Learned& learned = model->learned();
  summary.set_kind("learned");
  summary.set_example_count(learned.rows);
  for (size_t f = 0; f < learned.scores.size(); ++f) {
    v1::ModelSummary::Column& column = *summary.add_columns();
    column.set_name(learned.features[f].name);
    column.set_value_count(learned.features[f].values.size());
    column.set_numeric(!learned.features[f].bins.empty());
    column.set_accuracy(learned.scores[f].accuracy);
    column.set_baseline(learned.scores[f].baseline);
    column.set_held_back_cells(learned.scores[f].cells);
  }
  for (const auto& [name, reason] : learned.left_out) {
    v1::ModelSummary::LeftOut& left_out = *summary.add_left_out();
    left_out.set_name(name);
    left_out.set_reason(reason);
  }
  const auto weigh = [&](const char* kind, const auto& members) {
    for (const auto& member : members) {
      (*summary.mutable_trace_weights())[kind] +=
          std::reduce(member.mixture_weights.begin(), member.mixture_weights.end()) /
          member.mixture_weights.size();
    }
  };
  weigh("prototypes", learned.prototypes);
  weigh("examples", learned.neighbours);
  weigh("pairs", learned.pairs);
  return summary;
}

}  // namespace harmonium::convert
