#pragma once

#include <memory>

#include "grpcpp/support/server_interceptor.h"
#include "server/telemetry/metrics.h"

namespace harmonium::rpc {

// Counts and times every call, so that no handler has to.
std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface> NewCallMetrics(
    telemetry::Metrics& metrics);

}  // namespace harmonium::rpc
