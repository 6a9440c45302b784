#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>

namespace harmonium::service {

struct Resources {
  // The estimates leave out the libraries, the connections and what the allocator keeps.
  size_t UsualMaxMemory() const { return memory / 10 * 7; }

  uint32_t cores;
  size_t memory;
};

// What this process may use: the machine's, or less where its container says so. `root` is where
// proc and sys are.
Resources AvailableResources(const std::filesystem::path& root = "/");

}  // namespace harmonium::service
