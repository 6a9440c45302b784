#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>

namespace harmonium::rpc {

struct Resources {
  uint32_t cores;
  size_t memory;
};

// What this process may use: the machine's, or less where its container says so. `root` is where
// proc and sys are.
Resources AvailableResources(const std::filesystem::path& root = "/");

}  // namespace harmonium::rpc
