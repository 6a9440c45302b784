#pragma once

#include <memory>
#include <optional>

#include "core/completion/learned/examples.h"
#include "core/completion/model/model.h"
#include "core/tables/records.h"
#include "harmonium/v1/completion.pb.h"

namespace harmonium::convert {

// A checked model: ready, or a table that has yet to be learned.
class UnlearnedModel {
 public:
  // Paths start inside CompletionModel.
  static absl::StatusOr<UnlearnedModel> Read(const v1::CompletionModel& proto,
                                             Checkpoint& checkpoint);

  UnlearnedModel() = default;
  explicit UnlearnedModel(std::shared_ptr<const completion::CompletionModel> ready)
      : ready_(std::move(ready)) {}

  bool needs_learning() const { return examples_.has_value(); }
  Ticks LearningBudget(Ticks allowed) const;

  // Call it once.
  Task<std::shared_ptr<const completion::CompletionModel>> Finish(Ticks allowed, uint64_t seed,
                                                                  Pace& pace);

 private:
  static absl::StatusOr<UnlearnedModel> ReadFile(const v1::CompletionModel& proto,
                                                 Checkpoint& checkpoint);
  static absl::StatusOr<UnlearnedModel> ReadMessage(const v1::CompletionModel& proto,
                                                    Checkpoint& checkpoint);
  static absl::StatusOr<UnlearnedModel> Of(absl::StatusOr<tables::Records> records,
                                           const v1::CompletionModel& proto,
                                           Checkpoint& checkpoint);

  std::shared_ptr<const completion::CompletionModel> ready_;
  std::optional<completion::Examples> examples_;
};

// The messages must outlive the records.
absl::StatusOr<tables::Records> ToRecords(const v1::Table& table);
tables::Records ToRecords(const google::protobuf::Map<std::string, std::string>& given);

v1::ModelSummary Summarize(const completion::CompletionModel& completion_model);

}  // namespace harmonium::convert
