#pragma once

#include <cstdint>
#include <string>
#include <utility>

namespace harmonium::store {

// The disk under a SQLite store. Even deleting needs room there, for the log of the change, so the
// store stops growing before the disk is full, and keeps some ballast in case others fill it.
class DiskRoom {
 public:
  // What growth must leave free. Cancelling or deleting a job logs a few dozen pages.
  static constexpr int64_t kHeadroom = 512 << 10;

  struct Reading {
    int64_t free;          // On the disk.
    int64_t file;          // The database's size.
    int64_t log;           // Its write-ahead log's.
    int64_t largest_file;  // That this process may write.
  };

  explicit DiskRoom(std::string path) : path_(std::move(path)) {}

  Reading Read() const;

  // Drops the ballast if the disk is full, and takes it on again once there is plenty.
  void Trim(const Reading& reading);

 private:
  std::string path_;
  bool has_ballast_ = false;
};

}  // namespace harmonium::store
