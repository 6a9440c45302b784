#pragma once

#include <memory>

#include "grpcpp/impl/service_type.h"
#include "server/grpc/backend.h"

namespace harmonium::rpc {

// Routes each call of SolverService to its handler.
std::unique_ptr<grpc::Service> NewService(const Backend& backend);

}  // namespace harmonium::rpc
