#include "server/store/disk_room.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

namespace harmonium::store {
namespace {

// SQLite lets its log grow to about this size, all of which must fit in the file before the log can
// be used again.
constexpr int64_t kUsualLog = 5 << 20;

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

void DiskRoom::DropBallastIfFull(const Reading& reading) {
  if (reading.free >= HeadroomFor(reading.file) / 2) return;
  unlink((path_ + "-ballast").c_str());
  ballast_ = 0;
}

void DiskRoom::TakeOnBallast(const Reading& reading) {
  const int64_t headroom = HeadroomFor(reading.file);
  const int64_t wanted = std::min({headroom + kUsualLog, reading.free / 4, reading.largest_file});
  // It grows in steps of a tenth, so that most transactions have nothing to do here.
  if (wanted < headroom || wanted < ballast_ + ballast_ / 10) return;
  const int file = open((path_ + "-ballast").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0) return;
  posix_fallocate(file, 0, wanted);
  close(file);
  ballast_ = wanted;
}

}  // namespace harmonium::store
