#pragma once

#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"

namespace harmonium::rpc {

// Accepts connections on gRPC's behalf. gRPC 1.51 never accepts again once it has met the limit on
// open files. This stays below that limit, turns away what would pass it, and carries on.
class Listener {
 public:
  struct Events {
    // Takes over a connection. `peer` is as "ipv4:127.0.0.1:1234" or "ipv6:[::1]:1234".
    std::function<void(int listener, int connection, const std::string& peer)> on_connection;
    std::function<void(bool full)> on_fullness;  // When it changes.
    std::function<void()> on_tick;               // About every 10 ms.
  };

  // Binds every address of HOST:PORT. A connection gets a descriptor below `ceiling`, or none.
  static absl::StatusOr<std::unique_ptr<Listener>> Bind(const std::string& address, int ceiling);
  ~Listener();

  int port() const { return port_; }

  // The events come on a thread of its own, until it is destroyed.
  void Start(Events events);

 private:
  explicit Listener(int ceiling) : ceiling_(ceiling) {}

  void Run(const std::stop_token& stop);
  bool AcceptOne(int listener) const;
  bool HasRoom() const;

  const int ceiling_;
  std::vector<int> sockets_;
  int port_ = 0;
  Events events_;
  std::jthread thread_;
};

// Raises this process's limit on open files as far as is allowed and useful, and returns it.
int RaiseFileLimit();

}  // namespace harmonium::rpc
