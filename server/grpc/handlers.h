#pragma once

#include "server/grpc/exchange.h"

// One function for each method of SolverService, which starts a call of it.
namespace harmonium::rpc {

Reactor* Solve(const Backend& backend, ServerContext& context);
Reactor* Complete(const Backend& backend, ServerContext& context);
Reactor* CreateJob(const Backend& backend, ServerContext& context);
Reactor* GetJob(const Backend& backend, ServerContext& context);
Reactor* WatchJob(const Backend& backend, ServerContext& context);
Reactor* CancelJob(const Backend& backend, ServerContext& context);
Reactor* ListJobs(const Backend& backend, ServerContext& context);
Reactor* DeleteJob(const Backend& backend, ServerContext& context);
Reactor* CreateModel(const Backend& backend, ServerContext& context);
Reactor* GetModel(const Backend& backend, ServerContext& context);
Reactor* ListModels(const Backend& backend, ServerContext& context);
Reactor* DeleteModel(const Backend& backend, ServerContext& context);

}  // namespace harmonium::rpc
