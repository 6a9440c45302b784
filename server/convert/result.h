#pragma once

#include <functional>
#include <string>

#include "core/anneal/outcome.h"
#include "harmonium/v1/result.pb.h"

namespace harmonium::convert {

// Protobuf stops at 2 GiB, and both databases at about 1 GB for one value.
inline constexpr size_t kMostAnswerBytes = 900'000'000;

// The memory that an answer to this problem needs, if `copies` of its bytes are made. It refuses
// one that could pass the limit, which spares the caller a search with no answer.
absl::StatusOr<double> AnswerMemory(const Model& model, const RunOptions& options, double copies);

// All of a result but its solutions, and what the core doesn't know: the seed and the queue time.
v1::Result Summary(const Outcome& outcome, bool with_coordinates);

// A whole Result in wire format, made a solution at a time. `room` is asked before its bytes pass
// those that AnswerMemory allowed for. Solutions after the best are left out, with a note, where
// there is no room or the deadline is too near.
std::string Pack(const Outcome& outcome, v1::Result summary,
                 const std::function<bool(double bytes)>& room);

// Leaves out the seed and the sequence number.
v1::Progress ToProto(const Model& model, const Progress& progress);

// Rescores the solution, unless that has been done.
v1::Solution ToProto(const Model& model, const Solution& solution, bool with_labels = true);

v1::StopReason ToProto(StopReason reason);

// As in metrics and logs, such as "time_limit".
std::string Label(StopReason reason);

}  // namespace harmonium::convert
