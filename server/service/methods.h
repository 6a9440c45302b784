#pragma once

#include <array>
#include <string_view>

#include "server/service/call.h"

// One function for each method of SolverService, which makes a call of it.
namespace harmonium::service {

std::shared_ptr<Call> Solve(Call::Opening opening);
std::shared_ptr<Call> Complete(Call::Opening opening);
std::shared_ptr<Call> CreateJob(Call::Opening opening);
std::shared_ptr<Call> GetJob(Call::Opening opening);
std::shared_ptr<Call> WatchJob(Call::Opening opening);
std::shared_ptr<Call> CancelJob(Call::Opening opening);
std::shared_ptr<Call> ListJobs(Call::Opening opening);
std::shared_ptr<Call> DeleteJob(Call::Opening opening);
std::shared_ptr<Call> CreateModel(Call::Opening opening);
std::shared_ptr<Call> GetModel(Call::Opening opening);
std::shared_ptr<Call> ListModels(Call::Opening opening);
std::shared_ptr<Call> DeleteModel(Call::Opening opening);

struct Method {
  std::string_view name;
  std::shared_ptr<Call> (*make)(Call::Opening opening);
};

inline constexpr auto kMethods = std::to_array<Method>({
    {"Solve", Solve},
    {"Complete", Complete},
    {"CreateJob", CreateJob},
    {"GetJob", GetJob},
    {"WatchJob", WatchJob},
    {"CancelJob", CancelJob},
    {"ListJobs", ListJobs},
    {"DeleteJob", DeleteJob},
    {"CreateModel", CreateModel},
    {"GetModel", GetModel},
    {"ListModels", ListModels},
    {"DeleteModel", DeleteModel},
});

}  // namespace harmonium::service
