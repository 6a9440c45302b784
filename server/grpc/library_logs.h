#pragma once

#include "server/telemetry/log.h"

namespace harmonium::rpc {

// Sends what gRPC and protobuf would print to this log instead, or with null to nowhere.
void CaptureLibraryLogs(const telemetry::Log* log);

}  // namespace harmonium::rpc
