#pragma once

#include <memory>

#include "grpcpp/impl/service_type.h"
#include "server/grpc/exchange.h"

namespace harmonium::rpc {

// Routes each call of SolverService to the service.
std::unique_ptr<grpc::Service> NewService(const Gate& gate);

}  // namespace harmonium::rpc
