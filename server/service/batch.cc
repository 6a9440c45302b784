#include "server/service/batch.h"

#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/completion/learned/model.h"
#include "server/convert/files.h"
#include "server/convert/result.h"
#include "server/service/files/file_names.h"

namespace harmonium::service {
namespace {

constexpr const char* kAnswers = "holding the answers";
constexpr double kCopies = 2;  // While their string grows.
constexpr size_t kMostRows = 10'000'000;
constexpr Ticks kWorkWithoutLimit = 9e9;  // So that a call with no limit ends within 10 s.

// Learning leaves the rows this much, and takes this share of the rest.
constexpr Ticks kLeastTicksPerRow = 5e4;
constexpr Ticks kTicksPerColumn = 2000;
constexpr double kLearningShare = 0.7;

// Most rows need less than an equal share of the time, so one may take several. It must still leave
// each later row enough for a rough answer.
constexpr double kMostShares = 2;
constexpr Ticks kTicksKeptPerRow = 1e4;

const char* PathOfRows(const v1::CompleteRequest& request) {
  return request.has_file() ? "file: " : request.has_rows() ? "rows: " : "given: ";
}

// So that a row's answer doesn't depend on its place in the batch.
uint64_t Fingerprint(const Values& given) {
  uint64_t hash = 0;
  for (const int32_t value : given) hash = hash * 0x9e3779b97f4a7c15 + value + 2;
  return hash;
}

void SetError(const absl::Status& status, v1::Completion& completion) {
  completion.mutable_error()->set_code(static_cast<int32_t>(status.code()));
  completion.mutable_error()->set_message(std::string(status.message()));
}

void Describe(const completion::Feature& feature, int32_t value, double number,
              const double* probabilities, v1::Completion::Filled& filled) {
  filled.set_value(feature.values[value]);
  auto& by_name = *filled.mutable_probabilities();
  for (size_t v = 0; v < feature.values.size(); ++v) by_name[feature.values[v]] = probabilities[v];
  if (feature.bins.empty()) return;
  filled.mutable_estimate()->set_number(number);
  filled.mutable_estimate()->set_low(std::min(number, feature.Quantile(probabilities, 0.05)));
  filled.mutable_estimate()->set_high(std::max(number, feature.Quantile(probabilities, 0.95)));
}

}  // namespace

absl::Status Batch::Load(std::unique_ptr<v1::CompleteRequest> request,
                         const convert::CompleteOptions& options,
                         std::shared_ptr<const completion::CompletionModel> stored,
                         Checkpoint& checkpoint) {
  request_ = std::move(request);
  options_ = options;
  if (static_cast<int>(request_->has_file()) + request_->has_rows() + !request_->given().empty() >
      1) {
    return Invalid("rows: give only one of rows, file and given");
  }
  if (request_->has_file()) request_->mutable_file()->set_format(QueryFormat(*request_));
  // The rows come first, so that a mistake in them doesn't wait for the learning.
  RETURN_IF_ERROR(Prefixed(PathOfRows(*request_), ReadRecords(checkpoint)));
  if (records_.rows > kMostRows)
    return Invalid(PathOfRows(*request_), records_.rows, " rows pass the limit of ", kMostRows);
  RETURN_IF_ERROR(checkpoint.Reserve(100.0 * records_.rows));
  records_.markers.assign(request_->missing_markers().begin(), request_->missing_markers().end());
  if (stored != nullptr) {
    unlearned_ = convert::UnlearnedModel(std::move(stored));
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(
      unlearned_, Prefixed("model.", convert::UnlearnedModel::Read(request_->model(), checkpoint)));
  request_->clear_model();
  for (const std::string& note : checkpoint.notes()) rest_.add_notes(note);
  return absl::OkStatus();
}

absl::Status Batch::ReadRecords(Checkpoint& checkpoint) {
  const v1::ModelFile& file = request_->file();
  const std::string& format = file.format();
  if (request_->has_rows()) {
    ASSIGN_OR_RETURN(records_, convert::ToRecords(request_->rows()));
  } else if (!request_->has_file()) {
    records_ = convert::ToRecords(request_->given());
  } else if (format == "csv") {
    ASSIGN_OR_RETURN(records_, tables::Records::FromCsv(convert::ContentOf(file), checkpoint));
  } else if (format == "evid") {
    ASSIGN_OR_RETURN(evidence_, formats::Evidence::Read(convert::ContentOf(file), checkpoint));
    records_.rows = evidence_.set_count();  // Its cells wait for the features.
  } else {
    return Invalid("format ", Quoted(format), " is unknown; the formats are csv, evid");
  }
  return absl::OkStatus();
}

Task<absl::Status> Batch::Learn(Context& context) {
  const bool learns = unlearned_.needs_learning();
  const Ticks answering =
      std::max(kLeastTicksPerRow, kTicksPerColumn * records_.columns.size()) * records_.rows;
  completion_model_ = co_await unlearned_.Finish(kLearningShare * (context.horizon() - answering),
                                                 options_.seed, context.pace);
  if (learns) *rest_.mutable_model() = convert::Summarize(*completion_model_);
  Checkpoint never;
  if (request_->file().format() == "evid") {
    auto records = evidence_.ToRecords(completion_model_->features());
    if (!records.ok()) co_return Prefixed("file: ", records.status());
    records_ = *std::move(records);
  }
  std::vector<completion::LeftOut> left_out;
  if (const auto* learned =
          dynamic_cast<const completion::LearnedModel*>(completion_model_.get())) {
    left_out = learned->learned().left_out;
  }
  auto questions =
      formats::Questions::Create(records_, completion_model_->features(), left_out, never);
  if (!questions.ok()) co_return Prefixed(PathOfRows(*request_), questions.status());
  for (const std::string& note : questions->notes()) rest_.add_notes(note);
  questions_.emplace(*std::move(questions));
  co_return absl::OkStatus();
}

Task<absl::Status> Batch::Answer(Context& context) {
  if (!questions_ || records_.rows == 0) co_return absl::OkStatus();
  const formats::Questions& questions = *questions_;
  const Ticks cap = completion_model_->RowCap(
      records_.rows,
      options_.time_limit ? context.horizon() : std::min(context.horizon(), kWorkWithoutLimit));
  const auto share = [&] { return context.horizon() / static_cast<Ticks>(records_.rows - done_); };
  for (size_t reserved = size_t{1} << 20; done_ < records_.rows;) {
    const formats::Question question = questions.Read(done_);
    completion::Answer answer{.status = question.status};
    if (question.status.ok()) {
      Random random(options_.seed, Fingerprint(question.given));
      completion::Budget budget(context.pace, random, std::min(cap, kMostShares * share()), [&] {
        return context.horizon() - kTicksKeptPerRow * (records_.rows - done_);
      });
      budget.borrow = context.borrow;
      answer = co_await completion_model_->Complete(question.given, options_.query_options, budget);
    }
    const size_t before = bytes_.size();
    Write(question, answer, questions);
    if (bytes_.size() > reserved) {
      reserved = std::min(bytes_.size() * 5 / 4, convert::kMostAnswerBytes);
      if (bytes_.size() > convert::kMostAnswerBytes ||
          !context.borrow(kAnswers, kCopies * reserved)) {
        co_return absl::ResourceExhaustedError(absl::StrCat(
            "the answers to the first ", done_,
            " rows pass the limit of 900 MB, or what --max-memory leaves; send fewer rows"));
      }
    }
    co_await context.pace.Spend(500 + 30.0 * question.given.size() +
                                8.0 * (bytes_.size() - before));
  }
  co_return absl::OkStatus();
}

void Batch::Write(const formats::Question& question, const completion::Answer& answer,
                  const formats::Questions& questions) {
  v1::Completion& completion = *row_.add_completions();
  for (const std::string& note : question.notes) completion.add_notes(note);
  if (!answer.status.ok()) {
    SetError(answer.status, completion);
    Append();
    return;
  }
  const completion::Features& features = completion_model_->features();
  std::vector<uint32_t> shown;
  const double* probabilities = answer.probabilities.data();
  for (size_t k = 0; k < answer.features.size(); ++k) {
    const uint32_t f = answer.features[k];
    if (std::ranges::count(question.unread, f) == 0) {
      shown.push_back(f);
      v1::Completion::Filled& filled = *completion.add_features();
      filled.set_name(questions.NameOf(f));
      Describe(features[f], answer.wholes[0].values[f],
               answer.numbers.empty() ? 0 : answer.numbers[k], probabilities, filled);
      if (filled.has_estimate())
        filled.mutable_estimate()->set_text(
            StyleOf(f, filled.name()).Write(filled.estimate().number()));
    }
    probabilities += features.sizes()[f];
  }
  completion.set_harmony(answer.wholes[0].harmony);
  completion.set_exact(answer.exact);
  ++(answer.exact ? exact_rows_ : sampled_rows_);
  completion.set_sampling_error(answer.error);
  completion.set_more_ties(answer.more_ties);
  for (size_t k = 1; k < answer.wholes.size(); ++k) {
    auto& other = k < answer.tie_count ? *completion.add_ties() : *completion.add_next_best();
    other.set_harmony(answer.wholes[k].harmony);
    for (const uint32_t f : shown) other.add_values(features[f].values[answer.wholes[k].values[f]]);
  }
  for (const completion::Support& support : answer.supports) {
    v1::Completion::Support& proto = *completion.add_supports();
    proto.set_name(support.name);
    proto.set_strength(support.strength);
    for (const auto& [f, value] : support.values)
      absl::StrAppend(proto.add_values(), features[f].name, "=", features[f].values[value]);
  }
  Append();
}

const tables::NumberStyle& Batch::StyleOf(uint32_t feature, const std::string& column_name) {
  if (const auto known = styles_.find(feature); known != styles_.end()) return known->second;
  if (styles_.empty()) decimal_comma_ = records_.HasDecimalComma();
  const size_t column = std::ranges::find(records_.columns, column_name) - records_.columns.begin();
  tables::NumberStyle& style =
      styles_.try_emplace(feature, records_, column, decimal_comma_).first->second;
  for (const std::string& value : completion_model_->features()[feature].values) style.Look(value);
  return style;
}

void Batch::Append() {
  row_.AppendToString(&bytes_);
  row_.Clear();
  ++done_;
}

std::string Batch::Finish(const absl::Status& unreached, Seconds load_time, Seconds solve_time,
                          Seconds queue_time) {
  if (done_ < records_.rows) {
    SetError(unreached, *row_.add_completions());
    const std::string failure = row_.SerializeAsString();
    for (; done_ < records_.rows; ++done_) bytes_ += failure;
  }
  rest_.set_load_seconds(load_time.count());
  rest_.set_solve_seconds(solve_time.count());
  rest_.set_queue_seconds(queue_time.count());
  rest_.AppendToString(&bytes_);
  return std::move(bytes_);
}

}  // namespace harmonium::service
