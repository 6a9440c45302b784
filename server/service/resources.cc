#include "server/service/resources.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>

namespace harmonium::service {
namespace {

// A file that is missing, or that says "max" or −1, sets no limit.
void ApplyGroup(const std::filesystem::path& group, Resources& resources) {
  for (const char* name : {"memory.max", "memory/memory.limit_in_bytes"}) {
    if (size_t bytes = 0; std::ifstream(group / name) >> bytes)
      resources.memory = std::min(resources.memory, bytes);
  }
  double quota = 0;
  double period = 0;
  std::ifstream(group / "cpu/cpu.cfs_quota_us") >> quota;
  std::ifstream(group / "cpu/cpu.cfs_period_us") >> period;
  std::ifstream(group / "cpu.max") >> quota >> period;
  // Rounded down, since a worker that is throttled stalls short calls too.
  if (quota > 0 && period > 0)
    resources.cores =
        static_cast<uint32_t>(std::clamp<double>(std::floor(quota / period), 1, resources.cores));
}

}  // namespace

Resources AvailableResources(const std::filesystem::path& root) {
  cpu_set_t cores;
  Resources resources{static_cast<uint32_t>(
                          sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1),
                      static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))};
  std::filesystem::path group = root / "sys/fs/cgroup";
  ApplyGroup(group, resources);
  std::ifstream memberships(root / "proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    if (!line.starts_with("0::/")) continue;
    for (const auto& step : std::filesystem::path(line.substr(4)))
      ApplyGroup(group /= step, resources);
  }
  return resources;
}

}  // namespace harmonium::service
