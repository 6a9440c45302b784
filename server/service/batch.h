#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "core/base/context.h"
#include "core/formats/completion/evidence.h"
#include "core/formats/completion/questions.h"
#include "core/tables/number_style.h"
#include "harmonium/v1/service.pb.h"
#include "server/convert/completion_model.h"
#include "server/convert/options.h"

namespace harmonium::service {

// Turns a CompleteRequest into its response, a row at a time.
class Batch {
 public:
  // `stored` is the named model, or null.
  absl::Status Load(std::unique_ptr<v1::CompleteRequest> request,
                    const convert::CompleteOptions& options,
                    std::shared_ptr<const completion::CompletionModel> stored,
                    Checkpoint& checkpoint);

  Task<absl::Status> Learn(Context& context);
  Task<absl::Status> Answer(Context& context);

  // The serialised response. Rows that were not reached get `unreached` as their error.
  std::string Finish(const absl::Status& unreached, Seconds load_time, Seconds solve_time,
                     Seconds queue_time);

  bool has_model() const { return questions_.has_value(); }
  size_t exact_rows() const { return exact_rows_; }
  size_t sampled_rows() const { return sampled_rows_; }

 private:
  absl::Status ReadRecords(Checkpoint& checkpoint);
  void Write(const formats::Question& question, const completion::Answer& answer,
             const formats::Questions& questions);
  const tables::NumberStyle& StyleOf(uint32_t feature, const std::string& column_name);
  void Append();

  std::unique_ptr<v1::CompleteRequest> request_;
  convert::CompleteOptions options_;
  convert::UnlearnedModel unlearned_;
  std::shared_ptr<const completion::CompletionModel> completion_model_;
  formats::Evidence evidence_;
  tables::Records records_;
  std::optional<formats::Questions> questions_;
  std::map<uint32_t, tables::NumberStyle> styles_;  // Of the numeric features answered so far.
  bool decimal_comma_ = false;
  v1::CompleteResponse rest_;
  v1::CompleteResponse row_;  // Messages that are written one after another read as their merger.
  std::string bytes_;
  size_t done_ = 0;
  size_t exact_rows_ = 0;
  size_t sampled_rows_ = 0;
};

}  // namespace harmonium::service
