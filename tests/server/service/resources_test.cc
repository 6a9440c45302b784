#include "server/service/resources.h"

#include <unistd.h>

#include <fstream>

#include "gtest/gtest.h"

namespace harmonium::service {
namespace {

TEST(Resources, FollowTheTightestControlGroup) {
  const std::filesystem::path root = testing::TempDir() + std::to_string(getpid());
  const auto write = [&](const char* path, const char* text) {
    std::filesystem::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text;
  };
  const Resources machine = AvailableResources(root);
  write("proc/self/cgroup", "0::/pod/own\n");
  write("sys/fs/cgroup/pod/own/memory.max", "max\n");
  write("sys/fs/cgroup/pod/own/cpu.max", "max 100000\n");
  EXPECT_EQ(AvailableResources(root).memory, machine.memory);
  EXPECT_EQ(AvailableResources(root).cores, machine.cores);
  write("sys/fs/cgroup/pod/memory.max", "500000000\n");
  write("sys/fs/cgroup/pod/cpu.max", "50000 100000\n");
  EXPECT_EQ(AvailableResources(root).memory, 500'000'000);
  EXPECT_EQ(AvailableResources(root).cores, 1);
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "400000000\n");
  EXPECT_EQ(AvailableResources(root).memory, 400'000'000);
  std::filesystem::remove_all(root);
}

}  // namespace
}  // namespace harmonium::service
