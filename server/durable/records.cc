#include "server/durable/records.h"

#include <openssl/rand.h>
#include <openssl/sha.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "core/base/status_macros.h"
#include "core/base/text.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "google/protobuf/util/time_util.h"
#include "server/convert/files.h"
#include "server/convert/wire.h"

namespace harmonium::durable {
namespace {

using google::protobuf::util::TimeUtil;

unsigned char* Bytes(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

absl::Status CheckText(const char* field, const std::string& text, size_t most) {
  if (text.size() > most)
    return Invalid(field, ": ", Quoted(text), " passes the limit of ", most, " bytes");
  if (text.contains('\0')) return Invalid(field, ": ", Quoted(text), " holds a NUL");
  return absl::OkStatus();
}

absl::StatusOr<store::Labels> ToLabels(
    const google::protobuf::Map<std::string, std::string>& labels) {
  if (labels.size() > 32) return Invalid("labels: pass the limit of 32");
  for (const auto& [name, value] : labels) {
    if (name.empty()) return Invalid("labels: a name is empty");
    RETURN_IF_ERROR(CheckText("labels", name, 63));
    RETURN_IF_ERROR(CheckText("labels", value, 255));
  }
  return store::Labels(labels.begin(), labels.end());
}

// Clients may write the same message in different ways, such as with its maps in another order.
std::string Digest(const google::protobuf::Message& message) {
  std::string canonical;
  {
    google::protobuf::io::StringOutputStream stream(&canonical);
    google::protobuf::io::CodedOutputStream output(&stream);
    output.SetSerializationDeterministic(true);
    message.SerializeToCodedStream(&output);
  }
  return Sha256(canonical);
}

}  // namespace

std::string Sha256(std::string_view bytes) {
  std::string digest(SHA256_DIGEST_LENGTH, 0);
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), Bytes(digest));
  return digest;
}

v1::Job ToProto(const store::JobRecord& record) {
  v1::Job job;
  job.ParseFromString(record.description);
  job.set_id(record.id);
  job.set_state(static_cast<v1::Job::State>(record.state));
  job.set_attempts(record.attempt);
  *job.mutable_create_time() = TimeUtil::MillisecondsToTimestamp(record.created_ms);
  if (record.started_ms != 0)
    *job.mutable_start_time() = TimeUtil::MillisecondsToTimestamp(record.started_ms);
  if (record.ended_ms != 0)
    *job.mutable_end_time() = TimeUtil::MillisecondsToTimestamp(record.ended_ms);
  if (!record.progress.empty()) job.mutable_progress()->ParseFromString(record.progress);
  if (!record.error.ok()) {
    job.mutable_error()->set_code(static_cast<int32_t>(record.error.code()));
    job.mutable_error()->set_message(std::string(record.error.message()));
  }
  return job;
}

absl::StatusOr<jobs::SharedParcel> PackJob(store::Database& database,
                                           const store::JobRecord& record, jobs::Grant& grant) {
  std::string bytes = ToProto(record).SerializeAsString();
  if (!record.ended()) return jobs::Wrap(std::move(bytes));
  // A short result is served even while the memory is full.
  constexpr size_t kShort = 64 << 10;
  const size_t stored = store::ResultSize(database, record);
  if (stored > kShort) RETURN_IF_ERROR(grant.GrowTo(kStoredCopies * stored));
  const std::string result = store::ReadResult(database, record);
  v1::Result amendment;  // Later fields override earlier ones.
  if (record.state == store::JobState::kCancelled) {
    if (result.empty()) amendment.set_status(v1::STATUS_NO_SOLUTION_FOUND);
    amendment.set_stop_reason(v1::STOP_REASON_CANCELLED);
  }
  if (const size_t size = result.size() + amendment.ByteSizeLong(); size > 0) {
    absl::StrAppend(&bytes, convert::FieldHead(v1::Job::kResultFieldNumber, size), result,
                    amendment.SerializeAsString());
  }
  return jobs::Wrap(std::move(bytes), &grant);
}

v1::Model ToProto(const store::ModelRecord& record) {
  v1::Model model;
  model.set_name(record.name);
  *model.mutable_create_time() = TimeUtil::MillisecondsToTimestamp(record.created_ms);
  model.mutable_summary()->ParseFromString(record.summary);
  return model;
}

absl::StatusOr<store::NewJob> ToNewJob(const v1::CreateJobRequest& request) {
  RETURN_IF_ERROR(CheckText("request_id", request.request_id(), 128));
  store::NewJob job{.request_id = request.request_id(), .priority = request.priority()};
  ASSIGN_OR_RETURN(job.labels, ToLabels(request.labels()));
  std::string random(12, 0);
  if (RAND_bytes(Bytes(random), static_cast<int>(random.size())) != 1)
    return absl::InternalError("there is no randomness for a job's id");
  job.id = absl::BytesToHexString(random);
  if (!job.request_id.empty()) job.digest = Digest(request);
  v1::Job description;
  description.set_format(convert::FormatOf(request.problem().file()).value_or(""));
  description.set_priority(request.priority());
  description.set_request_id(request.request_id());
  *description.mutable_labels() = request.labels();
  job.description = description.SerializeAsString();
  return job;
}

absl::StatusOr<int64_t> PageSize(int32_t asked) {
  if (asked < 0) return Invalid("page_size: is negative");
  return asked == 0 ? 50 : std::min(asked, 1000);
}

absl::StatusOr<store::JobFilter> ToFilter(const v1::ListJobsRequest& request) {
  store::JobFilter filter;
  ASSIGN_OR_RETURN(filter.most, PageSize(request.page_size()));
  ++filter.most;
  ASSIGN_OR_RETURN(filter.labels, ToLabels(request.labels()));
  for (const int state : request.states()) {
    if (state == 0 || !v1::Job::State_IsValid(state))
      return Invalid("states: ", state, " is unknown");
    filter.states.push_back(static_cast<store::JobState>(state));
  }
  std::string token;
  if (!request.page_token().empty() &&
      (!absl::WebSafeBase64Unescape(request.page_token(), &token) ||
       !absl::SimpleAtoi(token, &filter.below))) {
    return Invalid("page_token: is not one that a list gave");
  }
  return filter;
}

v1::ListJobsResponse ToPage(const std::vector<store::JobRecord>& records,
                            const store::JobFilter& filter) {
  v1::ListJobsResponse page;
  const size_t shown = std::min<size_t>(records.size(), filter.most - 1);
  for (size_t k = 0; k < shown; ++k) *page.add_jobs() = ToProto(records[k]);
  if (shown < records.size())
    page.set_next_page_token(absl::WebSafeBase64Escape(absl::StrCat(records[shown - 1].number)));
  return page;
}

absl::Status CheckModelName(const char* field, const std::string& name) {
  const auto fits = [](char c) {
    return absl::ascii_isalnum(c) || c == '.' || c == '_' || c == '-';
  };
  if (!name.empty() && name.size() <= 128 && std::ranges::all_of(name, fits))
    return absl::OkStatus();
  return Invalid(field, ": ", Quoted(name), " must be 1 to 128 letters, digits, '.', '_' and '-'");
}

}  // namespace harmonium::durable
