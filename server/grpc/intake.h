#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "server/jobs/memory.h"

namespace harmonium::rpc {

// Bounds the memory of requests that are still arriving. Thread-safe.
//
// gRPC gathers a whole message before it shows any of it, and its own quota makes room by ending
// calls at random. So this asks the kernel what each connection has received, and ends only
// uploads.
//
// Health and reflection are gRPC's own, and read any request from anyone. What a connection has
// received that no upload explains is taken to be for them, and too much of it closes the
// connection.
class Intake {
 public:
  using Evict = std::function<void(const absl::Status& why)>;

  Intake(size_t max_memory, size_t max_message_bytes);

  void AddConnection(int socket, const std::string& peer);

  // Around the reading of one request from a caller who has been checked. `peer` is gRPC's text
  // for it. End gets its size, if it came whole, and refuses one that is too large.
  void Begin(const std::string& peer, const std::string& caller, const void* upload, Evict evict);
  absl::Status End(const std::string& peer, const void* upload, std::optional<size_t> bytes);

  // Call it every few milliseconds.
  void Review();

 private:
  struct Connection {
    int socket = -1;
    std::string peer;
    ino_t inode = 0;         // gRPC closes the socket without a word, and its number is used again.
    uint64_t explained = 0;  // Of the bytes received.
    uint64_t sent = 0;       // As last seen.
    Instant forgiven_until;
    bool was_overfull = false;
    std::map<const void*, Evict> uploads;
    jobs::SharedGrant grant;  // While there are uploads.
  };

  Connection* Find(const std::string& peer);
  absl::Status Weigh(Connection& connection);
  void ReviewIdle();
  void ForgetPeer(const Connection& connection);
  static uint64_t Unexplained(Connection& connection, uint64_t more_explained = 0);
  absl::Status TooLarge() const;

  const size_t max_message_bytes_;
  jobs::MemoryBudget budget_;
  std::mutex mutex_;
  absl::flat_hash_map<std::string, int> sockets_;  // By peer.
  std::map<int, Connection> connections_;          // By socket.
  std::set<int> uploading_;
  size_t reviews_ = 0;
};

}  // namespace harmonium::rpc
