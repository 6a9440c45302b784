#pragma once

#include <cstdint>
#include <string>
#include <utility>

namespace harmonium::store {

// The disk under a SQLite store. Even deleting needs room there, for the log of the change, so the
// store stops growing before the disk is full, and keeps some ballast in case others fill it.
class DiskRoom {
 public:
  // What growth must leave free. Cancelling or deleting a job logs a few dozen pages, and about a
  // quarter of a percent of its size.
  static int64_t HeadroomFor(int64_t file) { return (512 << 10) + file / 200; }

  struct Reading {
    int64_t free;          // On the disk.
    int64_t file;          // The database's size.
    int64_t log;           // Its write-ahead log's.
    int64_t largest_file;  // That this process may write.
  };

  explicit DiskRoom(std::string path) : path_(std::move(path)) {}

  Reading Read() const;

  void DropBallastIfFull(const Reading& reading);
  void TakeOnBallast(const Reading& reading);  // Where there is plenty of room.

 private:
  std::string path_;
  int64_t ballast_ = 0;
};

}  // namespace harmonium::store
