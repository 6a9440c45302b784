#pragma once

#include "server/rpc/exchange.h"

// One function for each method of SolverService, which starts a call of it.
namespace harmonium::rpc {

Reactor* Solve(const Backend& backend, Context& context);
Reactor* Complete(const Backend& backend, Context& context);
Reactor* CreateJob(const Backend& backend, Context& context);
Reactor* GetJob(const Backend& backend, Context& context);
Reactor* WatchJob(const Backend& backend, Context& context);
Reactor* CancelJob(const Backend& backend, Context& context);
Reactor* ListJobs(const Backend& backend, Context& context);
Reactor* DeleteJob(const Backend& backend, Context& context);
Reactor* CreateModel(const Backend& backend, Context& context);
Reactor* GetModel(const Backend& backend, Context& context);
Reactor* ListModels(const Backend& backend, Context& context);
Reactor* DeleteModel(const Backend& backend, Context& context);

}  // namespace harmonium::rpc
