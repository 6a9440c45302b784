#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/base/means.h"
#include "core/formats/evidence.h"
#include "core/formats/questions.h"
#include "harmonium/v1/service.pb.h"
#include "server/convert/knowledge.h"
#include "server/convert/options.h"

namespace harmonium::convert {

// Turns a CompleteRequest into its response, a row at a time.
class Batch {
 public:
  // `stored` is the named model, or null.
  absl::Status Load(std::unique_ptr<v1::CompleteRequest> request, const CompleteOptions& options,
                    std::shared_ptr<const harmony::Knowledge> stored, Checkpoint& checkpoint);

  Task<absl::Status> Learn(Means& means);
  Task<absl::Status> Answer(Means& means);

  // The serialised response. Rows that were not reached get `unreached` as their error.
  std::string Finish(const absl::Status& unreached, Seconds load_time, Seconds solve_time,
                     Seconds queue_time);

  bool has_model() const { return questions_.has_value(); }
  size_t exact_rows() const { return exact_rows_; }
  size_t sampled_rows() const { return sampled_rows_; }

 private:
  absl::Status ReadRecords(Checkpoint& checkpoint);
  void Write(const formats::Question& question, const harmony::Answer& answer,
             const formats::Questions& questions);
  void Append();

  std::unique_ptr<v1::CompleteRequest> request_;
  CompleteOptions options_;
  Draft draft_;
  std::shared_ptr<const harmony::Knowledge> knowledge_;
  formats::Evidence evidence_;
  formats::Records records_;
  std::optional<formats::Questions> questions_;
  v1::CompleteResponse rest_;
  v1::CompleteResponse row_;  // Messages that are written one after another read as their merger.
  std::string bytes_;
  size_t done_ = 0;
  size_t exact_rows_ = 0;
  size_t sampled_rows_ = 0;
};

}  // namespace harmonium::convert
