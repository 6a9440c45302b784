#pragma once

#include "harmonium/v1/job.pb.h"
#include "harmonium/v1/model.pb.h"
#include "server/jobs/memory.h"
#include "server/store/job_table.h"
#include "server/store/model_table.h"

namespace harmonium::durable {

// A result is there this many times over as it passes to or from the store: as ours, and in the
// driver's statement and buffer.
inline constexpr double kStoredCopies = 3;

// Without its result.
v1::Job ToProto(const store::JobRecord& record);

// A whole Job in wire format. The result of one that has ended is read once there is memory for it.
absl::StatusOr<jobs::SharedParcel> PackJob(store::Database& database,
                                           const store::JobRecord& record, jobs::Grant& grant);

v1::Model ToProto(const store::ModelRecord& record);

// The parts of a new job that come from its request. A refusal names the field.
absl::StatusOr<store::NewJob> ToNewJob(const v1::CreateJobRequest& request);

// Asks for one job more than a page, to tell whether another page follows.
absl::StatusOr<store::JobFilter> ToFilter(const v1::ListJobsRequest& request);
v1::ListJobsResponse ToPage(const std::vector<store::JobRecord>& records,
                            const store::JobFilter& filter);

absl::StatusOr<int64_t> PageSize(int32_t asked);
absl::Status CheckModelName(const char* field, const std::string& name);

std::string Sha256(std::string_view bytes);

}  // namespace harmonium::durable
