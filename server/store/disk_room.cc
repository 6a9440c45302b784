#include "server/store/disk_room.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

namespace harmonium::store {
namespace {

constexpr int64_t kPlenty = 4 * DiskRoom::kHeadroom;
constexpr uintmax_t kUnlimited = uintmax_t{1} << 60;

int64_t SizeOf(const std::string& path) {
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(path, error);
  return error ? 0 : static_cast<int64_t>(size);
}

}  // namespace

DiskRoom::Reading DiskRoom::Read() const {
  std::error_code ignored;  // A file system that can't tell reports the largest number.
  const std::filesystem::space_info space = std::filesystem::space(path_, ignored);
  rlimit limit{.rlim_cur = RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &limit);
  return {.free = static_cast<int64_t>(space.capacity == 0 ? kUnlimited
                                                           : std::min(space.available, kUnlimited)),
          .file = SizeOf(path_),
          .log = SizeOf(path_ + "-wal"),
          .largest_file = static_cast<int64_t>(std::min<uintmax_t>(limit.rlim_cur, kUnlimited))};
}

void DiskRoom::Trim(const Reading& reading) {
  if (reading.free < kHeadroom / 2) {
    unlink((path_ + "-ballast").c_str());
    has_ballast_ = false;
  } else if (reading.free > kPlenty && !std::exchange(has_ballast_, true)) {
    const int file = open((path_ + "-ballast").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0) return;
    posix_fallocate(file, 0, std::min(kHeadroom, reading.largest_file));
    close(file);
  }
}

}  // namespace harmonium::store
